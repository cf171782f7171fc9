//! Moving items by their indices.

mod launch;

mod plan;

mod one_call;

pub use launch::{gather as launch_gather, load_transpose, transpose};
pub use one_call::{gather, scatter};
pub use plan::{Gather, Scatter};
