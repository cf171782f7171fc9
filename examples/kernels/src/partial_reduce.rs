//! Reductions whose items do not fill the threads evenly.

use warpwise_kernels::{Block, GlobalSlice, Max, Sum, kernel};

/// One block sums all items, and each warp finds the greatest of its own `per_warp`.
#[kernel]
unsafe fn sum_and_peaks(
    block: Block,
    items: &[u32],
    per_warp: usize,
    sum: GlobalSlice<u32>,
    peaks: GlobalSlice<u32>,
) {
    let total = block.reduce_range::<Sum<u32>>(0..items.len(), |index| items[index]);
    if block.thread() == 0 {
        sum.write(0, total);
    }

    let warp = block.warp();
    let own = warp.index() * per_warp..items.len().min((warp.index() + 1) * per_warp);
    let peak = warp.reduce_range::<Max<u32>>(own, |index| items[index]);
    if warp.lane() == 0 {
        peaks.write(warp.index(), peak);
    }
}
