//! A warp's scan that starts afresh at each head of a segment.

use super::tile::{self, Mask, Tile};
use crate::intrinsics::bits::{map_words, opaque};
use crate::intrinsics::warp::{WARP_SIZE, lane_id};
use crate::{Monoid, Warp};

impl Warp {
    /// Replaces a tile with its segmented inclusive scan. Returns its last result, and the items
    /// before its first head, which still lack what came before the tile.
    #[inline(always)]
    pub(crate) fn scan_segments<M: Monoid, const ROWS: usize, const RUN: usize>(
        self,
        tile: &mut Tile<M::Item, ROWS, RUN>,
        heads: Mask,
    ) -> (M::Item, Mask) {
        let (mut carry, mut open, mut has_head) = (M::IDENTITY, 0, false);
        for row in 0..ROWS {
            let (run, own_heads) = (&mut tile[row], tile::run_of::<RUN>(opaque(heads), row));
            for item in 1..RUN {
                run[item] = combine_if::<M>(own_heads >> item & 1 == 0, run[item - 1], run[item]);
            }

            // The lanes with a head, from this one in the top bit down to the first.
            let all_lanes = self.ballot(own_heads != 0);
            let lanes = all_lanes << (WARP_SIZE - 1 - lane_id());
            let reach = lanes.leading_zeros().min(lane_id());
            let mut inclusive = run[RUN - 1];
            for step in 0..WARP_SIZE.ilog2() {
                let earlier = self.shuffle_up(inclusive, 1 << step);
                inclusive = combine_if::<M>(reach >= 1 << step, earlier, inclusive);
            }
            inclusive = combine_if::<M>(lanes == 0, carry, inclusive);

            let previous = self.shuffle_up(inclusive, 1);
            let prefix = if lane_id() == 0 { carry } else { previous };
            let leading = tile::run_of::<RUN>(!own_heads & own_heads.wrapping_sub(1), 0);
            for item in 0..RUN {
                run[item] = combine_if::<M>(leading >> item & 1 != 0, prefix, run[item]);
            }
            if !has_head && lanes << 1 == 0 {
                open |= leading << (row * RUN);
            }
            open = opaque(open);
            has_head |= all_lanes != 0;
            carry = self.shuffle(inclusive, Self::LANES - 1);
        }
        (carry, open)
    }
}

/// `later`, with `earlier` combined in front of it if they are `in_one_segment`.
#[inline(always)]
pub fn combine_if<M: Monoid>(in_one_segment: bool, earlier: M::Item, later: M::Item) -> M::Item {
    // As a branch it becomes one predicated instruction. As a choice of operands it would be
    // postponed, with both kept in registers.
    if in_one_segment { map_words(M::combine(earlier, later), opaque) } else { later }
}
