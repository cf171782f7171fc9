//! The shapes of the kernels that move items.

/// Threads in a block.
pub const THREADS: u32 = 256;
/// Pieces that a thread of a gather or a scatter moves.
pub const ROWS: usize = 4;
/// The bits that count the items of a tile of a transposition.
pub const TILE_BITS: u32 = 12;
/// Items that a thread of a transposition loads at once.
pub const TRANSPOSE_BATCH: usize = 8;
