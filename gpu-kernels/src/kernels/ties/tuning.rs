//! The shapes of the launches that mend ties.

/// The most warps of a block.
pub const MAX_WARPS: usize = 32;
/// Those of a block whose lines are short.
pub const FEW_WARPS: usize = 4;
/// The least span of a warp, where there are so many items.
pub const MIN_SPAN: usize = 4096;
/// Up to this length a line has one block, which saves a launch.
pub const BLOCK_LINE_LEN: usize = 1 << 18;
/// The most spans of longer lines. Each reads the records of those before it in its line.
pub const MAX_SPANS: usize = 8192;
/// The items that a lane loads at once.
pub const ROWS: usize = 4;
/// The parts into which each step of a search divides a long line.
pub const WAYS: usize = 8;
