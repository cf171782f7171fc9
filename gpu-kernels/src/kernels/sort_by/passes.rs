//! A pass, which merges each pair of sorted lists into one of twice the width.

use super::tiles::merge_lists;
use super::tuning::{MERGE_THREADS, SPLIT_LANES, SPLIT_THREADS};
use super::{Comparator, Params, is_less, staging};
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, no_unroll, thread_idx_x};
use crate::intrinsics::warp::{FULL_MASK, WARP_SIZE, lane_id, warp_id};
use crate::kernels::count::Count;
use crate::{Block, Warp, static_shared};

/// The two lists that a tile of the output is merged from.
#[derive(Clone, Copy)]
struct Pair<T> {
    lists: [Global<T>; 2],
    lens: [u64; 2],
    /// The items of their merge before the tile.
    diagonal: u64,
}

impl<T> Pair<T> {
    /// That of a tile which starts below `len`.
    #[inline(always)]
    fn of<const RUN: usize>(params: &Params<T>, len: u64, tile: u32) -> Self {
        let tile_len = u64::from(MERGE_THREADS) * RUN as u64;
        let diagonal = u64::from(tile.checked_rem(params.pair_tiles).unwrap_or(0)) * tile_len;
        let start = u64::from(tile) * tile_len - diagonal;
        let width = u64::from(params.pair_tiles) * (tile_len / 2);
        let [middle, end] = [(start + width).min(len), (start + 2 * width).min(len)];
        Self {
            lists: [params.input.at(start), params.input.at(middle)],
            lens: [middle - start, end - middle],
            diagonal,
        }
    }
}

/// How many of the first `diagonal` items of a pair's merge are of its first list. Each step probes
/// `LANES` places at once, since a step takes as long as memory does to answer.
///
/// # Safety
/// The whole warp calls this, each group of `LANES` with the same arguments. The lists may be read,
/// and have so many items.
#[inline(always)]
unsafe fn search<C: Comparator, const LANES: u32>(
    warp: Warp,
    comparator: &C,
    Pair { lists, lens, .. }: Pair<C::Item>,
    diagonal: u64,
) -> u64 {
    let (mut low, mut high) = (diagonal.saturating_sub(lens[1]), diagonal.min(lens[0]));
    let (own, group) = (lane_id() % LANES, lane_id() / LANES * LANES);
    while warp.ballot(low < high) != 0 {
        no_unroll();
        let step = (high - low) / u64::from(LANES + 1) + 1;
        let probe = low + u64::from(own + 1) * step - 1;
        let is_before = probe < high && {
            let (left, right) =
                (lists[0].at(probe).read(), lists[1].at(diagonal - 1 - probe).read());
            !is_less(comparator, &right, &left)
        };
        let before = warp.ballot(is_before) >> group & FULL_MASK >> (WARP_SIZE - LANES);
        // Whatever the comparison says, the range shrinks and stays within what it was.
        low += u64::from(before.trailing_ones()) * step;
        high = high.min(low + step - 1);
    }
    low
}

/// Finds where each tile of a pass starts in its first list.
///
/// # Safety
/// Blocks of `SPLIT_THREADS` have `SPLIT_LANES` for each tile. The splits are apart from all else,
/// and nothing writes the input meanwhile.
#[inline(always)]
pub unsafe fn split<C: Comparator, const RUN: usize>(
    params: Params<C::Item>,
    comparator: C,
    count: Count,
) {
    let block = Block::of::<SPLIT_THREADS, 1>();
    let tile = block_idx_x() * (SPLIT_THREADS / SPLIT_LANES) + thread_idx_x() / SPLIT_LANES;
    let len = count.of(params.len);
    let is_tile = u64::from(tile) * u64::from(MERGE_THREADS) * (RUN as u64) < len;
    // The first tile starts its pair, and so reads nothing.
    let pair = Pair::of::<RUN>(&params, len, if is_tile { tile } else { 0 });
    let split = search::<C, SPLIT_LANES>(block.warp(), &comparator, pair, pair.diagonal);
    if is_tile && lane_id().is_multiple_of(SPLIT_LANES) {
        params.splits.at(tile.into()).write(split);
    }
}

/// Merges one tile of the output in each block.
///
/// # Safety
/// The grid has a block of `MERGE_THREADS` for each tile, with the shared memory of its tuning. The
/// splits are null, or this pass's. The output is apart from all else, and nothing else uses the
/// memory meanwhile.
#[inline(always)]
pub unsafe fn merge<C: Comparator, const BLOCKS: u32, const RUN: usize>(
    params: Params<C::Item>,
    comparator: C,
    count: Count,
) {
    let block = Block::of::<MERGE_THREADS, BLOCKS>();
    let tile_len = MERGE_THREADS * RUN as u32;
    let tile =
        if params.is_backward != 0 { grid_dim_x() - 1 - block_idx_x() } else { block_idx_x() };
    let (start, all) = (u64::from(tile) * u64::from(tile_len), count.of(params.len));
    let len = all.saturating_sub(start).min(tile_len.into()) as u32;
    if len == 0 {
        return;
    }
    let pair = Pair::of::<RUN>(&params, all, tile);
    let [split, next] = if params.splits.is_null() {
        let ends = static_shared!(ends: [u64; 2]);
        if warp_id() < 2 {
            let diagonal = pair.diagonal + u64::from(warp_id() * len);
            let split = search::<C, WARP_SIZE>(block.warp(), &comparator, pair, diagonal);
            if lane_id() == 0 {
                ends.item(warp_id()).write(split);
            }
        }
        block.sync();
        ends.read()
    } else {
        let splits = params.splits.at(tile.into());
        let ends_pair = pair.diagonal + u64::from(len) == pair.lens[0] + pair.lens[1];
        [splits.read(), if ends_pair { pair.lens[0] } else { splits.at(1).read() }]
    };

    // Splits fall, or leap, only if the comparison is no order. The parts then still lie in the lists.
    let of_first = next.saturating_sub(split).min(len.into()) as u32;
    let first = pair.lists[0].at(split);
    let second = pair.lists[1].at((pair.diagonal - split).wrapping_sub(of_first.into()));
    let locate = |place: u32| (if place < of_first { first } else { second }).at(place.into());
    staging::load::<_, RUN>(params.input, len, locate);
    block.sync();
    let run = merge_lists::<C, RUN>(&comparator, [0, of_first, len]);
    block.sync();
    staging::store(block, &run, params.output.at(start), len);
}
