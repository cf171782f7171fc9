//! The driver's library, opened at run time. Each module uses only those before it.
//!
//! `cust` expects to be linked against `libcuda`, and a program so linked cannot start without a
//! driver. The definitions in [`functions`] satisfy the linker instead.

mod library;

mod extended;
mod failure;
mod functions;

pub use extended::launch_in_clusters;
pub use failure::{Doing, failure, last_failure};
pub use library::require;
