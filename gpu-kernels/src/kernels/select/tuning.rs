//! A selection's shape, chosen on an H100 with 2^28 items.

use crate::kernels::bounds::{Bounds, SharedLimit};
use crate::kernels::scan::tuning::THREAD_BYTES;
pub use crate::kernels::scan::tuning::shape;

/// Threads in a block.
pub const THREADS: u32 = 256;
/// Blocks that must fit a multiprocessor.
pub const BLOCKS: u32 = 4;
/// The shared memory in which a block rearranges its tile.
pub const STAGE_BYTES: usize = THREADS as usize * THREAD_BYTES;

/// As many of `most` blocks as have room for their stage.
pub fn bounds(limit: SharedLimit, most: u32) -> Bounds {
    Bounds { threads: THREADS, blocks: limit.blocks(STAGE_BYTES, most) }
}
