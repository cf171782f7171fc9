//! The scan's shape, chosen on an H100 with 2^28 items. Selections and segments share it.

use crate::kernels::shape::Shape;

/// Threads in a block.
pub const THREADS: u32 = 512;
/// Blocks that must fit a multiprocessor: one loads while the other looks back.
pub const BLOCKS: u32 = 2;
/// Bytes that a thread holds. Half as many is 8% slower, and twice as many spills.
pub const THREAD_BYTES: usize = 128;

/// The shape, by the size of the operator's items.
pub const fn shape(item_bytes: usize) -> Shape {
    Shape::vectors(THREAD_BYTES, item_bytes)
}
