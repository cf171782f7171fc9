//! Warp scan.

use super::tile::Tile;
use crate::intrinsics::bits::{map_words, opaque};
use crate::intrinsics::warp::{WARP_SIZE, lane_id};
use crate::{Monoid, Warp};

/// What a scan gives each of its threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scanned<T> {
    /// The items of all earlier threads, combined.
    pub prefix: T,
    /// The items of all threads, combined.
    pub total: T,
}

impl Warp {
    /// Scans one item from each lane, in lane order.
    #[inline(always)]
    pub fn scan<M: Monoid>(self, item: M::Item) -> Scanned<M::Item> {
        let mut inclusive = item;
        for step in 0..WARP_SIZE.ilog2() {
            let earlier = self.shuffle_up(inclusive, 1 << step);
            if lane_id() >= 1 << step {
                inclusive = M::combine(earlier, inclusive);
            }
        }
        let previous = self.shuffle_up(inclusive, 1);
        Scanned {
            prefix: if lane_id() == 0 { M::IDENTITY } else { previous },
            total: self.shuffle(inclusive, Self::LANES - 1),
        }
    }

    /// Replaces a tile with its inclusive scan, and returns its total.
    #[inline(always)]
    pub(crate) fn scan_tile<M: Monoid, const ROWS: usize, const RUN: usize>(
        self,
        tile: &mut Tile<M::Item, ROWS, RUN>,
    ) -> M::Item {
        let mut total = M::IDENTITY;
        for row in 0..ROWS {
            let run = &mut tile[row];
            for item in 1..RUN {
                run[item] = M::combine(run[item - 1], run[item]);
            }
            let in_row = self.scan::<M>(run[RUN - 1]);
            let prefix = M::combine(total, in_row.prefix);
            for item in 0..RUN {
                // Left to itself, LLVM postpones this and keeps both operands in registers.
                run[item] = map_words(M::combine(prefix, run[item]), opaque);
            }
            total = M::combine(total, in_row.total);
        }
        total
    }
}
