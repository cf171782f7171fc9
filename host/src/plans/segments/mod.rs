//! Work on many segments of one input at once.

mod by_key;
mod offsets;

mod reduce;
mod scan;

mod offloaded;

mod one_call;

pub use by_key::{ReduceByKey, RunLengths};
pub use offsets::Capacity;
pub use one_call::{reduce_by_key, run_lengths, segmented_reduce, segmented_scan};
pub use reduce::SegmentedReduce;
pub use scan::SegmentedScan;
