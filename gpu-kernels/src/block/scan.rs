//! Block scan.

use super::MAX_WARPS;
use crate::intrinsics::bits::opaque;
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::{Block, Monoid, Scanned, SharedSlice, static_shared};

impl Block {
    /// Scans one item from each thread, in thread order.
    #[inline(always)]
    pub fn scan<M: Monoid>(self, item: M::Item) -> Scanned<M::Item> {
        let in_warp = self.warp().scan::<M>(item);
        let warps = self.scan_warps::<M>(in_warp.total);
        Scanned { prefix: M::combine(warps.prefix, in_warp.prefix), ..warps }
    }

    /// Replaces each of any number of shared items with those before it, combined. Every thread
    /// gets the total.
    ///
    /// All threads pass the same slice. It begins and ends with a barrier.
    #[inline(always)]
    pub fn exclusive_scan_slice<M: Monoid>(self, items: SharedSlice<M::Item>) -> M::Item {
        self.scan_slice::<M>(items, |prefix, _| prefix)
    }

    /// [`Self::exclusive_scan_slice`], but each result includes its own item.
    #[inline(always)]
    pub fn inclusive_scan_slice<M: Monoid>(self, items: SharedSlice<M::Item>) -> M::Item {
        self.scan_slice::<M>(items, M::combine)
    }

    /// Each warp reduces a stretch, learns what comes before it, and then scans it.
    #[inline(always)]
    fn scan_slice<M: Monoid>(
        self,
        items: SharedSlice<M::Item>,
        result: impl Fn(M::Item, M::Item) -> M::Item,
    ) -> M::Item {
        let (warp, stretch) = (self.warp(), self.stretch(0..items.len()));
        self.sync();
        let warp_total = warp.reduce_range::<M>(stretch.clone(), |index| items.read(index));
        let Scanned { mut prefix, total } = self.scan_warps::<M>(warp_total);
        let mut row = stretch.start;
        while row < stretch.end {
            let index = row + warp.lane();
            let item = items.get(index).unwrap_or(M::IDENTITY);
            let in_row = warp.scan::<M>(item);
            if index < items.len() {
                items.write(index, result(M::combine(prefix, in_row.prefix), item));
            }
            prefix = M::combine(prefix, in_row.total);
            // The step is opaque so that the loop stays rolled.
            row += opaque(WARP_SIZE) as usize;
        }
        self.sync();
        total
    }

    /// Scans one item from each warp, whose lanes all pass the same.
    #[inline(always)]
    pub(crate) fn scan_warps<M: Monoid>(self, item: M::Item) -> Scanned<M::Item> {
        let prefixes = static_shared!(prefixes: [M::Item; MAX_WARPS + 1]);
        let total = prefixes.item(MAX_WARPS as u32);
        // SAFETY: each variable is written between one pair of barriers and read between the next.
        unsafe {
            if let Some(item) = self.gather::<M>(item) {
                let scanned = self.warp().scan::<M>(item);
                prefixes.item(lane_id()).write(scanned.prefix);
                if lane_id() == 0 {
                    total.write(scanned.total);
                }
            }
            self.sync();
            Scanned { prefix: prefixes.item(warp_id()).read(), total: total.read() }
        }
    }
}
