//! The shape of the search for ranks, chosen on an H100 with 2^26 items.

use crate::kernels::shape::Shape;

/// Threads in a block, which has a multiprocessor to itself.
pub const THREADS: u32 = 1024;
/// The bits that count a block's counters, which all ranks share.
pub const COUNTER_BITS: u32 = 13;
/// The most ranks in one search.
pub const MAX_RANKS: usize = 64;
/// A block keeps the keys that are still in doubt, if they are at most one in so many of its own.
pub const KEPT_SHARE: usize = 10;
/// Bytes that a thread loads at once.
const THREAD_BYTES: usize = 64;

/// The shape, by the size of the keys.
pub const fn shape(key_bytes: usize) -> Shape {
    Shape::vectors(THREAD_BYTES, key_bytes)
}
