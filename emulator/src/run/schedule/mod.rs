//! Choosing who runs.
//!
//! The grid gives turns to the blocks of its resident clusters, a block gives time slices to its
//! warps, and a warp runs the lanes that stand at one instruction together. All choices come from the
//! one seed.
//!
//! Layers, lowest first: `blocked`, `stuck`, `slice`, `turn`, `grid`, `launch`.

mod blocked;
mod grid;
pub mod launch;
mod slice;
mod stuck;
mod turn;
