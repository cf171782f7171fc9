//! The shape of a merge, chosen on an H100 with 2^27 items.

/// Threads in a block.
pub const THREADS: u32 = 256;
/// Blocks that must fit a multiprocessor.
pub const BLOCKS: u32 = 5;
/// The most items of a thread.
pub const MAX_RUN: usize = 27;
/// Threads in a block that finds where tiles start.
pub const SPLIT_THREADS: u32 = 64;

/// How far from its proportional share a split is first sought.
pub const SHARE_MARGIN: u64 = 1 << 13;

/// Items that a thread merges. An odd number has no bank conflicts.
pub const fn run(key_bytes: usize) -> usize {
    if key_bytes > 4 { 13 } else { MAX_RUN }
}

/// Items of a block.
pub const fn tile_len(key_bytes: usize) -> u32 {
    run(key_bytes) as u32 * THREADS
}
