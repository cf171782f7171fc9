//! The sort's shapes and thresholds. Figures are from `warpwise bench` on an H100.

pub mod cost;

use crate::kernels::shape::{Shape, register_bytes};
pub use crate::warp::{RADIX, RADIX_BITS};

/// Room for the collectives' own variables, beside the shared memory that a launch asks for.
pub const STATIC_SHARED_BYTES: usize = 1536;

/// Digits are aligned to the top of keys that vary in more bits than this, and else to the bottom.
/// At 16, `outliers-u32` loses 23%; at 64, Morton pairs lose up to 87%.
pub const ALIGNED_DIGITS_MIN_BITS: u32 = 32;
/// Keys that each lane draws for the guess of their range. With 1, `prices-f64` loses 15%.
pub const RANGE_SAMPLE_ROWS: u32 = 4;
/// The most keys that a thread of the census draws. With 1, `100k-ids-u64` loses 25% at 2^22.
pub const CENSUS_ROWS: usize = 8;
/// Slots of its table for each, if there is room.
pub const CENSUS_SLOTS_PER_SAMPLE: usize = 4;
/// The census keeps its multiprocessors if they are at most one in so many.
pub const CENSUS_SHARE: usize = 8;

/// Threads in a block of the sort's histogram, which has a multiprocessor to itself. Beside a block
/// that counts, a census takes 70 µs.
pub const HISTOGRAM_THREADS: u32 = 1024;
/// Room for the histogram's own variables, beside the shared memory that its launch asks for.
pub const HISTOGRAM_STATIC_SHARED_BYTES: usize = 2048;
/// Warps of a block that get keys before more blocks are launched. It gains 1 µs at 2^16 keys.
pub const HISTOGRAM_BUSY_WARPS: u32 = 8;
/// Bytes that a thread of the histogram loads at once.
const HISTOGRAM_THREAD_BYTES: usize = 64;

/// The shape of the histogram, by the size of its keys.
pub const fn histogram_shape(key_bytes: usize) -> Shape {
    Shape::vectors(HISTOGRAM_THREAD_BYTES, key_bytes)
}

/// The most threads in a block of a sweep. Scattered stores bound a sweep, so the longest runs win:
/// one tile of 144 KB on a multiprocessor sorts pairs 6% faster than two of 72 KB.
pub const SWEEP_MAX_THREADS: u32 = 768;
/// The fewest, one for each digit. Such a block fits 64 KB of shared memory.
pub const SWEEP_MIN_THREADS: u32 = RADIX as u32;
/// With so many waves of the largest tiles, two blocks of half the size share a multiprocessor. One
/// then loads while the other stores, which gains up to 4% at 2^23 to 2^26 keys and loses as much at 2^28.
pub const SWEEP_PAIRED_WAVES: core::ops::RangeInclusive<usize> = 2..=14;
/// Blocks with wider items never do. Their runs are half as long already, and pairs lose 2 to 6%.
pub const SWEEP_PAIRED_ITEM_BYTES: usize = 4;
/// How far ahead of its own keys a block prefetches. Prefetching values too loses 4%.
pub const SWEEP_PREFETCH_BYTES: usize = 7 << 19;
/// Values that a thread of a sweep loads at once. Half as many is 7% slower.
pub const SWEEP_VALUE_BATCH: usize = 24;
/// Earlier tiles whose states a sweep loads at once. It gains 4% at 2^20 keys; 8 spills.
pub const SWEEP_LOOK_BACK_BATCH: usize = 4;
/// Bytes that a thread of a sweep holds: as many as its 80 registers take without spilling.
const SWEEP_THREAD_BYTES: usize = 192;

/// Items that a thread of a sweep holds. Keys and values take turns in its registers.
pub const fn sweep_rows(key_bytes: usize, value_bytes: usize) -> usize {
    SWEEP_THREAD_BYTES
        / register_bytes(if key_bytes > value_bytes { key_bytes } else { value_bytes })
}

