//! The stable sort by the user's comparison.

mod custom;
mod tiling;

mod plan;

mod one_call;

pub use custom::CustomComparator;
pub use one_call::sort_by;
pub use plan::SortBy;
