//! A folder for each primitive, with its plans and its calls on host slices. Each module uses only
//! those before it.

pub mod offload;
pub mod order;
pub mod shape;
pub mod workspace;

mod chained;
mod methods;
mod one_call;
mod ties;

pub mod convert;

pub mod axis;
pub mod histogram;
pub mod kth;
pub mod merge;
pub mod permute;
pub mod reduce;
pub mod scan;
pub mod search;
pub mod segments;
pub mod select;
pub mod sort_by;

mod lines;
pub mod map;
pub mod positions;

pub mod sort;

pub mod arrays;
pub mod binning;
pub mod top;
