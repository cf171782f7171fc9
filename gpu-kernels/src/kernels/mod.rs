//! Whole kernels, generic over item and operator, and the parameters that the host gives them.

pub mod cells;
pub mod export;
pub mod fault;
pub mod histogram;
mod indices;
pub mod reduce;
pub mod scan;
pub mod segments;
pub mod select;
pub mod sort;

pub use indices::Indices;

pub use crate::grid::chain::Chain;
pub use crate::intrinsics::memory::{Global, Shared};
pub use crate::intrinsics::thread::launch_bounds;
