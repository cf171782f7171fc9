//! Collectives of one full warp. None assumes that lanes run in lockstep.

mod compact;
mod rank;
mod reduce;
mod scan;
mod segments;
mod sort;
pub mod tile;

use bytemuck::Pod;
pub use rank::{Cursors, RADIX, RADIX_BITS, Ranking};
pub use scan::Scanned;
pub use segments::combine_if;

use crate::intrinsics::warp::{
    FULL_MASK, WARP_SIZE, lane_id, sync_warp, warp_id, warp_shuffle_idx, warp_shuffle_up,
    warp_shuffle_xor, warp_vote_ballot,
};

/// This thread's warp, from [`Block::warp`](crate::Block::warp).
///
/// Apart from [`lane`](Self::lane) and [`index`](Self::index), all 32 lanes call each method
/// together. Only [`sync`](Self::sync) and the sort of a slice order memory, and none needs scratch.
#[derive(Clone, Copy)]
pub struct Warp(());

impl Warp {
    /// The lanes of a warp.
    pub const LANES: usize = WARP_SIZE as usize;

    /// # Safety
    /// The warp has all its lanes, and the [`Block`](crate::Block) contract holds.
    #[inline(always)]
    pub(crate) unsafe fn current() -> Self {
        Self(())
    }

    /// This thread's index in the warp.
    #[inline(always)]
    pub fn lane(self) -> usize {
        lane_id() as usize
    }

    /// The warp's index in its block.
    #[inline(always)]
    pub fn index(self) -> usize {
        warp_id() as usize
    }

    /// Waits for all lanes, and orders their earlier memory accesses before their later ones.
    #[inline(always)]
    pub fn sync(self) {
        // SAFETY: the kernel's contract has the whole warp call this.
        unsafe { sync_warp(FULL_MASK) }
    }

    /// The lanes whose `predicate` holds, one bit each.
    #[inline(always)]
    pub fn ballot(self, predicate: bool) -> u32 {
        // SAFETY: the kernel's contract has the whole warp call this.
        unsafe { warp_vote_ballot(FULL_MASK, predicate) }
    }

    /// The `value` of `lane`, modulo 32.
    #[inline(always)]
    pub fn shuffle<T: Pod>(self, value: T, lane: usize) -> T {
        // SAFETY: the kernel's contract has the whole warp call this.
        unsafe { warp_shuffle_idx(FULL_MASK, value, lane as u32) }
    }

    /// The `value` of the lane `distance` below this one, or this lane's own if there is none.
    #[inline(always)]
    pub(crate) fn shuffle_up<T: Pod>(self, value: T, distance: u32) -> T {
        // SAFETY: the kernel's contract has the whole warp call this.
        unsafe { warp_shuffle_up(FULL_MASK, value, distance) }
    }

    /// The `value` of the lane whose index differs from this one's in `bits`.
    #[inline(always)]
    pub(crate) fn shuffle_xor<T: Pod>(self, value: T, bits: u32) -> T {
        // SAFETY: the kernel's contract has the whole warp call this.
        unsafe { warp_shuffle_xor(FULL_MASK, value, bits) }
    }
}
