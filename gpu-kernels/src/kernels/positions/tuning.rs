//! The shape of the search for positions, which is that of a selection.

pub use crate::kernels::select::tuning::{BLOCKS, THREADS, shape};
