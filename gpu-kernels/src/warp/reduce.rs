//! Warp reduction.

use core::ops::Range;

use crate::intrinsics::bits::opaque;
use crate::intrinsics::warp::{WARP_SIZE, lane_id};
use crate::{Monoid, Warp};

impl Warp {
    /// Combines one item from each lane, in lane order. Every lane gets the result.
    #[inline(always)]
    pub fn reduce<M: Monoid>(self, mut item: M::Item) -> M::Item {
        for step in 0..WARP_SIZE.ilog2() {
            let other = self.shuffle_xor(item, 1 << step);
            let is_earlier = M::COMMUTATIVE || lane_id() & (1 << step) == 0;
            let (earlier, later) = if is_earlier { (item, other) } else { (other, item) };
            item = M::combine(earlier, later);
        }
        item
    }

    /// Combines `item(index)` over a range of any length, in order. Every lane gets the result.
    ///
    /// All lanes pass the same range. `item` is called once for each index, by some lane.
    #[inline(always)]
    pub fn reduce_range<M: Monoid>(
        self,
        range: Range<usize>,
        mut item: impl FnMut(usize) -> M::Item,
    ) -> M::Item {
        let (mut total, mut row) = (M::IDENTITY, range.start);
        while row < range.end {
            let index = row + self.lane();
            let own = if index < range.end { item(index) } else { M::IDENTITY };
            total = M::combine(total, if M::COMMUTATIVE { own } else { self.reduce::<M>(own) });
            // The step is opaque so that the loop stays rolled.
            row += opaque(WARP_SIZE) as usize;
        }
        if M::COMMUTATIVE { self.reduce::<M>(total) } else { total }
    }
}
