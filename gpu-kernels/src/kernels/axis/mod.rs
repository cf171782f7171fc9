//! Scans and reductions along any axis, in one launch.
//!
//! The array is a matrix of `outer × len` rows and `inner` columns, in which a line is part of a
//! column. Each thread walks a *run* down one column of a [`tile`]. What runs pass on goes through
//! shared memory within a tile, and by a look-back between tiles. No grouping depends on timing.
//! A reduction of `long` lines needs no runs.

mod carry;
pub mod entry;
pub mod fold;
mod long;
pub mod reduce;
mod run;
pub mod scan;
pub mod tile;
pub mod tuning;

use bytemuck::{Pod, Zeroable};
pub use carry::carry_bytes;
use tile::Tiling;

use super::indices::Indices;
use crate::grid::chain::Chain;
use crate::intrinsics::memory::Global;

/// The arguments of each kernel.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// The items.
    pub input: Global<()>,
    /// The results. Their width counts only if they are indices.
    pub output: Indices,
    /// The shape of both.
    pub tiling: Tiling,
    /// The look-back's scratch, if lines span tiles.
    pub chain: Chain,
    /// For a scan, the bits of the result of no items.
    pub nothing: u64,
    /// Nonzero to leave each item out of its own result.
    pub exclusive: u64,
}
