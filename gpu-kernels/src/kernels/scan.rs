//! Single-pass scan: load a tile, scan it, look back for its prefix, store it.

use bytemuck::{Pod, Zeroable};

use crate::conversion::Conversion;
pub use crate::grid::look_back::{MAX_TILES, RETAG_PERIOD};
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::block_idx_x;
use crate::intrinsics::warp::{WARP_SIZE, warp_id};
use crate::tuning::{SCAN_BLOCKS, SCAN_LONG_BYTES, SCAN_PREFETCH_BYTES, SCAN_THREADS};
use crate::warp::tile::{self, Tile};
use crate::{Block, LookBack, Monoid};

/// The arguments of [`scan`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// `len` input items.
    pub input: Global<()>,
    /// `len` output items: the input itself, or apart from it.
    pub output: Global<()>,
    /// The number of items.
    pub len: u64,
    /// Where the initial value and all the items, combined, go.
    pub total: Global<()>,
    /// The look-back's scratch.
    pub scratch: Global<u64>,
    /// How many words that has, in use or not.
    pub scratch_words: u64,
    /// Nonzero to leave each item out of its own result.
    pub exclusive: u64,
}

/// Writes `initial` combined with each prefix of the input.
///
/// # Safety
/// The grid has a block of `SCAN_THREADS` for each tile, or one if there is no input. `params`
/// describes memory that nothing else uses meanwhile, and its scratch is as the look-back needs it.
#[inline(always)]
pub unsafe fn scan<M: Monoid, C: Conversion<M::Item>, const ROWS: usize, const RUN: usize>(
    params: Params,
    initial: M::Item,
    conversion: C,
) {
    let block = Block::of::<SCAN_THREADS, SCAN_BLOCKS>();
    let warp_tile = tile::len(ROWS, RUN);
    let block_tile = warp_tile * (SCAN_THREADS / WARP_SIZE);
    let input = params.input.cast::<C::Input>();

    let items_in = |bytes: usize| (bytes / size_of::<C::Input>()) as u64;
    let start_of = |tile: u32| u64::from(tile) * u64::from(block_tile);
    let is_long = params.len > items_in(SCAN_LONG_BYTES);
    if !is_long {
        // Tickets follow the blocks' indices closely enough to start the memory before one arrives.
        block.prefetch(input, params.len, start_of(block_idx_x()), block_tile);
    }
    let look_back = LookBack::<M>::begin_unchecked(block, params.scratch, params.scratch_words);
    let block_start = start_of(look_back.tile() as u32);
    if is_long {
        block.prefetch(input, params.len, block_start + items_in(SCAN_PREFETCH_BYTES), block_tile);
    }

    let start = block_start + u64::from(warp_id() * warp_tile);
    let available = params.len.saturating_sub(start);
    let items: Tile<_, ROWS, RUN> =
        tile::load(input.at(start), available, conversion.padding(M::IDENTITY));

    let mut tile = [[M::IDENTITY; RUN]; ROWS];
    for row in 0..ROWS {
        for item in 0..RUN {
            tile[row][item] = conversion.input(items[row][item]);
        }
    }
    let warp_total = block.warp().scan_tile::<M, ROWS, RUN>(&mut tile);
    let in_block = block.scan_warps::<M>(warp_total);
    let earlier_tiles = look_back.prefix(in_block.total);
    let prefix = M::combine(M::combine(conversion.resume(initial), earlier_tiles), in_block.prefix);
    for row in 0..ROWS {
        for item in 0..RUN {
            tile[row][item] = conversion.output(M::combine(prefix, tile[row][item]));
        }
    }

    // The total is the last inclusive result itself, so that floats agree to the bit.
    let last = params.len.saturating_sub(1).wrapping_sub(start);
    if last < warp_tile.into() {
        tile::store_one(params.total.cast(), last as u32, &tile);
    }
    if params.exclusive != 0 {
        tile::shift_in(&mut tile, conversion.output(prefix));
    }
    tile::store(params.output.cast().at(start), available, tile);
}
