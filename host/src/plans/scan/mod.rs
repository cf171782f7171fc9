//! The scan.

mod plan;

mod offloaded;

mod one_call;

pub use one_call::{exclusive_scan, inclusive_scan};
pub use plan::{Kind, Scan};
