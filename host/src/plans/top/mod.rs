//! Top-k: of a whole array, along an axis, and of segments.

mod call;
mod shapes;

mod bulk;
mod large;
mod small;

mod pipeline;

mod plan;

mod offloaded;

mod one_call;

#[cfg(test)]
pub use call::SEED;
pub use one_call::{axis_top_k, segmented_top_k, top_k};
pub use plan::{AxisTopK, SegmentedTopK, TopK};
