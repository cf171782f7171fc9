//! A few short segments need no sharing out: each is one warp's, and no block waits for another.

use super::Segments;
use super::tuning::{SEGMENTS_PER_WARP, SHORT_SEGMENT_TILES};
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, no_unroll, sync_threads_or};
use crate::intrinsics::warp::{lane_id, warp_id};
use crate::kernels::conversion::Conversion;
use crate::kernels::reduce::reduce_tiles;
use crate::warp::tile;
use crate::{Block, Monoid};

/// Writes every segment's result and returns true, if the offsets are good and allow it. Every block
/// reads them all, and so comes to the same answer.
///
/// # Safety
/// As for [`super::reduce::reduce_segments`], and the whole grid calls this.
#[inline(always)]
pub unsafe fn try_reduce<M: Monoid, C: Conversion<M::Item>, const ROWS: usize, const RUN: usize>(
    block: Block,
    segments: Segments,
    (input, output): (Global<C::Input>, Global<C::Output>),
    nothing: C::Output,
    conversion: C,
) -> bool {
    let (warp, warps) = (block.warp(), grid_dim_x() * block.warps());
    if segments.count > u64::from(SEGMENTS_PER_WARP * warps) {
        return false;
    }
    let warp_tile = u64::from(tile::len(ROWS, RUN));
    let is_unfit = |(start, end): (u64, u64)| {
        start > end || end > segments.len || end - start > SHORT_SEGMENT_TILES * warp_tile
    };
    // Each of the first lanes has a segment, whose offsets arrive during the check.
    let own = u64::from(lane_id() * warps + block_idx_x() * block.warps() + warp_id());
    let has_own = lane_id() < SEGMENTS_PER_WARP && own + 1 < segments.count;
    let (own_start, own_end) = if has_own { segments.pair(own + 1) } else { (0, 0) };
    let mut unfit = false;
    segments.for_each_pair(|_, pair| unfit |= is_unfit(pair));
    if sync_threads_or(unfit) {
        return false;
    }

    let mut result = nothing;
    for lane in 0..warp.ballot(has_own).count_ones() {
        no_unroll();
        let [start, end] = warp.shuffle([own_start, own_end], lane as usize);
        let own = reduce_tiles::<M, C, ROWS, RUN>(warp, input, start..end, warp_tile, conversion);
        let total = if M::COMMUTATIVE { warp.reduce::<M>(own) } else { own };
        if lane_id() == lane && start < end {
            result = conversion.output(total);
        }
    }
    if has_own {
        output.at(own).write(result);
    }
    true
}
