//! The shapes of scans and reductions along an axis, chosen on an H100 with 2^26 items.

/// Threads in a block.
pub const THREADS: u32 = 256;
/// Blocks of a scan that must fit a multiprocessor. Three take up to 9% longer, and five spill.
pub const SCAN_BLOCKS: u32 = 4;
/// Blocks of a reduction that must.
pub const REDUCE_BLOCKS: u32 = 4;
/// The same if it passes on more than a word, as argmax does. Four take a tenth longer.
pub const WIDE_REDUCE_BLOCKS: u32 = 3;
/// The most items of a thread.
pub const MAX_RUN: usize = 33;
/// Items of a long line that it folds without asking whether there are so many.
pub const FOLD_BATCH: usize = 8;
/// Rows with fewer columns than this pass through shared memory.
pub const MIN_DIRECT_WIDTH: u32 = 16;
/// A tile is at most this wide if its lines go on in many other tiles, as each column looks back.
pub const CHAINED_WIDTH: u32 = 64;
/// The most bytes of a tile's results, in a reduction.
pub const MAX_RESULT_BYTES: usize = 17 << 10;

/// Items that a thread holds. One more than a multiple of the banks has no conflicts at any width.
pub const fn run(item_bytes: usize) -> usize {
    if item_bytes > 4 { 17 } else { MAX_RUN }
}

/// Items of a long line that a thread loads at once.
pub const fn long_run(item_bytes: usize) -> usize {
    run(item_bytes) / FOLD_BATCH * FOLD_BATCH
}
