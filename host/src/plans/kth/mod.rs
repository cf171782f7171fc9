//! The items at some places of a sort, and quantiles.

mod pipeline;

mod plan;

mod one_call;

pub use one_call::{kth, quantiles};
pub use pipeline::{Pipeline, Results};
pub use plan::Kth;
