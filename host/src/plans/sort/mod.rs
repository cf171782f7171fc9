//! The sort.

mod tiling;

mod pipeline;

mod plan;

mod one_call;

pub use one_call::{argsort, sort, sort_pairs};
pub use pipeline::{Items, KeyOutput, Order, Pipeline};
pub use plan::{Argsort, Sort, SortPairs};
