//! The shapes of the kernels for segments, chosen on an H100 with 2^28 items. They stage a tile as
//! a selection does, and so have its blocks.

pub use crate::kernels::select::tuning::{BLOCKS, THREADS, bounds, shape};
use crate::kernels::shape::{Shape, WIDEST_NARROW_BYTES};

/// Blocks of a segmented reduction on each multiprocessor. Four spill, and are 6% slower.
/// There is one wave of them: eight lose up to 11%.
pub const REDUCE_BLOCKS: u32 = 3;
/// A segment that has a warp to itself is at most this many of its tiles.
pub const SHORT_SEGMENT_TILES: u64 = 8;
/// The most such segments of one warp.
pub const SEGMENTS_PER_WARP: u32 = 2;
/// Offsets that a thread loads at once, where its block reads them all.
pub const OFFSET_BATCH: usize = 9;
/// A segmented scan does without its split if it has at most this many offsets.
pub const UNSPLIT_OFFSETS: usize = 4608;
/// And at most this many tiles, each of which reads them all.
pub const UNSPLIT_TILES: usize = 132;
/// The most threads in the one block of a tiny segmented scan.
pub const TINY_MAX_THREADS: u32 = 1024;
/// The items of each.
pub const TINY_RUN: usize = 8;
/// And its offsets.
pub const TINY_OFFSETS: usize = 4;
/// The most blocks of the split on each multiprocessor.
pub const SPLIT_BLOCKS: u32 = 8;

/// How many of `most` blocks must fit a multiprocessor, by the size of the operator's items. Wide
/// ones keep their tile, which the stage sets, and get the registers that they need beside it.
pub const fn blocks(most: u32, item_bytes: usize) -> u32 {
    match item_bytes {
        ..=WIDEST_NARROW_BYTES => most,
        9..=12 => 3,
        13..=32 => 2,
        _ => 1,
    }
}

/// The shape of a reduction by key, by the sizes of its keys and its results.
pub const fn by_key_shape(key_bytes: usize, item_bytes: usize) -> Shape {
    shape(if key_bytes > item_bytes { key_bytes } else { item_bytes })
}
