//! The histogram.

mod edges;

mod plan;

mod offloaded;

mod one_call;

pub use one_call::histogram;
pub use plan::Histogram;
