//! The shape of the launches that list segments.

/// Threads in a block.
pub const THREADS: u32 = 256;
/// Segments of each.
pub const ROWS: usize = 8;
