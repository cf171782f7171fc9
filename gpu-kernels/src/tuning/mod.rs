//! Tile shapes and block sizes, shared by the kernels and the host that launches them.
//!
//! Each was chosen on an H100 with 2^28 items unless it says otherwise.
//! `docs/speed.md` has the resulting times.

pub mod cost;
mod sort;

pub use sort::*;

use crate::intrinsics::memory::VECTOR_BYTES;
pub use crate::intrinsics::warp::WARP_SIZE;

/// Room for the collectives' own variables, beside the shared memory that a launch asks for.
pub const STATIC_SHARED_BYTES: usize = 1536;

/// Threads in a block of the reduction. Memory bounds it: other shapes were within 1%.
pub const REDUCE_THREADS: u32 = 512;
/// Blocks of the reduction that must fit a multiprocessor.
pub const REDUCE_BLOCKS: u32 = 2;
/// The most blocks in a reduction. Many short spans even out the finish, and gain 1% over few.
pub const REDUCE_MAX_GRID: usize = 4096;
/// Bytes that a thread of the reduction loads at once.
const REDUCE_THREAD_BYTES: usize = 64;

/// Threads in a block of the scan.
pub const SCAN_THREADS: u32 = 512;
/// Blocks of the scan that must fit a multiprocessor: one loads while the other looks back.
pub const SCAN_BLOCKS: u32 = 2;
/// How far ahead of its own tile a block prefetches in a long input. It gains 2%; at 8 MB, L2 has
/// dropped the lines again before they are read, and it loses 12%.
pub const SCAN_PREFETCH_BYTES: usize = 3 << 19;
/// Up to this much input, a block prefetches its own tile instead. That gains 4% at 2^24 items.
pub const SCAN_LONG_BYTES: usize = 256 << 20;
/// Bytes that a thread of the scan holds. Half as many is 8% slower, and twice as many spills.
const SCAN_THREAD_BYTES: usize = 128;

/// Threads in a block of a selection or of a reduction by key. Their tiles have the scan's shape.
pub const SELECT_THREADS: u32 = 256;
/// Blocks of those that must fit a multiprocessor.
pub const SELECT_BLOCKS: u32 = 4;
/// The shared memory in which such a block rearranges its tile.
pub const SELECT_TILE_BYTES: usize = SELECT_THREADS as usize * SCAN_THREAD_BYTES;
/// Threads in a block of the kernels for offsets, which share that shape and that memory.
pub const SEGMENT_THREADS: u32 = SELECT_THREADS;
/// Blocks of a segmented reduction on each multiprocessor. Four spill, and are 6% slower at 2^28.
/// There is one wave of them: eight lose up to 11%.
pub const SEGMENT_REDUCE_BLOCKS: u32 = 3;
/// A segment that has a warp to itself is at most this many of its tiles.
pub const SHORT_SEGMENT_TILES: u64 = 8;
/// The most blocks of the split of segments on each multiprocessor.
pub const SPLIT_BLOCKS: u32 = 8;
/// Threads in a block of the search for the offsets of cells.
pub const CELL_THREADS: u32 = 256;

/// Threads in a block of the histogram of bins, which has a multiprocessor to itself.
pub const COUNT_THREADS: u32 = 1024;
/// A block of that gets at least this many items, and at least one for each of its bins.
pub const COUNT_MIN_ITEMS: usize = 8192;

/// The items that one thread holds: `rows` runs of `run` consecutive items.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Runs in a thread.
    pub rows: usize,
    /// Items in a run.
    pub run: usize,
}

impl Shape {
    /// The shape of a reduction, by the size of its input items.
    pub const fn reduce(item_bytes: usize) -> Self {
        Self::vectors(REDUCE_THREAD_BYTES, item_bytes)
    }

    /// The shape of a scan, by the size of its output items.
    pub const fn scan(item_bytes: usize) -> Self {
        Self::vectors(SCAN_THREAD_BYTES, item_bytes)
    }

    /// The shape of a reduction by key, by the sizes of its keys and its results.
    pub const fn by_key(key_bytes: usize, item_bytes: usize) -> Self {
        Self::scan(if key_bytes > item_bytes { key_bytes } else { item_bytes })
    }

    /// The shape of either histogram, by the size of its keys.
    pub const fn histogram(key_bytes: usize) -> Self {
        Self::vectors(HISTOGRAM_THREAD_BYTES, key_bytes)
    }

    /// The shape of a sweep, by the size of its keys or values, whichever are wider. A stable
    /// ranking needs neighbouring items in neighbouring lanes.
    pub const fn sweep(item_bytes: usize) -> Self {
        Self { rows: SWEEP_THREAD_BYTES / item_bytes, run: 1 }
    }

    /// The items in the tile of a block of `threads`.
    pub const fn tile_len(self, threads: u32) -> usize {
        self.rows * self.run * threads as usize
    }

    /// Runs of as many items as one vector access moves.
    const fn vectors(thread_bytes: usize, item_bytes: usize) -> Self {
        let run = if item_bytes < VECTOR_BYTES { VECTOR_BYTES / item_bytes } else { 1 };
        Self { rows: thread_bytes / (run * item_bytes), run }
    }
}
