//! Warp scan.

use super::tile::Tile;
use crate::Monoid;
use crate::intrinsics::bits::{map_words, opaque};
use crate::intrinsics::warp::{FULL_MASK, WARP_SIZE, lane_id, warp_shuffle_idx, warp_shuffle_up};

/// What a scan gives each of its threads.
pub struct Scanned<T> {
    /// The items of all earlier threads, combined.
    pub prefix: T,
    /// The items of all threads, combined.
    pub total: T,
}

/// Scans one item from each lane, in lane order.
///
/// # Safety
/// The whole warp calls this.
#[inline(always)]
pub unsafe fn scan<M: Monoid>(item: M::Item) -> Scanned<M::Item> {
    let mut inclusive = item;
    for step in 0..WARP_SIZE.ilog2() {
        let earlier = warp_shuffle_up(FULL_MASK, inclusive, 1 << step);
        if lane_id() >= 1 << step {
            inclusive = M::combine(earlier, inclusive);
        }
    }
    let previous = warp_shuffle_up(FULL_MASK, inclusive, 1);
    Scanned {
        prefix: if lane_id() == 0 { M::IDENTITY } else { previous },
        total: warp_shuffle_idx(FULL_MASK, inclusive, WARP_SIZE - 1),
    }
}

/// Replaces a tile with its inclusive scan, and returns its total.
///
/// # Safety
/// The whole warp calls this.
#[inline(always)]
pub unsafe fn scan_tile<M: Monoid, const ROWS: usize, const RUN: usize>(
    tile: &mut Tile<M::Item, ROWS, RUN>,
) -> M::Item {
    let mut total = M::IDENTITY;
    for row in 0..ROWS {
        let run = &mut tile[row];
        for item in 1..RUN {
            run[item] = M::combine(run[item - 1], run[item]);
        }
        let in_row = scan::<M>(run[RUN - 1]);
        let prefix = M::combine(total, in_row.prefix);
        for item in 0..RUN {
            // Left to itself, LLVM postpones this and keeps both operands in registers.
            run[item] = map_words(M::combine(prefix, run[item]), opaque);
        }
        total = M::combine(total, in_row.total);
    }
    total
}
