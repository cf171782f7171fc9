//! The reduction.

pub mod spans;

mod plan;

mod offloaded;

mod one_call;

pub use one_call::reduce;
pub use plan::Reduce;
