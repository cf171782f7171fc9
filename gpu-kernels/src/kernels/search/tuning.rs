//! The shape of a search, chosen on an H100 with 2^24 keys and as many queries.

/// Threads in a block, which has a multiprocessor to itself.
pub const THREADS: u32 = 1024;
/// Queries that a thread follows at once.
pub const ROWS: usize = 2;
/// The bits that count the children of a node. Eight `u32` are one sector of memory.
pub const NODE_BITS: u32 = 3;
/// The most bytes of the tree's top, in shared memory.
pub const MAX_TOP_BYTES: usize = 128 << 10;
/// The tree pays if there are at most this many keys for each query.
pub const MAX_KEYS_PER_QUERY: usize = 64;
/// Threads in a block that writes the index.
pub const INDEX_THREADS: u32 = 256;
