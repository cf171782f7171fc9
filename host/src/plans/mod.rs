//! A folder for each primitive, with its plans and its calls on host slices. Each module uses only
//! those before it.

mod one_call;
pub mod workspace;

pub mod histogram;
pub mod reduce;
pub mod scan;
pub mod segments;
pub mod select;
pub mod sort;

pub mod binning;
