//! The histogram's shape, chosen on an H100 with 2^28 items.

use crate::kernels::shape::Shape;

/// Threads in a block, which has a multiprocessor to itself.
pub const THREADS: u32 = 1024;
/// A block gets at least this many items, and at least one for each of its bins.
pub const MIN_ITEMS: usize = 8192;
/// Bytes that a thread loads at once.
const THREAD_BYTES: usize = 64;

/// The shape, by the size of the items.
pub const fn shape(item_bytes: usize) -> Shape {
    Shape::vectors(THREAD_BYTES, item_bytes)
}
