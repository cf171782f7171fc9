//! Warp reduction.

use crate::Monoid;
use crate::intrinsics::warp::{FULL_MASK, WARP_SIZE, lane_id, warp_shuffle_xor};

/// Combines one item from each lane, in lane order. Every lane gets the result.
///
/// # Safety
/// The whole warp calls this.
#[inline(always)]
pub unsafe fn reduce<M: Monoid>(mut item: M::Item) -> M::Item {
    for step in 0..WARP_SIZE.ilog2() {
        let other = warp_shuffle_xor(FULL_MASK, item, 1 << step);
        let is_earlier = M::COMMUTATIVE || lane_id() & (1 << step) == 0;
        let (earlier, later) = if is_earlier { (item, other) } else { (other, item) };
        item = M::combine(earlier, later);
    }
    item
}
