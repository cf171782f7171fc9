//! Block reduction.

use core::ops::Range;

use super::MAX_WARPS;
use crate::intrinsics::warp::{lane_id, warp_id};
use crate::{Block, Monoid, static_shared};

impl Block {
    /// Combines one item from each thread, in thread order. Every thread gets the result.
    #[inline(always)]
    pub fn reduce<M: Monoid>(self, item: M::Item) -> M::Item {
        self.reduce_warps::<M>(self.warp().reduce::<M>(item))
    }

    /// Combines `item(index)` over a range of any length, in order. Every thread gets the result.
    ///
    /// All threads pass the same range. `item` is called once for each index, by some thread, and
    /// before any barrier.
    #[inline(always)]
    pub fn reduce_range<M: Monoid>(
        self,
        range: Range<usize>,
        item: impl FnMut(usize) -> M::Item,
    ) -> M::Item {
        self.reduce_warps::<M>(self.warp().reduce_range::<M>(self.stretch(range), item))
    }

    /// Combines one item from each warp, whose lanes all pass the same.
    #[inline(always)]
    pub(crate) fn reduce_warps<M: Monoid>(self, item: M::Item) -> M::Item {
        let result = static_shared!(result: M::Item);
        // SAFETY: each variable is written between one pair of barriers and read between the next.
        unsafe {
            if let Some(item) = self.gather::<M>(item) {
                let total = self.warp().reduce::<M>(item);
                if lane_id() == 0 {
                    result.write(total);
                }
            }
            self.sync();
            result.read()
        }
    }

    /// Hands the item of warp `i` to lane `i` of the first warp, behind a barrier.
    ///
    /// # Safety
    /// The whole block calls this, and passes another barrier before it does again.
    #[inline(always)]
    pub(super) unsafe fn gather<M: Monoid>(self, item: M::Item) -> Option<M::Item> {
        let warp_totals = static_shared!(warp_totals: [M::Item; MAX_WARPS]);
        if lane_id() == 0 {
            warp_totals.item(warp_id()).write(item);
        }
        self.sync();
        if warp_id() != 0 {
            return None;
        }
        Some(if lane_id() < self.warps() {
            warp_totals.item(lane_id()).read()
        } else {
            M::IDENTITY
        })
    }
}
