//! Reduces segments that are given by their offsets, in one launch.
//!
//! Each warp walks an equal span of offsets and items, and writes the result of every segment that
//! ends there. Only the first of those can have begun earlier, and it waits for the look-back.

use core::sync::atomic::Ordering::Relaxed;

use super::tuning::THREADS;
use super::{Carry, Segmented, Segments, few};
use crate::grid::chain::Chain;
use crate::intrinsics::memory::{Global, Shared};
use crate::intrinsics::thread::no_unroll;
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::kernels::conversion::Conversion;
use crate::kernels::entry::params;
use crate::kernels::select::stage;
use crate::warp::combine_if;
use crate::warp::tile::{self, Mask};
use crate::{Block, Monoid, Warp, static_shared};

params! {
    /// The arguments of [`reduce_segments`].
    pub struct Params<I, O> {
        /// The items.
        pub input: Global<I>,
        /// A result for each segment.
        pub output: Global<O>,
        /// Its offsets may be bad. The results then mean nothing.
        pub segments: Segments,
        /// The offsets and items of each warp.
        pub span: u64,
        /// The look-back's scratch.
        pub chain: Chain,
    }
}

/// `nothing` is the result of no items.
///
/// # Safety
/// The spans of the grid's blocks of `THREADS` cover the offsets and items. The output is
/// apart from all else, and nothing else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn reduce_segments<M, C, const BLOCKS: u32, const ROWS: usize, const RUN: usize>(
    params: Params<C::Input, C::Output>,
    nothing: C::Output,
    conversion: C,
) where
    M: Monoid,
    C: Conversion<M::Item>,
{
    let block = Block::of::<THREADS, BLOCKS>();
    let (warp, segments, warp_tile) = (block.warp(), params.segments, tile::len(ROWS, RUN));
    let (input, output) = (params.input, params.output);
    if few::try_reduce::<M, C, ROWS, RUN>(block, segments, (input, output), nothing, conversion) {
        return;
    }
    segments.check();
    let look_back = params.chain.begin::<Segmented<M>>(block);
    let span = u64::from(look_back.tile() as u32 * block.warps() + warp_id());
    let cut = |span: u64| (span * params.span).min(segments.len + segments.count);
    let (first, end) = (segments.offsets_before(warp, cut(span)), cut(span + 1));
    let write = |index: u64, (earlier, offset): (u64, u64), result: M::Item| {
        let result = if earlier == offset { nothing } else { conversion.output(result) };
        output.at(index - 1).write(result);
    };

    // The walk starts at a whole run, and ignores the items before its own. Runs go by index and
    // not by address, so that floats are grouped alike wherever the input starts.
    let first_item = cut(span) - first;
    let mut ignored = (first_item % RUN as u64) as u32;
    let mut start = first_item - u64::from(ignored);
    let staged = stage::<M::Item>().at(warp_id() * warp_tile);
    let (mut next, mut open, mut first_result) = (first, M::IDENTITY, M::IDENTITY);
    loop {
        no_unroll();
        let (available, padding) =
            (segments.len.saturating_sub(start), conversion.padding(M::IDENTITY));
        let items = tile::load::<_, ROWS, RUN>(input.at(start), available, padding);
        let (heads, taken) = take_offsets::<ROWS, RUN>(warp, segments, next, start, end);
        let mut results = tile::map(items, |item| conversion.input(item));
        if lane_id() == 0 {
            for item in 0..RUN - 1 {
                if (item as u32) < ignored {
                    results[0][item] = M::IDENTITY;
                }
            }
            results[0][0] = combine_if::<M>(heads & 1 == 0, open, results[0][0]);
        }
        warp.scan_segments::<M, ROWS, RUN>(&mut results, heads);
        for row in 0..ROWS {
            let run = staged.at(tile::len(row, RUN) + lane_id() * RUN as u32);
            run.cast().write_vector(results[row]);
        }
        warp.sync();

        let result_before = |item: u64| match (item - start) as u32 {
            0 => open,
            place => staged.at(place - 1).read(),
        };
        let mut own = lane_id();
        while own < taken {
            no_unroll();
            let index = next + u64::from(own);
            let pair = segments.pair(index);
            if index == first {
                first_result = result_before(pair.1);
            } else {
                write(index, pair, result_before(pair.1));
            }
            own += WARP_SIZE;
        }
        next += u64::from(taken);
        let reached = (end - next).min(start + u64::from(warp_tile));
        open = result_before(reached);
        if reached == end - next {
            break;
        }
        (start, ignored) = (reached, 0);
    }
    if next > first && segments.offsets.read(next - 1) == end - next {
        open = M::IDENTITY;
    }

    let in_block = block.scan_warps::<Segmented<M>>(Carry { heads: next - first, open });
    let carry = Segmented::<M>::combine(look_back.prefix(in_block.total), in_block.prefix);
    if next > first && first > 0 && lane_id() == 0 {
        write(first, segments.pair(first), M::combine(carry.open, first_result));
    }
}

/// Finds the offsets from `next` on that name an item of the tile at `start`, and come before `end`
/// in the merged sequence. Returns this lane's items that they name, and how many there are.
///
/// No two warps take one offset, and none is taken that falls.
///
/// # Safety
/// The whole warp calls this with the same arguments.
#[inline(always)]
unsafe fn take_offsets<const ROWS: usize, const RUN: usize>(
    warp: Warp,
    segments: Segments,
    next: u64,
    start: u64,
    end: u64,
) -> (Mask, u32) {
    let masks: Shared<Mask> = static_shared!(masks: [Mask; THREADS as usize]).cast();
    let masks = masks.at(warp_id() * WARP_SIZE);
    masks.at(lane_id()).write(0);
    warp.sync();
    let mut taken = 0;
    loop {
        no_unroll();
        let index = next + u64::from(taken + lane_id());
        let (earlier, offset) = if index < segments.count { segments.pair(index) } else { (1, 0) };
        let place = offset.wrapping_sub(start);
        let is_due =
            earlier <= offset && place < tile::len(ROWS, RUN).into() && offset + index < end;
        let due = warp.ballot(is_due).trailing_ones();
        if lane_id() < due {
            let (run, item) = (place as u32 / RUN as u32, place as u32 % RUN as u32);
            let bit = 1 << (run / WARP_SIZE * RUN as u32 + item);
            masks.at(run % WARP_SIZE).atomic().fetch_or(bit, Relaxed);
        }
        taken += due;
        if due < WARP_SIZE {
            break;
        }
    }
    warp.sync();
    (masks.at(lane_id()).read(), taken)
}
