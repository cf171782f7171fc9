//! The plans that work on many segments of one input at once.

mod by_key;
mod by_offsets;

pub use by_key::{ReduceByKey, RunLengths};
pub use by_offsets::{SegmentedReduce, SegmentedScan};