/// Items that a thread holds in the sweep of a short input, which waits on latency and not on memory.
pub const SHORT_SWEEP_ROWS: usize = 8;
/// The most threads in a block of that sweep.
pub const SHORT_SWEEP_MAX_THREADS: u32 = 1024;
/// An input is short if it has at most this much for each multiprocessor, of keys or of values.
pub const SHORT_SWEEP_BYTES: usize = 64 << 10;
/// All tiles of a short input look back at once, and so further.
pub const SHORT_LOOK_BACK_BATCH: usize = 8;

/// Threads in a block of the sort of a tiny input. Each block places 32 items.
pub const TINY_THREADS: u32 = 512;
/// An input is tiny if it needs at most this many such blocks on each multiprocessor.
pub const TINY_BLOCKS: u32 = 2;

/// Rows of at least this many items are sorted one by one. They would need two rounds of partitions.
pub const WHOLE_ROW_LEN: usize = 1 << 22;
/// Threads in a block of the seed.
pub const SEED_THREADS: u32 = 256;

/// Threads in a block of the sort's finish.
pub const FINISH_THREADS: u32 = 512;
/// Blocks of the finish on each multiprocessor.
pub const FINISH_BLOCKS: u32 = 2;
/// With less than this for each, they do not share one.
pub const FINISH_MIN_SHARED_BYTES: usize = 64 << 10;
/// The most items in a window.
pub const FINISH_CAPACITY: u32 = 12288;
/// Items that a thread of the finish loads at once: half of its share of a full window.
pub const fn finish_batch(item_bytes: usize) -> usize {
    match item_bytes {
        ..=4 => 12,
        8 => 9,
        _ => 6,
    }
}
/// Bins for each thread. An odd number of vectors has no bank conflicts.
pub const FINISH_BINS: usize = 20;
/// The keys of its bin that a key compares itself with at once. 2 is within 1%.
pub const FINISH_NEIGHBOURS: u32 = 4;
/// Windows are not made shorter than this to give more blocks something to do. 2,048 loses
/// up to 23% at 2^18 keys.
pub const FINISH_MIN_STRIDE: u32 = 512;

/// Interpolation declines a window whose keys would need more comparisons than this each. At 2^22
/// keys, 8 loses up to 13% and 128 up to 41%.
pub const FINISH_MAX_COMPARISONS: u32 = 32;
/// It allows this many more in all, which a short window needs.
pub const FINISH_SPARE_COMPARISONS: u32 = 8192;
/// A window is merged if fewer than one key in this many is below its predecessor. It gains
/// up to 9% on Zipf's keys.
pub const FINISH_FEW_DESCENTS: u32 = 32;
/// Keys that a thread of a check loads at once. 4 is within 1%.
pub const CHECK_ROWS: usize = 9;
/// Keys that a thread of a survey loads at once. 3 is within 1%.
pub const SURVEY_ROWS: usize = 6;

/// Items that a thread merges: enough for the longest window that fits an H100. An odd number has
/// no bank conflicts.
pub const fn merge_run(key_bytes: usize, value_bytes: usize) -> usize {
    match (register_bytes(key_bytes), value_bytes) {
        (4, 0) => 25,
        (4, 4) => 15,
        (8, 0) => 17,
        (8, 8) => 9,
        _ => 11,
    }
}

/// A segment gets at least this many parts for each window that it would fill. With 2, a
/// partition is 1 to 4% faster, but has less margin for a part that the sample underrates.
pub const PARTS_PER_WINDOW: u32 = 3;
/// Sampled keys for each part of a segment. 4 loses up to 6%.
pub const SAMPLES_PER_SPLITTER: u32 = 16;
/// The most sampled keys of a segment. 512 is within 2%.
pub const MAX_SPLITTER_SAMPLES: u32 = 2048;
/// Spans of all segments for each block of the finish. 2 loses up to 3%.
pub const SPANS_PER_BLOCK: f32 = 8.0;
/// The shorter of the two lengths of a tile of a span.
pub const PARTITION_MIN_TILE: usize = partition_rows(8, 8) * FINISH_THREADS as usize;

/// Items that a thread of a partition holds. The tile fits a card with 64 KB of shared memory.
pub const fn partition_rows(key_bytes: usize, value_bytes: usize) -> usize {
    if key_bytes == 8 || value_bytes != 0 { 8 } else { 16 }
}
