//! The reduction's shape, chosen on an H100 with 2^28 items.

use crate::kernels::shape::{Policy, Shape, WIDEST_NARROW_BYTES};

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

/// The policy, by the sizes of the input's items and of the operator's.
///
/// Wide items have half the threads, each with twice the registers and twice the bytes, so as many
/// bytes are in flight. These are the largest tiles that `ptxas` keeps in registers.
pub const fn policy(input_bytes: usize, item_bytes: usize) -> Policy {
    if item_bytes <= WIDEST_NARROW_BYTES && input_bytes <= THREAD_BYTES / 2 {
        return version_1_policy(input_bytes);
    }
    let blocks = if item_bytes <= 48 { BLOCKS } else { 1 };
    let shape = Shape::vectors(2 * THREAD_BYTES, input_bytes);
    let policy = Policy { threads: THREADS / 2, blocks, shape };
    // A run of two halves the steps across the warp, which cost more than these items' loads.
    if matches!(input_bytes, 17..=32) { policy.with_run(2) } else { policy }
}

/// That of items of any size in interface version 1, and of narrow ones since.
pub const fn version_1_policy(input_bytes: usize) -> Policy {
    Policy { threads: THREADS, blocks: BLOCKS, shape: shape(input_bytes) }
}
