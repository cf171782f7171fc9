//! The reduction's shape, chosen on an H100 with 2^28 items.

use crate::kernels::shape::Shape;

/// Threads in a block. Memory bounds it: other shapes were within 1%.
pub const THREADS: u32 = 512;
/// Blocks that must fit a multiprocessor.
pub const BLOCKS: u32 = 2;
/// The most blocks in a launch. Many short spans even out the finish, and gain 1% over few.
pub const MAX_GRID: usize = 4096;
/// Bytes that a thread loads at once.
const THREAD_BYTES: usize = 64;

/// The shape, by the size of the input's items.
pub const fn shape(item_bytes: usize) -> Shape {
    Shape::vectors(THREAD_BYTES, item_bytes)
}
