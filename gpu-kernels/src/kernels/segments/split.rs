//! The launch before a segmented one: checks the offsets, and shares them out among the tiles.
//!
//! Offsets and items are merged into one sequence, each offset before the item that it names, and
//! that is cut into equal tiles, as in Merrill and Garland's merge-based sparse matrix product.

use bytemuck::{Pod, Zeroable};

use crate::Block;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, no_unroll, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id};
use crate::kernels::Indices;
use crate::kernels::fault::{self, Fault};
use crate::tuning::SPLIT_THREADS;

/// How some items are divided into segments, and those into tiles.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Segments {
    /// Where each segment starts, and the last ends.
    pub offsets: Indices,
    /// The number of offsets.
    pub count: u64,
    /// The number of items.
    pub len: u64,
    /// For each tile and one more, the offsets in earlier tiles.
    pub splits: Global<u64>,
    /// Where a bad offset is reported. Nothing is computed while it holds one.
    pub fault: Global<u64>,
    /// The number of tiles.
    pub tiles: u32,
    /// The offsets and items of a tile.
    pub tile_len: u32,
}

/// # Safety
/// Blocks have `SPLIT_THREADS`, and nothing else writes the memory meanwhile.
#[inline(always)]
pub unsafe fn split(segments: Segments) {
    let warp = Block::of::<SPLIT_THREADS, 1>().warp();
    let Segments { offsets, count, len, .. } = segments;
    let thread = block_idx_x() * SPLIT_THREADS + thread_idx_x();
    let threads = grid_dim_x() * SPLIT_THREADS;

    // Each warp searches with all its lanes.
    let mut tile = thread / WARP_SIZE;
    while tile <= segments.tiles {
        let cut = u64::from(tile) * u64::from(segments.tile_len);
        let (mut first, mut end) = (cut.saturating_sub(len).min(count), count.min(cut));
        while first < end {
            no_unroll();
            let step = (end - first).div_ceil(WARP_SIZE.into());
            let probe = first + u64::from(lane_id() + 1) * step - 1;
            let is_earlier = probe < end && offsets.read(probe) < cut - probe;
            first = end.min(first + u64::from(warp.ballot(is_earlier).count_ones()) * step);
            end = end.min(first + step - 1);
        }
        if lane_id() == 0 {
            segments.splits.at(tile.into()).write(first);
        }
        tile += threads / WARP_SIZE;
    }

    let mut index = u64::from(thread);
    while index < count {
        let (earlier, offset) = (offsets.read(index.saturating_sub(1)), offsets.read(index));
        if offset > len {
            return fault::report(segments.fault, Fault::OffsetPastEnd, index);
        } else if offset < earlier {
            return fault::report(segments.fault, Fault::OffsetFalls, index);
        }
        index += u64::from(threads);
    }
}
