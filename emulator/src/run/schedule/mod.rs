//! Choosing who runs.
//!
//! The grid gives turns to its resident blocks, a block gives time slices to its warps, and a warp
//! runs the lanes that stand at one instruction together. All choices come from the one seed.
//!
//! Layers, lowest first: `stuck`, `slice`, `turn`, `grid`.

pub mod grid;
mod slice;
mod stuck;
mod turn;
