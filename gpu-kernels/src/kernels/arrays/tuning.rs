//! The shapes of the launches around the primitives.

/// Threads in a block.
pub const THREADS: u32 = 256;
/// The items of each in a strided copy.
pub const ROWS: usize = 4;
/// The dimensions of one such copy.
pub const DIMENSIONS: usize = 6;
