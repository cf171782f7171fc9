//! The segmented scan of a few thousand items: one block, of no more warps than they fill.

use core::sync::atomic::Ordering::Relaxed;

use super::scan::Params;
use super::tuning::{TINY_MAX_THREADS as MAX_THREADS, TINY_OFFSETS as OFFSETS, TINY_RUN as RUN};
use super::{Carry, Segmented};
use crate::intrinsics::thread::{block_dim_x, sync_threads_or, thread_idx_x};
use crate::intrinsics::warp::warp_id;
use crate::kernels::conversion::Conversion;
use crate::kernels::fault;
use crate::warp::{combine_if, tile};
use crate::{Block, Monoid, static_shared, unrolled};

/// [`super::scan::scan_segments`], with no split and no look-back.
///
/// # Safety
/// The grid is one block of whole warps, whose threads cover the items and the offsets. Nothing else
/// uses the memory meanwhile.
#[inline(always)]
pub unsafe fn scan_tiny<M: Monoid, C: Conversion<M::Item>>(
    params: Params<C::Input, C::Output>,
    nothing: C::Output,
    conversion: C,
) {
    let (block, segments) = (Block::of_at_most::<MAX_THREADS, 1>(), params.split.segments);
    let start = u64::from(warp_id() * tile::len(1, RUN));
    let available = segments.len.saturating_sub(start);
    let items =
        tile::load::<_, 1, RUN>(params.input.at(start), available, conversion.padding(M::IDENTITY));
    let index = |step: usize| u64::from(step as u32 * block_dim_x() + thread_idx_x());
    let pairs: [_; OFFSETS] = unrolled::array(|step| {
        if index(step) < segments.count { segments.pair(index(step)) } else { (0, 0) }
    });

    let masks = static_shared!(masks: [u32; MAX_THREADS as usize]);
    masks.item(thread_idx_x()).write((thread_idx_x() == 0).into());
    block.sync();
    let mut is_bad = false;
    for step in 0..OFFSETS {
        let (earlier, offset) = pairs[step];
        is_bad |=
            fault::report_offset(segments.fault, index(step), (earlier, offset), segments.len);
        if 0 < offset && offset < segments.len {
            masks
                .item(offset as u32 / RUN as u32)
                .atomic()
                .fetch_or(1 << (offset % RUN as u64), Relaxed);
        }
    }
    if sync_threads_or(is_bad) {
        return;
    }

    let (heads, mut sums) =
        (masks.item(thread_idx_x()).read(), tile::map(items, |item| conversion.input(item)));
    let (open, unfinished) = block.warp().scan_segments::<M, 1, RUN>(&mut sums, heads);
    let has_head = (block.warp().ballot(heads != 0) != 0).into();
    let carry = block.scan_warps::<Segmented<M>>(Carry { heads: has_head, open }).prefix.open;
    let finish =
        |item: usize| combine_if::<M>(tile::has::<RUN>(unfinished, 0, item), carry, sums[0][item]);
    let mut results = [unrolled::array::<_, RUN>(|item| conversion.output(finish(item)))];
    if params.exclusive != 0 {
        tile::shift_in(&mut results, conversion.output(carry));
        results = [unrolled::array(|item| {
            if tile::has::<RUN>(heads, 0, item) { nothing } else { results[0][item] }
        })];
    }
    tile::store(params.output.at(start), available, results);
}
