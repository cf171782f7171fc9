//! The shape of a sort by comparison. It follows from the registers and the shared memory of an H100.

use crate::intrinsics::warp::WARP_SIZE;

/// The widest item. A block's tile of them fits the shared memory of any card.
pub const MAX_ITEM_BYTES: usize = 128;
/// Threads in a block of a pass.
pub const MERGE_THREADS: u32 = 256;
/// Those that sort a first tile are a multiple of this, so that two such are whole tiles of a pass.
pub const THREAD_STEP: u32 = MERGE_THREADS / 2;
/// Threads in a block that finds where tiles start.
pub const SPLIT_THREADS: u32 = 64;
/// Its lanes for each tile. More of them take fewer steps, but read more sectors.
pub const SPLIT_LANES: u32 = 8;
/// Up to this many waves of blocks find their own starts, which takes less time than a launch.
pub const UNSPLIT_WAVES: usize = 2;
/// About the bytes of a thread. With 96 or 64, 2^24 items take up to 8% or 13% longer.
const THREAD_BYTES: usize = 128;

/// The room that an item takes in registers. One that is no whole number of words moves in bytes or
/// in pairs of them, and each of those takes a register.
const fn held_bytes(item_bytes: usize) -> usize {
    let piece_bytes = 1 << (item_bytes | size_of::<u32>()).trailing_zeros();
    item_bytes / piece_bytes * size_of::<u32>()
}

/// Items of a thread. An odd number has no bank conflicts, and with the one that it adds, a power
/// of two fits the tiles that it would just overflow.
pub const fn run(item_bytes: usize) -> usize {
    (THREAD_BYTES / held_bytes(item_bytes)) | 1
}

/// Items in a tile of a pass.
pub const fn merge_tile_len(item_bytes: usize) -> usize {
    run(item_bytes) * MERGE_THREADS as usize
}

/// The most threads that sort a first tile. They have all the registers of a multiprocessor.
pub const fn max_threads(item_bytes: usize) -> u32 {
    match held_bytes(item_bytes) {
        ..=16 => 32 * WARP_SIZE,
        17..=48 => 16 * WARP_SIZE,
        _ => 8 * WARP_SIZE,
    }
}

/// Blocks of a pass that must fit a multiprocessor, with as many registers for each thread.
pub const fn merge_blocks(item_bytes: usize) -> u32 {
    max_threads(item_bytes) / MERGE_THREADS
}

/// The shared memory of a block of `threads`. A merge looks at one more item than it takes.
pub const fn shared_bytes(item_bytes: usize, threads: u32) -> usize {
    (run(item_bytes) * threads as usize + 1) * item_bytes
}
