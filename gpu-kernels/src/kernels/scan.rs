//! Single-pass scan: load a tile, scan it, look back for its prefix, store it.

use bytemuck::{Pod, Zeroable};

use crate::block::{self, PerWarp};
use crate::conversion::Conversion;
use crate::grid::look_back::{self, LookBack};
pub use crate::grid::look_back::{MAX_TILES, RETAG_PERIOD, Slot, slot_count};
use crate::intrinsics::memory::{Global, dynamic_shared_mem, field};
use crate::intrinsics::thread::launch_bounds;
use crate::intrinsics::warp::{WARP_SIZE, warp_id};
use crate::tuning::{SCAN_BLOCKS, SCAN_PREFETCH_BYTES, SCAN_THREADS};
use crate::warp::tile::{self, Tile};
use crate::{Monoid, warp};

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
    pub slots: Global<Slot>,
    /// How many slots there are, in use or not.
    pub slot_capacity: u64,
    /// Nonzero to leave each item out of its own result.
    pub exclusive: u64,
}

/// The kernel's shared memory.
#[repr(C)]
pub struct Scratch<T> {
    warp_totals: PerWarp<T>,
    look_back: look_back::Scratch<T>,
}

/// Writes `initial` combined with each prefix of the input.
///
/// # Safety
/// The grid has a block of `SCAN_THREADS` for each tile, or one if there is no input, with a
/// [`Scratch`] of shared memory. `params` describes memory that nothing else uses meanwhile, and
/// its slots are as the look-back needs them.
#[inline(always)]
pub unsafe fn scan<M: Monoid, C: Conversion<M::Item>, const ROWS: usize, const RUN: usize>(
    params: Params,
    initial: M::Item,
    conversion: C,
) {
    launch_bounds::<SCAN_THREADS, SCAN_BLOCKS>();
    let scratch = dynamic_shared_mem::<Scratch<M::Item>>();
    let look_back = LookBack::begin(
        params.slots,
        params.slot_capacity,
        field!(scratch, Scratch<M::Item>, look_back),
    );

    let warp_tile = tile::len(ROWS, RUN);
    let block_tile = warp_tile * (SCAN_THREADS / WARP_SIZE);
    let block_start = u64::from(look_back.tile) * u64::from(block_tile);
    let start = block_start + u64::from(warp_id() * warp_tile);
    let available = params.len.saturating_sub(start);
    let input = params.input.cast::<C::Input>();
    let ahead = (SCAN_PREFETCH_BYTES / size_of::<C::Input>()) as u64;
    block::prefetch(input, params.len, block_start + ahead, block_tile);
    let items: Tile<_, ROWS, RUN> =
        tile::load(input.at(start), available, conversion.padding(M::IDENTITY));

    let mut tile = [[M::IDENTITY; RUN]; ROWS];
    for row in 0..ROWS {
        for item in 0..RUN {
            tile[row][item] = conversion.input(items[row][item]);
        }
    }
    let warp_total = warp::scan_tile::<M, ROWS, RUN>(&mut tile);
    let in_block =
        block::scan_warps::<M>(warp_total, field!(scratch, Scratch<M::Item>, warp_totals));
    let earlier_tiles = look_back.prefix::<M>(in_block.total);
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
