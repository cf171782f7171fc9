//! Whole kernels, with a folder for each primitive: its method, its `tuning` and its `entry` points.
//!
//! [`shipped`] lists the kernels that warpwise ships, and [`export`] makes more of them for a
//! user's operator.

pub mod bounds;
pub mod conversion;
pub mod entry;
pub mod fault;
pub mod indices;
pub mod key;
pub mod shape;
pub mod stamp;

pub mod binning;
pub mod histogram;
pub mod reduce;
pub mod scan;
pub mod segments;
pub mod select;
pub mod sort;

pub mod export;
pub mod shipped;
