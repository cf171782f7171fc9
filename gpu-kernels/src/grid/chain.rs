//! How a single-pass kernel gets its tile.

use bytemuck::{Pod, Zeroable};

use super::source::Source;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, block_threads};
use crate::intrinsics::warp::{WARP_SIZE, warp_id};
use crate::{Block, LookBack, Monoid};

/// How far ahead of its own tile a block prefetches in a long input. A scan on an H100 gains 2%; at
/// 8 MB, L2 has dropped the lines again before they are read, and it loses 12%.
const PREFETCH_BYTES: usize = 3 << 19;
/// Up to this much input, a block prefetches its own tile instead. That gains 4% at 2^24 items.
const LONG_BYTES: usize = 256 << 20;

/// The scratch of a [`LookBack`], as a kernel's argument.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Chain {
    /// Zeroed before the first launch.
    pub scratch: Global<u64>,
    /// How many words it has, in use or not.
    pub words: u64,
}

impl Chain {
    /// # Safety
    /// The whole grid calls this once, and the scratch covers it.
    #[inline(always)]
    pub(crate) unsafe fn begin<M: Monoid>(self, block: Block) -> LookBack<M> {
        LookBack::begin_unchecked(block, self.scratch, self.words)
    }

    /// Takes a tile of `input` with `warp_tile` items for each warp, and prefetches. Also returns
    /// where this warp's items start.
    ///
    /// # Safety
    /// As for [`Self::begin`], and `len` items at `input` are in bounds.
    #[inline(always)]
    pub(crate) unsafe fn begin_reading<M: Monoid, S: Source>(
        self,
        block: Block,
        (input, len): (S, u64),
        warp_tile: u32,
    ) -> (LookBack<M>, u64) {
        let block_tile = warp_tile * block.warps();
        let items_in = |bytes: usize| (bytes / S::ITEM_BYTES) as u64;
        let start_of = |tile: u32| u64::from(tile) * u64::from(block_tile);
        let is_long = len > items_in(LONG_BYTES);
        if !is_long {
            // Tickets follow the blocks' indices closely enough to start the memory before one arrives.
            input.prefetch_items(block, len, start_of(block_idx_x()), block_tile);
        }
        let look_back = self.begin::<M>(block);
        let block_start = start_of(look_back.tile() as u32);
        if is_long {
            input.prefetch_items(block, len, block_start + items_in(PREFETCH_BYTES), block_tile);
        }
        (look_back, block_start + u64::from(warp_id() * warp_tile))
    }
}

impl<M: Monoid> LookBack<M> {
    /// Whether this block's tile, of `warp_tile` items for each warp, starts past the end of `len`
    /// items. So do all later tiles then, and none needs this one's total.
    #[inline(always)]
    pub(crate) fn is_past(&self, len: u64, warp_tile: u32) -> bool {
        self.tile() as u64 * u64::from(warp_tile * (block_threads() / WARP_SIZE)) > len
    }
}
