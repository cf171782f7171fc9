//! How a tile is dealt out to threads.

use crate::intrinsics::memory::VECTOR_BYTES;

/// The items that one thread holds: `rows` runs of `run` consecutive items.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Runs in a thread.
    pub rows: usize,
    /// Items in a run.
    pub run: usize,
}

impl Shape {
    /// Runs of as many items as one vector access moves, up to `thread_bytes` in all.
    pub const fn vectors(thread_bytes: usize, item_bytes: usize) -> Self {
        let run = if item_bytes < VECTOR_BYTES { VECTOR_BYTES / item_bytes } else { 1 };
        Self { rows: thread_bytes / (run * item_bytes), run }
    }

    /// The items in the tile of a block of `threads`.
    pub const fn tile_len(self, threads: u32) -> usize {
        self.rows * self.run * threads as usize
    }
}
