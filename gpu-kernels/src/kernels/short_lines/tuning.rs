//! The shape of the sort of short lines, chosen on an H100 with 2^26 items.

/// The bits that count the slots of a thread.
pub const RUN_BITS: u32 = 5;
/// The slots of a thread.
pub const RUN: usize = 1 << RUN_BITS;
/// The fewest threads in a block.
pub const MIN_THREADS: u32 = 128;
/// The most.
pub const MAX_THREADS: u32 = 256;
/// Blocks of the most threads that must fit a multiprocessor's registers.
pub const BLOCKS: u32 = 3;
/// Room for the collectives' own variables, beside the shared memory that a launch asks for.
pub const STATIC_SHARED_BYTES: usize = 512;
/// Items that a thread loads at once.
pub const BATCH: usize = 16;
/// Items that it stores at once, if it looks each up.
pub const STORE_BATCH: usize = 4;
/// The same if they are contiguous.
pub const DENSE_STORE_BATCH: usize = 8;
/// The slots around the start of a run within which a tie across it is settled.
pub const SEAM: usize = 16;
/// The top digit is not tried alone if it fails to tell apart so many unsorted neighbours in one run.
pub const CLOSE_NEIGHBOURS: u32 = 2;
