//! A block, and its collectives.

mod adjacent;
pub mod cursors;
mod histogram;
mod load_store;
mod radix_order;
mod radix_sort;
mod reduce;
pub mod runs;
mod scan;

use core::cmp::Ordering;
use core::hint::assert_unchecked;
use core::iter;
use core::ops::Range;

use bytemuck::Pod;
pub use load_store::TileSource;
pub use radix_order::{RadixKey, RadixOrder};
pub use radix_sort::RadixScratch;

use crate::intrinsics::memory::{
    Global, LINE_BYTES, Shared, VECTOR_BYTES, dynamic_shared_bytes, dynamic_shared_mem,
};
use crate::intrinsics::thread::{self, block_threads, launch_bounds, thread_rank};
use crate::intrinsics::warp::WARP_SIZE;
use crate::{SharedSlice, Warp, network};

/// The warps of the largest block.
const MAX_WARPS: usize = 32;

/// This thread's block. A [`kernel`](crate::kernel) gets it by naming a parameter of this type, for
/// which the host passes nothing.
///
/// # The contract
///
/// A kernel is an `unsafe fn` because its author promises three things that the compiler cannot
/// check, and the checker can. In return, barriers, collectives and slices are safe to use.
///
/// 1. All threads of the block, or all lanes of the [`Warp`], come to each of its barriers and
///    collectives together.
/// 2. Two threads do not access the same item, one of them writing, unless both accesses are
///    atomic or something orders them: a barrier, a lock, or a release and an acquire.
/// 3. No item is used before it is written.
///
/// # Collectives
///
/// The whole block calls a collective, and must be a whole number of warps or else it panics. Each
/// has its own few items of shared memory, which are free again when it returns.
///
/// # Tiles
///
/// A *tile* is `N` items in the registers of each thread, as a `[T; N]`. Each item has a *place* in
/// it, which depends on the arrangement. Collectives take and give blocked tiles.
///
/// | Arrangement | The place of `items[i]` |
/// |---|---|
/// | Blocked | `thread() * N + i` |
/// | Striped | `i * threads() + thread()` |
///
/// ```
/// use warpwise_kernels::{Block, GlobalSlice, RadixOrder, RadixScratch, kernel, shared};
///
/// /// Sorts each tile of 1,024 keys, and marks the first of each run of equal keys.
/// #[kernel(max_threads = 256, min_blocks = 4)]
/// unsafe fn sort_tiles(block: Block, keys: GlobalSlice<i32>, heads: GlobalSlice<u8>) {
///     shared!(block, scratch: [RadixScratch<i32, 4>; 256 / 32]);
///     let (start, order) = (block.index() * block.threads() * 4, RadixOrder::ASCENDING);
///     let tile = block.load_blocked(keys, start, order.last());
///     let tile = block.radix_sort(tile, order, scratch);
///     let is_head = block.adjacent_difference(tile, None, |before, key| before != Some(key));
///     block.store_blocked(keys, start, tile);
///     block.store_blocked(heads, start, is_head.map(u8::from));
/// }
/// ```
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Block(());

impl Block {
    /// The block of a kernel with at most `THREADS`, of which `BLOCKS` fit a multiprocessor.
    ///
    /// # Safety
    /// The kernel keeps the contract. Its blocks and its grid have one axis, and the blocks are
    /// whole warps.
    #[inline(always)]
    pub(crate) unsafe fn of_at_most<const THREADS: u32, const BLOCKS: u32>() -> Self {
        launch_bounds::<THREADS, BLOCKS>();
        for index in [thread::thread_idx_y(), thread::thread_idx_z()] {
            assert_unchecked(index == 0);
        }
        for extent in [thread::block_dim_y(), thread::block_dim_z()] {
            assert_unchecked(extent == 1);
        }
        assert_unchecked(block_threads().is_multiple_of(WARP_SIZE));
        Self(())
    }

    /// # Safety
    /// As for `of_at_most`, and a block has exactly `THREADS`.
    #[inline(always)]
    pub(crate) unsafe fn of<const THREADS: u32, const BLOCKS: u32>() -> Self {
        assert_unchecked(thread::block_dim_x() == THREADS);
        Self::of_at_most::<THREADS, BLOCKS>()
    }

    /// This thread's index in the block, with x counting fastest.
    #[inline(always)]
    pub fn thread(self) -> usize {
        thread_rank() as usize
    }

    /// The number of threads in the block.
    #[inline(always)]
    pub fn threads(self) -> usize {
        block_threads() as usize
    }

