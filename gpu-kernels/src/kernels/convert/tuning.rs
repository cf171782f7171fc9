//! The shape of a conversion.

/// Threads in a block.
pub const THREADS: u32 = 256;
/// Items of each.
pub const ROWS: usize = 8;
