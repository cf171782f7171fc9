//! The shape of the search for the offsets of cells.

/// Threads in a block.
pub const THREADS: u32 = 256;