    /// The block's index in the grid, with x counting fastest.
    #[inline(always)]
    pub fn index(self) -> usize {
        let row = thread::block_idx_y() + thread::grid_dim_y() * thread::block_idx_z();
        thread::block_idx_x() as usize + thread::grid_dim_x() as usize * row as usize
    }

    /// The number of blocks in the grid.
    #[inline(always)]
    pub fn count(self) -> usize {
        thread::grid_dim_x() as usize * (thread::grid_dim_y() * thread::grid_dim_z()) as usize
    }

    /// This thread's share of the indices below `len`, when the block's threads take turns.
    ///
    /// Shares differ in length, so a loop over one must hold no barrier and no collective.
    #[inline(always)]
    pub fn share(self, len: usize) -> impl Iterator<Item = usize> {
        iter::successors(Some(self.thread()), move |index| Some(index + self.threads()))
            .take_while(move |&index| index < len)
    }

    /// This thread's warp.
    ///
    /// # Panics
    /// If the block is not a whole number of warps.
    #[inline(always)]
    pub fn warp(self) -> Warp {
        assert!(block_threads().is_multiple_of(WARP_SIZE));
        // SAFETY: that was just checked, and the contract holds.
        unsafe { Warp::current() }
    }

    /// Waits for the whole block, and orders its earlier memory accesses before its later ones.
    #[inline(always)]
    pub fn sync(self) {
        // SAFETY: the contract has the whole block call this.
        unsafe { thread::sync_threads() }
    }

    /// The shared memory that the launch asked for. Every call gives the same bytes.
    #[inline(always)]
    pub fn dynamic_shared<T: Pod>(self) -> SharedSlice<T> {
        const { assert!(align_of::<T>() <= VECTOR_BYTES && size_of::<T>() > 0) };
        let len = dynamic_shared_bytes() as usize / size_of::<T>();
        // SAFETY: that many fit, and the memory is aligned for a vector.
        unsafe { SharedSlice::from_raw_parts(self, dynamic_shared_mem(), len) }
    }

    /// Sorts shared items of any number, with an odd-even network. Equal items come in any order.
    ///
    /// All threads pass the same slice. It begins and ends with a barrier, and needs no scratch.
    #[inline(always)]
    pub fn sort_slice_by<T: Pod>(
        self,
        items: SharedSlice<T>,
        compare: impl Fn(&T, &T) -> Ordering,
    ) {
        // SAFETY: a slice is in bounds.
        unsafe { self.sort_shared_by(items.raw_parts(), compare) }
    }

    /// [`Self::sort_slice_by`], of a start and a length.
    ///
    /// # Safety
    /// The items are in bounds.
    #[inline(always)]
    pub(crate) unsafe fn sort_shared_by<T: Pod>(
        self,
        items: (Shared<T>, u32),
        compare: impl Fn(&T, &T) -> Ordering,
    ) {
        network::sort(items, (thread_rank(), block_threads()), || self.sync(), compare);
    }

    #[inline(always)]
    pub(crate) fn warps(self) -> u32 {
        block_threads() / WARP_SIZE
    }

    /// This warp's part of `range`. Parts are whole rows of 32, and follow the order of the warps.
    #[inline(always)]
    fn stretch(self, range: Range<usize>) -> Range<usize> {
        let len = range.len().div_ceil(self.threads()) * Warp::LANES;
        let start = range.end.min(range.start + self.warp().index() * len);
        start..range.end.min(start + len)
    }

    /// Gives every thread what thread 0 gets from `produce`.
    ///
    /// # Safety
    /// The whole block calls this with one `scratch`, which is free again after the next barrier.
    #[inline(always)]
    pub(crate) unsafe fn broadcast<T: Pod>(
        self,
        scratch: Shared<T>,
        produce: impl FnOnce() -> T,
    ) -> T {
        if thread_rank() == 0 {
            scratch.write(produce());
        }
        self.sync();
        scratch.read()
    }

    /// Starts moving `items[start..][..count]` into L2, as far as it lies below `len`.
    ///
    /// # Safety
    /// `len` items at `items` are in bounds.
    #[inline(always)]
    pub(crate) unsafe fn prefetch<T>(self, items: Global<T>, len: u64, start: u64, count: u32) {
        let bytes = len.saturating_sub(start).min(count.into()) as u32 * size_of::<T>() as u32;
        let mut offset = thread_rank() * LINE_BYTES;
        while offset < bytes {
            items.at(start).cast::<u8>().at(offset.into()).prefetch();
            offset += block_threads() * LINE_BYTES;
        }
    }
}
