//! The shapes and thresholds of top-k, chosen on an H100.

/// The greatest k that a block sorts.
pub const MAX_K: usize = 2048;
/// Lines below this class are sorted whole.
pub const LONG_CLASS: u32 = 11;
/// So are longer ones that fit a block, if they have fewer items than this for each result.
pub const MIN_ITEMS_PER_RESULT: usize = 8;
/// A line with at least this many bits in its length is filtered by the whole grid first.
pub const STAGED_BITS: u32 = 18;
/// The same for so few even lines that a block for each would leave the card idle.
pub const FEW_STAGED_BITS: u32 = 17;
/// The most such lines.
pub const FEW_LINES: usize = 16;
/// Candidates of such a line take at most one part in `1 << this` of the bytes of its keys.
pub const CANDIDATE_SHARE_BITS: u32 = 3;

/// The fewest threads in a block that samples or picks.
pub const MIN_THREADS: u32 = 128;
/// The most.
pub const MAX_THREADS: u32 = 1024;
/// The most bytes of candidates in its shared memory.
pub const MAX_ROOM_BYTES: usize = 128 << 10;
/// The fewest candidates there.
pub const MIN_ROOM: u32 = 1024;
/// Those of a block whose lines, or their candidates, can have any length.
pub const UNEVEN_ROOM: u32 = 8192;
/// The most keys in the sample of a line that the grid filters.
pub const MAX_SAMPLES: u32 = 8192;
/// A block has at most one thread for so many items of its line.
pub const MIN_ITEMS_PER_THREAD: u64 = 16;
/// The most candidates there for each thread.
pub const ROOM_PER_THREAD: u32 = 32;
/// A line gets room enough to sample at most one in so many of its items, if there is that much.
pub const ITEMS_PER_SAMPLE: u64 = 32;
/// Bins for each thread, in a round of selection.
pub const BINS: usize = 4;
/// Room for the collectives' own variables, beside the shared memory that a launch asks for.
pub const STATIC_SHARED_BYTES: usize = 1536;
/// Keys that a thread draws at once.
pub const SAMPLE_BATCH: usize = 2;
/// Candidates that it copies at once.
pub const FILL_BATCH: usize = 6;
/// Keys that a thread filters at once.
pub const ROWS: usize = 16;
/// The same if they are not contiguous, or are candidates already.
pub const LOOSE_BATCH: usize = 4;
/// A sample for the grid takes the best of so many neighbours, which cost it no more memory than one.
pub const CHUNK: usize = 8;
/// The best are ranked by comparison within their bins, unless one has more than this.
pub const MAX_BIN: u32 = 256;

/// Threads in a block of the grid's filter.
pub const FILTER_THREADS: u32 = 256;
/// Blocks of it on each multiprocessor.
pub const FILTER_BLOCKS: u32 = 4;
/// The items of such a block.
pub const FILTER_SPANS: core::ops::RangeInclusive<usize> = 1 << 12..=1 << 16;
/// Threads in a block that takes the first k of sorted lines.
pub const TAKE_THREADS: u32 = 256;
/// The most such blocks for each multiprocessor.
pub const TAKE_BLOCKS: usize = 32;
