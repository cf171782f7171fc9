//! Whole kernels, generic over item and operator, and the parameters that the host gives them.

pub mod export;
pub mod reduce;
pub mod scan;
pub mod sort;

pub use crate::intrinsics::memory::{Global, Shared};
pub use crate::intrinsics::thread::launch_bounds;
