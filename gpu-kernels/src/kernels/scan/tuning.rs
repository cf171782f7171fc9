//! The scan's shape, chosen on an H100 with 2^28 items. Selections and segments share it.

use crate::kernels::shape::{Policy, Shape, WIDEST_NARROW_BYTES};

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

/// The policy, by the size of the operator's items.
///
/// A scan works with about six items beside its tile. So wide items have fewer threads, each with
/// more registers. These are the largest tiles that `ptxas` keeps in them.
pub const fn policy(item_bytes: usize) -> Policy {
    let (threads, blocks, thread_bytes) = match item_bytes {
        ..=WIDEST_NARROW_BYTES => return version_1_policy(item_bytes),
        9..=16 => (256, 2, 192),
        17..=32 => (128, 3, 224),
        _ => (128, 2, 384),
    };
    Policy { threads, blocks, shape: Shape::vectors(thread_bytes, item_bytes) }
}

/// That of items of any size in interface version 1, and of narrow ones since.
pub const fn version_1_policy(item_bytes: usize) -> Policy {
    Policy { threads: THREADS, blocks: BLOCKS, shape: shape(item_bytes) }
}
