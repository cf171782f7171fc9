//! The plans that work on many segments of one input at once.

mod by_key;
mod offsets;
mod reduce;
mod scan;

pub use by_key::{ReduceByKey, RunLengths};
pub use reduce::SegmentedReduce;
pub use scan::SegmentedScan;
