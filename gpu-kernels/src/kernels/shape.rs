//! How a tile is dealt out to threads.

use crate::intrinsics::memory::VECTOR_BYTES;
use crate::warp::tile::Mask;

/// The most items of a thread: a mask has a bit for each.
const MAX_ITEMS: usize = Mask::BITS as usize;

/// The widest item of a shipped kernel. Threads that hold wider ones get more registers.
pub const WIDEST_NARROW_BYTES: usize = size_of::<u64>();

/// The room that an item takes in registers.
pub const fn register_bytes(item_bytes: usize) -> usize {
    if item_bytes < size_of::<u32>() { size_of::<u32>() } else { item_bytes }
}

/// The items that one thread holds: `rows` runs of `run` consecutive items.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Runs in a thread.
    pub rows: usize,
    /// Items in a run.
    pub run: usize,
}

impl Shape {
    /// Runs of as many items as one vector access moves, up to `thread_bytes` in all. Narrow items
    /// take a register each, and so are no more than words would be.
    pub const fn vectors(thread_bytes: usize, item_bytes: usize) -> Self {
        let word_bytes = register_bytes(item_bytes);
        let run = if word_bytes < VECTOR_BYTES { VECTOR_BYTES / word_bytes } else { 1 };
        let rows = thread_bytes / (run * item_bytes);
        let rows = if rows == 0 { 1 } else { rows };
        Self { rows: if rows * run > MAX_ITEMS { MAX_ITEMS / run } else { rows }, run }
    }

    /// The items in the tile of a block of `threads`.
    pub const fn tile_len(self, threads: u32) -> usize {
        self.rows * self.run * threads as usize
    }
}

/// A kernel's blocks, and their tile.
#[derive(Clone, Copy)]
pub struct Policy {
    /// Threads in a block.
    pub threads: u32,
    /// Blocks that must fit a multiprocessor, which rations the registers.
    pub blocks: u32,
    /// The items of a thread.
    pub shape: Shape,
}

impl Policy {
    /// The items of a block.
    pub const fn tile_len(self) -> usize {
        self.shape.tile_len(self.threads)
    }

    /// No more items for a thread, in runs that are a vector of items of this size.
    pub const fn with_runs_for(self, item_bytes: usize) -> Self {
        self.with_run(Shape::vectors(VECTOR_BYTES, item_bytes).run)
    }

    /// No more items for a thread, in runs of up to `run`.
    pub const fn with_run(self, run: usize) -> Self {
        let items = self.shape.rows * self.shape.run;
        let run = if run < items { run } else { items };
        Self { shape: Shape { rows: items / run, run }, ..self }
    }
}
