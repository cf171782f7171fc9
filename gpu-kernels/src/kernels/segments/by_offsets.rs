//! Scans or reduces segments that are given by their offsets.

use bytemuck::{Pod, Zeroable};

use super::split::Segments;
use super::{Segmented, scan};
use crate::conversion::Conversion;
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, VECTOR_BYTES};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::kernels::Chain;
use crate::kernels::select::stage;
use crate::tuning::{SELECT_BLOCKS, SELECT_THREADS as THREADS};
use crate::warp::tile::{self, Mask};
use crate::{Block, Monoid};

/// What goes to the output.
#[derive(Clone, Copy)]
pub enum Mode {
    /// A result for each item, which includes it.
    Inclusive,
    /// A result for each item, which leaves it out.
    Exclusive,
    /// A result for each segment.
    Reduce,
}

/// The arguments of [`segmented`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// The items.
    pub input: Global<()>,
    /// Apart from all else, or for a scan the input itself.
    pub output: Global<()>,
    /// As the split was given them.
    pub segments: Segments,
    /// The look-back's scratch.
    pub chain: Chain,
    /// A [`Mode`].
    pub mode: u64,
}

/// `nothing` is the result of no items.
///
/// # Safety
/// The split has run. The grid has a block of `SELECT_THREADS` for each of its tiles, which have
/// this shape. Nothing else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn segmented<M: Monoid, C: Conversion<M::Item>, const ROWS: usize, const RUN: usize>(
    params: Params,
    nothing: M::Item,
    conversion: C,
) {
    let block = Block::of::<THREADS, SELECT_BLOCKS>();
    let Segments { offsets, count, len, splits, fault, .. } = params.segments;
    if fault.read() != 0 {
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
    // Its barrier also follows the clearing.
    let look_back = params.chain.begin::<Segmented<M>>(block);

    let tile = look_back.tile() as u64;
    let (first_offset, end_offset) = (splits.at(tile).read(), splits.at(tile + 1).read());
    let first_item = tile * u64::from(block_tile) - first_offset;
    let end_item = ((tile + 1) * u64::from(block_tile)).min(len + count) - end_offset;
    let start = first_item + u64::from(warp_id() * warp_tile);
    let available = end_item.saturating_sub(start);
    let input = params.input.cast::<C::Input>().at(start);
    let items = tile::load::<_, ROWS, RUN>(input, available, conversion.padding(M::IDENTITY));

    // Visits this thread's offsets, each with its place in the tile and whether it repeats the last.
    // One at the end of the tile's items has the place of the first padding.
    let for_each_offset = |visit: &dyn Fn(u64, u32, bool)| {
        let mut index = first_offset + u64::from(thread_idx_x());
        while index < end_offset {
            no_unroll();
            let (earlier, offset) = (offsets.read(index.saturating_sub(1)), offsets.read(index));
            visit(index, (offset - first_item) as u32, index > 0 && offset == earlier);
            index += u64::from(THREADS);
        }
    };
    // The offset of the tile's first item may be in an earlier tile.
    let earlier_offset = if first_offset > 0 { offsets.read(first_offset - 1) } else { 0 };
    for_each_offset(&|_, place, repeats| {
        if !repeats {
            flags.at(place).write(1);
        }
    });
    block.sync();
    let own_run = |row: usize| warp_id() * warp_tile + tile::len(row, RUN) + lane_id() * RUN as u32;
    let heads =
        tile::nonzero::<ROWS, RUN>(|row| flags.at(own_run(row)).cast::<[u8; RUN]>().read_vector())
            | Mask::from(thread_idx_x() == 0 && earlier_offset == first_item);

    let (mut results, carry) = scan::<M, C, ROWS, RUN>(block, look_back, items, heads, conversion);
    if params.mode != Mode::Inclusive as u64 {
        tile::shift_in(&mut results, carry.open);
    }
    let output = params.output.cast::<M::Item>();
    if params.mode == Mode::Reduce as u64 {
        // Each head now holds the result of the segment before it.
        let staged = stage::<M::Item>();
        for row in 0..ROWS {
            staged.at(own_run(row)).cast().write_vector(results[row]);
        }
        block.sync();
        return for_each_offset(&|index, place, repeats| {
            if index > 0 {
                output.at(index - 1).write(if repeats { nothing } else { staged.at(place).read() });
            }
        });
    }
    let emptied = if params.mode == Mode::Exclusive as u64 { opaque(heads) } else { 0 };
    for row in 0..ROWS {
        for item in 0..RUN {
            if tile::has::<RUN>(emptied, row, item) {
                results[row][item] = nothing;
            }
        }
    }
    tile::store(output.at(start), available, results);
}
