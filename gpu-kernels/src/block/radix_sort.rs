//! Block radix sort, from the least significant digit up.
//!
//! A warp ranks a row of 32 consecutive places at a time. So between passes the tile is
//! *warp-striped*: each warp has the places that it has when blocked, and its lanes take turns.

use bytemuck::{Pod, Zeroable};

use super::cursors::{Cursors, DigitCursors};
use super::load_store::straddles_words;
use super::{RadixKey, RadixOrder};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::Shared;
use crate::intrinsics::thread::{block_threads, no_unroll, thread_rank};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::kernels::key::Key;
use crate::warp::RADIX_BITS;
use crate::{Block, SharedSlice, Sum, Warp, unrolled};

/// The shared memory that each warp needs to sort `N` keys a thread, with values of type `V` if any.
///
/// Declare an array of them with [`shared!`](crate::shared), one for each warp of the largest block,
/// or take them from [`Block::dynamic_shared`]. Each is as large as a warp's keys, its values or
/// 1 KB, whichever is largest.
#[repr(C, align(16))]
#[derive(Clone, Copy)]
pub union RadixScratch<K: RadixKey, const N: usize, V: Pod = ()> {
    // Only the size counts: the block uses all its scratch for each of these in turn.
    cursors: Cursors,
    keys: [[K; N]; Warp::LANES],
    values: [[V; N]; Warp::LANES],
}

// SAFETY: every field is `Pod`.
unsafe impl<K: RadixKey, const N: usize, V: Pod> Zeroable for RadixScratch<K, N, V> {}
// SAFETY: every field is `Pod`, the largest fills the union, and none is ever written alone.
unsafe impl<K: RadixKey, const N: usize, V: Pod> Pod for RadixScratch<K, N, V> {}

impl Block {
    /// Sorts a blocked [tile](Self#tiles) of keys. It is stable, and keys keep their bits. Pad a
    /// partial tile with [`RadixOrder::last`].
    ///
    /// The whole block calls this, with the same `order` and `scratch`. That must be free on entry,
    /// and is free again on return.
    ///
    /// It takes many registers where it may, so give its [`kernel`](crate::kernel) a `min_blocks`.
    ///
    /// # Panics
    /// If `scratch` has fewer items than the block has warps.
    #[inline(always)]
    #[must_use]
    pub fn radix_sort<K: RadixKey, const N: usize>(
        self,
        keys: [K; N],
        order: RadixOrder<K>,
        scratch: SharedSlice<RadixScratch<K, N>>,
    ) -> [K; N] {
        self.radix_sort_pairs(keys, [(); N], order, scratch).0
    }

    /// [`Self::radix_sort`], in which each value goes with its key.
    #[inline(always)]
    #[must_use]
    pub fn radix_sort_pairs<K: RadixKey, V: Pod, const N: usize>(
        self,
        keys: [K; N],
        values: [V; N],
        order: RadixOrder<K>,
        scratch: SharedSlice<RadixScratch<K, N, V>>,
    ) -> ([K; N], [V; N]) {
        const { assert!(N > 0, "a thread holds at least one item") };
        assert!(scratch.len() * Warp::LANES >= self.threads());
        let bits = order.bits();
        if bits.is_empty() {
            return (keys, values);
        }
        let sort = Sort::<N> { block: self, scratch: scratch.raw_parts().0.cast() };
        let keys = unrolled::map(keys, |key| order.encode(key));
        // SAFETY: the whole block is here, and each warp has scratch for cursors, keys or values.
        unsafe {
            let (mut keys, mut values) = (sort.stripe(keys), sort.stripe(values));
            let mut shift = bits.start;
            while shift < bits.end {
                no_unroll();
                let ranks = sort.rank(keys, shift, RADIX_BITS.min(bits.end - shift));
                // The step is opaque so that the loop stays rolled.
                shift += opaque(RADIX_BITS);
                let to_blocked = shift >= bits.end;
                keys = sort.scatter(keys, ranks, to_blocked);
                values = sort.scatter(values, ranks, to_blocked);
            }
            (unrolled::map(keys, |key| order.decode(key)), values)
        }
    }
}

/// The steps of a sort. `scratch` is aligned for vectors, and has room for each warp's cursors.
#[derive(Clone, Copy)]
struct Sort<const N: usize> {
    block: Block,
    scratch: Shared<u8>,
}

