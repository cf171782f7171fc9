//! Scans segments that are given by their offsets.

use core::sync::atomic::Ordering::Relaxed;

use super::split;
use super::tuning::THREADS;
use super::{Segmented, Segments, scan_tile};
use crate::grid::chain::Chain;
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, Shared, VECTOR_BYTES};
use crate::intrinsics::thread::{block_idx_x, no_unroll, sync_threads_or, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::kernels::conversion::Conversion;
use crate::kernels::entry::params;
use crate::kernels::fault;
use crate::kernels::select::stage;
use crate::warp::tile::{self, Mask};
use crate::{Block, Monoid};

params! {
    /// The arguments of [`scan_segments`].
    pub struct Params<I, O> {
        /// The items.
        pub input: Global<I>,
        /// Apart from all else, or the input itself.
        pub output: Global<O>,
        /// As the split was given it.
        pub split: split::Params,
        /// The look-back's scratch.
        pub chain: Chain,
        /// Nonzero to leave each item out of its own result.
        pub exclusive: u64,
    }
}

/// `nothing` is the result of no items.
///
/// # Safety
/// The split has run, and the grid has a block of `THREADS` for each of its tiles, which have this
/// shape. Or its `splits` are null, there are few offsets, and the tiles are of items alone. Nothing
/// else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn scan_segments<
    M: Monoid,
    C: Conversion<M::Item>,
    const BLOCKS: u32,
    const ROWS: usize,
    const RUN: usize,
>(
    params: Params<C::Input, C::Output>,
    nothing: C::Output,
    conversion: C,
) {
    let block = Block::of::<THREADS, BLOCKS>();
    let split::Params { segments, splits, .. } = params.split;
    let Segments { offsets, count, len, fault, .. } = segments;
    let is_split = !splits.is_null();
    if is_split && fault.read() != 0 {
        return;
    }
    let warp_tile = tile::len(ROWS, RUN);
    let block_tile = warp_tile * (THREADS / WARP_SIZE);
    let flags = stage::<u8>();
    let mut cleared = thread_idx_x();
    while cleared < block_tile / VECTOR_BYTES as u32 {
        flags.cast::<[u32; 4]>().at(cleared).write_vector([0; 4]);
        cleared += THREADS;
    }
    if !is_split {
        // The items arrive while the block takes its ticket and reads the offsets.
        block.prefetch(params.input, len, u64::from(block_idx_x() * block_tile), block_tile);
    }
    // Its barrier also follows the clearing.
    let look_back = params.chain.begin::<Segmented<M>>(block);

    let tile = look_back.tile() as u64;
    let (first_offset, end_offset) =
        if is_split { (splits.at(tile).read(), splits.at(tile + 1).read()) } else { (0, 0) };
    let first_item = tile * u64::from(block_tile) - first_offset;
    let merged = if is_split { len + count } else { len };
    let end_item = ((tile + 1) * u64::from(block_tile)).min(merged) - end_offset;
    let start = first_item + u64::from(warp_id() * warp_tile);
    let available = end_item.saturating_sub(start);
    if !is_split && !flag_all_heads(segments, flags, first_item, block_tile) {
        return;
    }
    let input = params.input.at(start);
    let items = tile::load::<_, ROWS, RUN>(input, available, conversion.padding(M::IDENTITY));

    // The offset of the tile's first item may be in an earlier tile.
    let earlier_offset = if first_offset > 0 { offsets.read(first_offset - 1) } else { 0 };
    let mut index = first_offset + u64::from(thread_idx_x());
    while index < end_offset {
        no_unroll();
        let (earlier, offset) = segments.pair(index);
        // One at the end of the tile's items marks the first padding.
        if index == 0 || offset != earlier {
            flags.at((offset - first_item) as u32).write(1);
        }
        index += u64::from(THREADS);
    }
    block.sync();
    let own_run = |row: usize| warp_id() * warp_tile + tile::len(row, RUN) + lane_id() * RUN as u32;
    let heads =
        tile::nonzero::<ROWS, RUN>(|row| flags.at(own_run(row)).cast::<[u8; RUN]>().read_vector())
            | Mask::from(thread_idx_x() == 0 && earlier_offset == first_item);

    let (mut results, carry) =
        scan_tile::<M, C, ROWS, RUN>(block, look_back, items, heads, conversion);
    if params.exclusive != 0 {
        tile::shift_in(&mut results, carry.open);
    }
    let emptied = if params.exclusive != 0 { opaque(heads) } else { 0 };
    for row in 0..ROWS {
        for item in 0..RUN {
            if tile::has::<RUN>(emptied, row, item) {
                results[row][item] = nothing;
            }
        }
    }
    tile::store(params.output.at(start), available, results);
}

/// Checks every offset, and flags those among the `len` items from `first` on. Returns whether all
/// are good, which is the same in every block.
///
/// # Safety
/// The whole block calls this, and may write the `flags`.
#[inline(always)]
unsafe fn flag_all_heads(segments: Segments, flags: Shared<u8>, first: u64, len: u32) -> bool {
    let mut is_bad = false;
    segments.for_each_pair(|index, pair| {
        is_bad |= fault::report_offset(segments.fault, index, pair, segments.len);
        if let place = pair.1.wrapping_sub(first)
            && place < len.into()
        {
            // Several offsets may name one item.
            let word = flags.cast::<u32>().at(place as u32 / 4);
            word.atomic().fetch_or(1 << (place % 4 * 8), Relaxed);
        }
    });
    !sync_threads_or(is_bad)
}
