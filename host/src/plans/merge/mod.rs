//! The merge.

mod plan;

mod one_call;

pub use one_call::{merge, merge_pairs};
pub use plan::Merge;