impl<const N: usize> Sort<N> {
    /// Turns a blocked tile into a warp-striped one.
    ///
    /// # Safety
    /// The whole block calls this. The scratch fits the tile and is free, as it is again on return.
    #[inline(always)]
    unsafe fn stripe<T: Pod>(self, items: [T; N]) -> [T; N] {
        if size_of::<T>() == 0 {
            return items;
        }
        self.write_blocked(items);
        self.block.warp().sync();
        let items = self.read_warp_striped();
        self.block.sync();
        items
    }

    /// The place of each key of a warp-striped tile, after a stable sort by the digit of `width`
    /// bits at `shift`.
    ///
    /// # Safety
    /// The whole block calls this. The scratch is free, as it is again on return. `width` is at most
    /// [`RADIX_BITS`].
    #[inline(always)]
    unsafe fn rank<K: Key>(self, keys: [K; N], shift: u32, width: u32) -> [u32; N] {
        let radix = 1 << width;
        let digit = |key: K, shift: u32| (key.word() >> shift).widen() as u32 & (radix - 1);
        let cursors = DigitCursors::new(self.block, self.scratch.cast());
        cursors.clear();
        for row in 0..N {
            cursors.count(digit(keys[row], shift));
        }
        self.block.sync();
        self.scan_counts(cursors, radix);
        self.block.sync();
        // The shift is opaque so that digits are computed again, and not kept in registers.
        let (ranking, shift) = (cursors.ranking(), opaque(shift));
        let ranks = unrolled::array(|row| ranking.next_rank_of_any_digit(digit(keys[row], shift)));
        self.block.sync();
        ranks
    }

    /// Turns the counts of the digits below `radix` into their first ranks. A block with fewer
    /// threads than digits takes several rounds.
    ///
    /// # Safety
    /// The whole block calls this between two barriers, and the `cursors` have `radix` digits.
    #[inline(always)]
    unsafe fn scan_counts(self, cursors: DigitCursors, radix: u32) {
        let (mut first, mut earlier) = (0, 0);
        while first < radix {
            no_unroll();
            let digit = first + thread_rank();
            let total = if digit < radix { cursors.total(digit) } else { 0 };
            let scanned = self.block.scan::<Sum<u32>>(total);
            if digit < radix {
                cursors.start_at(digit, earlier + scanned.prefix);
            }
            earlier += scanned.total;
            first += opaque(block_threads());
        }
    }

    /// Moves each item to its place, and gives the tile blocked or else warp-striped.
    ///
    /// # Safety
    /// As for `stripe`, and the block's `places` are those of the tile, once each.
    #[inline(always)]
    unsafe fn scatter<T: Pod>(self, items: [T; N], places: [u32; N], to_blocked: bool) -> [T; N] {
        if size_of::<T>() == 0 {
            return items;
        }
        for row in 0..N {
            self.scratch.cast::<T>().at(places[row]).write_vector(items[row]);
        }
        self.block.sync();
        let items = if to_blocked { self.read_blocked() } else { self.read_warp_striped() };
        self.block.sync();
        items
    }

    /// # Safety
    /// The scratch fits the tile, and no other thread is using this one's places.
    #[inline(always)]
    unsafe fn write_blocked<T: Pod>(self, items: [T; N]) {
        let run = self.scratch.cast::<[T; N]>().at(thread_rank());
        if !straddles_words::<T>() {
            return run.write_vector(items);
        }
        for index in 0..N {
            run.item(index as u32).write_vector(items[index]);
        }
    }

    /// # Safety
    /// The scratch holds the tile, and no thread is writing this one's places.
    #[inline(always)]
    unsafe fn read_blocked<T: Pod>(self) -> [T; N] {
        let run = self.scratch.cast::<[T; N]>().at(thread_rank());
        if !straddles_words::<T>() {
            return run.read_vector();
        }
        unrolled::array(|index| run.item(index as u32).read_vector())
    }

    /// # Safety
    /// As for `read_blocked`.
    #[inline(always)]
    unsafe fn read_warp_striped<T: Pod>(self) -> [T; N] {
        let first = self.scratch.cast::<T>().at(warp_id() * WARP_SIZE * N as u32 + lane_id());
        unrolled::array(|row| first.at(row as u32 * WARP_SIZE).read_vector())
    }
}
