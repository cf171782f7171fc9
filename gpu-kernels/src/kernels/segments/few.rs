//! A few short segments need no sharing out: each gets a warp, and no block waits for another.

use super::Segments;
use super::tuning::{SHORT_SEGMENT_TILES, THREADS};
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, thread_idx_x};
use crate::intrinsics::warp::{lane_id, warp_id};
use crate::kernels::conversion::Conversion;
use crate::kernels::reduce::reduce_tiles;
use crate::warp::tile;
use crate::{Block, Monoid, Sum};

/// Writes every segment's result and returns true, if the offsets are good and allow it. Every block
/// reads them all, and so comes to the same answer.
///
/// # Safety
/// As for [`super::reduce::reduce_segments`], and the whole grid calls this.
#[inline(always)]
pub unsafe fn try_reduce<M: Monoid, C: Conversion<M::Item>, const ROWS: usize, const RUN: usize>(
    block: Block,
    segments: Segments,
    (input, output): (Global<C::Input>, Global<M::Item>),
    nothing: M::Item,
    conversion: C,
) -> bool {
    if segments.count > u64::from(grid_dim_x() * block.warps()) {
        return false;
    }
    let warp_tile = u64::from(tile::len(ROWS, RUN));
    let (mut unfit, mut index) = (0, thread_idx_x());
    while index < segments.count as u32 {
        let (start, end) = segments.pair(index.into());
        let is_fit = start <= end && end <= segments.len;
        unfit |= u32::from(!is_fit || end - start > SHORT_SEGMENT_TILES * warp_tile);
        index += THREADS;
    }
    if block.reduce::<Sum<u32>>(unfit) != 0 {
        return false;
    }

    let (warp, segment) = (block.warp(), u64::from(block_idx_x() * block.warps() + warp_id()));
    if segment + 1 < segments.count {
        let (start, end) = segments.pair(segment + 1);
        let own = reduce_tiles::<M, C, ROWS, RUN>(warp, input, start..end, warp_tile, conversion);
        let total = if M::COMMUTATIVE { warp.reduce::<M>(own) } else { own };
        if lane_id() == 0 {
            output.at(segment).write(if start == end { nothing } else { conversion.output(total) });
        }
    }
    true
}
