//! Warp sort.

use core::cmp::Ordering;

use bytemuck::Pod;

use crate::intrinsics::warp::{WARP_SIZE, lane_id};
use crate::{SharedSlice, Warp, network};

impl Warp {
    /// Sorts one item from each lane, in registers. Lane 0 gets the least, and equal items come in
    /// any order.
    #[inline(always)]
    pub fn sort_by<T: Pod>(self, mut item: T, compare: impl Fn(&T, &T) -> Ordering) -> T {
        // A bitonic network whose merges start by mirroring, so that every comparison ascends.
        for merge in 0..WARP_SIZE.ilog2() {
            for step in 0..merge + 1 {
                let distance = 1 << (merge - step);
                let other =
                    self.shuffle_xor(item, if step == 0 { 2 * distance - 1 } else { distance });
                // Both lanes ask the same question, so neither item is lost.
                let (low, high) =
                    if lane_id() & distance == 0 { (item, other) } else { (other, item) };
                if compare(&low, &high).is_gt() {
                    item = other;
                }
            }
        }
        item
    }

    /// Sorts shared items of any number, with an odd-even network. Equal items come in any order.
    ///
    /// All lanes pass the same slice. It begins and ends with a warp barrier.
    #[inline(always)]
    pub fn sort_slice_by<T: Pod>(
        self,
        items: SharedSlice<T>,
        compare: impl Fn(&T, &T) -> Ordering,
    ) {
        // SAFETY: a slice is in bounds.
        unsafe { network::sort(items.raw_parts(), (lane_id(), WARP_SIZE), || self.sync(), compare) }
    }
}
