//! The sort of each first tile: threads sort their runs in registers, and then merge pairs of
//! sorted lists in shared memory until one is left.

use super::staging::{self, staged};
use super::{Comparator, Params, is_less};
use crate::Block;
use crate::intrinsics::bits::opaque;
use crate::intrinsics::thread::{block_dim_x, block_idx_x, no_unroll, thread_idx_x};
use crate::kernels::count::Count;
use crate::kernels::merge::path::{merge_path, merge_run};

/// Sorts each tile by itself.
///
/// # Safety
/// The grid has a block for each tile, with a thread for each `RUN` items and the shared memory of
/// its tuning. The output is the input or apart from it, and nothing else uses either meanwhile.
#[inline(always)]
pub unsafe fn sort_tiles<C: Comparator, const MAX_THREADS: u32, const RUN: usize>(
    params: Params<C::Item>,
    comparator: C,
    count: Count,
) {
    let block = Block::of_at_most::<MAX_THREADS, 1>();
    let tile_len = block_dim_x() * RUN as u32;
    let start = u64::from(block_idx_x()) * u64::from(tile_len);
    let len = count.of(params.len).saturating_sub(start).min(tile_len.into()) as u32;
    if len == 0 {
        return;
    }
    let input = params.input.at(start);
    staging::load::<_, RUN>(input, len, |place| input.at(place.into()));
    // In place, no warp may store before all have read the last item, which pads their stretches.
    block.sync();

    let first = thread_idx_x() * RUN as u32;
    let mut run = staging::read_run::<_, RUN>();
    sort_run(&comparator, &mut run, len.saturating_sub(first));
    let mut list_threads = opaque(1);
    while list_threads * (RUN as u32) < len {
        no_unroll();
        staging::write_run(&run);
        block.sync();
        let pair = (thread_idx_x() & !(2 * list_threads - 1)) * RUN as u32;
        let [middle, end] = [1, 2].map(|lists| (pair + lists * list_threads * RUN as u32).min(len));
        run = merge_lists(&comparator, [pair.min(len), middle, end]);
        block.sync();
        list_threads *= 2;
    }
    staging::store(block, &run, params.output.at(start), len);
}

/// Sorts the first `present` items. Only neighbours are swapped, which keeps equal items in order.
#[inline(always)]
fn sort_run<C: Comparator, const RUN: usize>(
    comparator: &C,
    run: &mut [C::Item; RUN],
    present: u32,
) {
    if present < RUN as u32 {
        // Copies of the greatest item stay behind all that are present.
        let mut greatest = run[0];
        for item in 1..RUN {
            let is_present = (item as u32) < present;
            if is_present & is_less(comparator, &greatest, &run[item]) {
                greatest = run[item];
            }
            run[item] = if is_present { run[item] } else { greatest };
        }
    }
    // The bound is opaque so that the loop stays rolled.
    for _ in 0..opaque(RUN.div_ceil(2) as u32) {
        no_unroll();
        for parity in 0..2 {
            for pair in 0..RUN / 2 {
                let low = 2 * pair + parity;
                let (earlier, later) = (run[low], run[low + 1]);
                let swaps = is_less(comparator, &later, &earlier);
                (run[low], run[low + 1]) = if swaps { (later, earlier) } else { (earlier, later) };
            }
        }
    }
}

/// This thread's run of the merge of the staged lists `start..middle` and `middle..end`. Its items
/// from `end` on are some of the tile's.
///
/// # Safety
/// The tile is staged, and nothing writes it meanwhile. The run starts in the lists or after the
/// tile's last item, which is then their end.
#[inline(always)]
pub(super) unsafe fn merge_lists<C: Comparator, const RUN: usize>(
    comparator: &C,
    [start, middle, end]: [u32; 3],
) -> [C::Item; RUN] {
    let first = thread_idx_x() * RUN as u32;
    let tile = staged::<C::Item>();
    let item = |place: u32| tile.at(place).read_vector();
    // The two cursors add up to this. Past the end, both are at the run itself.
    let (diagonal, extremes) = match first < end {
        true => {
            (first + middle, ((first + middle).saturating_sub(end).max(start), first.min(middle)))
        }
        false => (2 * first, (first, first)),
    };
    let left = merge_path!(diagonal, extremes, item, item, |left, right| {
        !is_less(comparator, &right, &left)
    });
    let mut merged = [bytemuck::Zeroable::zeroed(); RUN];
    merge_run!(
        tile.read_vector,
        RUN,
        [left, diagonal - left],
        [middle, end],
        |right, left| is_less(comparator, &right, &left),
        |place, item, _is_right| merged[place] = item
    );
    merged
}
