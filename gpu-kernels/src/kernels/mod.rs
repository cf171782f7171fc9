//! Whole kernels, with a folder for each primitive: its method, its `tuning` and its `entry` points.
//!
//! [`shipped`] lists the kernels that warpwise ships, and [`export`] makes more of them for a
//! user's operator. A map and a comparator each have an `export` of their own.

pub mod bounds;
pub mod conversion;
pub mod count;
pub mod entry;
pub mod fault;
pub mod half;
pub mod indices;
pub mod key;
pub mod sample;
pub mod shape;
pub mod stamp;

pub mod arrays;
pub mod axis;
pub mod binning;
pub mod convert;
pub mod histogram;
pub mod lines;
pub mod map;
pub mod merge;
pub mod nth;
pub mod permute;
pub mod positions;
pub mod reduce;
pub mod scan;
pub mod search;
pub mod segments;
pub mod select;
pub mod short_lines;
pub mod sort;
pub mod sort_by;
pub mod ties;
pub mod top;

pub mod export;
pub mod shipped;
