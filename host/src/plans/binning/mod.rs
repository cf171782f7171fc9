//! Grouping items by their cell.

mod plan;

mod one_call;

pub use one_call::bin;
pub use plan::Binning;
