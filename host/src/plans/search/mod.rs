//! Searching sorted keys.

mod pipeline;

mod plan;

mod one_call;

pub use one_call::{lower_bound, upper_bound};
pub use plan::Search;
