//! Where a kernel's tiles come from.

use core::ops::Range;

use bytemuck::Pod;

use crate::Block;
use crate::intrinsics::memory::Global;
use crate::warp::tile::{self, Tile};

/// A sequence of items: a buffer of them, or what a map makes of some buffers.
pub trait Source: Copy {
    /// What it yields.
    type Item: Copy;
    /// What a tile holds of an item, until that is needed.
    type Loaded: Copy;
    /// The memory that is read for each item.
    const ITEM_BYTES: usize;

    /// The sequence from `count` items further on.
    fn skip(self, count: u64) -> Self;

    /// Starts moving `count` items from `start` into L2, as far as they lie below `len`.
    ///
    /// # Safety
    /// `len` items are in bounds.
    unsafe fn prefetch_items(self, block: Block, len: u64, start: u64, count: u32);

    /// Loads a warp's tile from the front of `range`. Items past its end are not read, and stand for `padding`.
    ///
    /// # Safety
    /// The range is not backward. Its items, or a tile's worth if that is less, may be read.
    unsafe fn load_tile<const ROWS: usize, const RUN: usize>(
        self,
        range: Range<u64>,
        padding: Self::Item,
    ) -> Tile<Self::Loaded, ROWS, RUN>;

    /// The item that was loaded with this `padding`.
    fn item(self, loaded: Self::Loaded, padding: Self::Item) -> Self::Item;
}

impl<T: Pod> Source for Global<T> {
    type Item = T;
    type Loaded = T;
    const ITEM_BYTES: usize = size_of::<T>();

    #[inline(always)]
    fn skip(self, count: u64) -> Self {
        self.at(count)
    }

    #[inline(always)]
    unsafe fn prefetch_items(self, block: Block, len: u64, start: u64, count: u32) {
        block.prefetch(self, len, start, count);
    }

    #[inline(always)]
    unsafe fn load_tile<const ROWS: usize, const RUN: usize>(
        self,
        range: Range<u64>,
        padding: T,
    ) -> Tile<T, ROWS, RUN> {
        tile::load(self.at(range.start), range.end - range.start, padding)
    }

    #[inline(always)]
    fn item(self, loaded: T, _: T) -> T {
        loaded
    }
}
