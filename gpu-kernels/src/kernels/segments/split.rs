//! The launch before a segmented scan: checks the offsets, and shares them out among the tiles.

use bytemuck::{Pod, Zeroable};

use super::Segments;
use super::tuning::THREADS;
use crate::Block;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, grid_dim_x};
use crate::intrinsics::warp::{lane_id, warp_id};

/// The arguments of [`split`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// What is shared out.
    pub segments: Segments,
    /// For each tile and one more, the offsets in earlier tiles.
    pub splits: Global<u64>,
    /// The number of tiles.
    pub tiles: u32,
    /// The offsets and items of a tile.
    pub tile_len: u32,
}

/// # Safety
/// Blocks have `THREADS`, and nothing else writes the memory meanwhile.
#[inline(always)]
pub unsafe fn split(Params { segments, splits, tiles, tile_len }: Params) {
    let block = Block::of::<THREADS, 1>();
    let mut tile = block_idx_x() * block.warps() + warp_id();
    while tile <= tiles {
        let before = segments.offsets_before(block.warp(), u64::from(tile) * u64::from(tile_len));
        if lane_id() == 0 {
            splits.at(tile.into()).write(before);
        }
        tile += grid_dim_x() * block.warps();
    }
    segments.check();
}
