//! Top-k: of a whole array, along an axis, and of segments.

mod call;

mod large;
mod small;

mod pipeline;

mod plan;

mod one_call;

pub use one_call::{axis_top_k, segmented_top_k, top_k};
pub use plan::{AxisTopK, SegmentedTopK, TopK};
#[cfg(test)]
pub use small::SEED;
