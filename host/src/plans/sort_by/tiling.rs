//! The launches that suit a length, an item and a device.

use warpwise_emulator::Launch;
use warpwise_kernels::__private::bounds::SharedLimit;
use warpwise_kernels::__private::sort_by::tuning::{
    MERGE_THREADS, SPLIT_LANES, SPLIT_THREADS, THREAD_STEP, UNSPLIT_WAVES, max_threads,
    merge_blocks, merge_tile_len, run, shared_bytes,
};

use crate::backend::DeviceInfo;

pub struct Tiling {
    /// That which sorts the first tiles.
    pub tiles: Launch,
    pub passes: u32,
    /// The tiles of the first pass that two first tiles fill.
    pub pair_tiles: u32,
    /// That which finds where a pass's tiles start, unless its blocks do.
    pub split: Option<Launch>,
    pub merge: Launch,
}

impl Tiling {
    /// For at least one item.
    pub fn new(device: &DeviceInfo, item_bytes: usize, len: usize) -> Self {
        let launch = |blocks: usize, threads: u32| {
            Launch::linear(blocks as u32, threads)
                .with_shared_bytes(shared_bytes(item_bytes, threads))
        };
        let threads = first_threads(device, item_bytes, len);
        let first_tiles = len.div_ceil(threads as usize * run(item_bytes));

        let merge_tiles = len.div_ceil(merge_tile_len(item_bytes));
        let resident = SharedLimit(device.shared_bytes_per_block)
            .blocks(shared_bytes(item_bytes, MERGE_THREADS), merge_blocks(item_bytes));
        let needs_split = merge_tiles > UNSPLIT_WAVES * device.multiprocessors * resident as usize;
        let split_blocks = merge_tiles.div_ceil((SPLIT_THREADS / SPLIT_LANES) as usize);
        Self {
            tiles: launch(first_tiles, threads),
            passes: first_tiles.next_power_of_two().ilog2(),
            pair_tiles: threads / THREAD_STEP,
            split: needs_split.then(|| Launch::linear(split_blocks as u32, SPLIT_THREADS)),
            merge: launch(merge_tiles, MERGE_THREADS),
        }
    }
}

/// The threads that sort a first tile. Large tiles save passes, so they are as large as leaves work
/// for the multiprocessors, and then as small as needs no further pass.
fn first_threads(device: &DeviceInfo, item_bytes: usize, len: usize) -> u32 {
    let fits = |steps: &u32| {
        shared_bytes(item_bytes, steps * THREAD_STEP) <= device.shared_bytes_per_block
    };
    let most_steps = (1..=max_threads(item_bytes) / THREAD_STEP).rfind(fits).unwrap_or(1);
    let steps = len.div_ceil(THREAD_STEP as usize * run(item_bytes));
    let busy_tiles =
        len.div_ceil(merge_tile_len(item_bytes)).min(1 << device.multiprocessors.ilog2());
    let tiles = steps.div_ceil(most_steps as usize).max(busy_tiles).next_power_of_two();
    steps.div_ceil(tiles) as u32 * THREAD_STEP
}
