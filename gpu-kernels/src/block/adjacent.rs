//! Each item of a tile beside its predecessor.

use bytemuck::Pod;

use super::MAX_WARPS;
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::{Block, static_shared, unrolled};

impl Block {
    /// Gives `difference(predecessor, item)` for each item of a blocked [tile](Self#tiles).
    ///
    /// The predecessor of the tile's first item is the `before` that thread 0 passes. Every other item
    /// has one, so `|before, item| before != Some(item)` flags the heads of runs.
    ///
    /// The whole block calls this. Its scratch is its own, and free on return.
    #[inline(always)]
    pub fn adjacent_difference<T: Pod, U: Copy, const N: usize>(
        self,
        items: [T; N],
        mut before: Option<T>,
        difference: impl Fn(Option<T>, T) -> U,
    ) -> [U; N] {
        const { assert!(N > 0, "a thread holds at least one item") };
        let previous = self.shift_up(items[N - 1]);
        if self.thread() > 0 {
            before = Some(previous);
        }
        unrolled::array(|index| {
            difference(if index == 0 { before } else { Some(items[index - 1]) }, items[index])
        })
    }

    /// The `item` of the thread before this one. Thread 0 gets its own.
    #[inline(always)]
    fn shift_up<T: Pod>(self, item: T) -> T {
        let last_items = static_shared!(last_items: [T; MAX_WARPS]);
        let mut previous = self.warp().shuffle_up(item, 1);
        // SAFETY: each warp writes its own item before the barriers, and one is read between them.
        unsafe {
            if lane_id() == WARP_SIZE - 1 {
                last_items.item(warp_id()).write(item);
            }
            self.sync();
            if lane_id() == 0 && warp_id() > 0 {
                previous = last_items.item(warp_id() - 1).read();
            }
            self.sync();
        }
        previous
    }
}
