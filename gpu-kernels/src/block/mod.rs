//! Collectives of a one-dimensional block that is a whole number of warps.

pub mod runs;

use bytemuck::Pod;

use crate::Monoid;
use crate::intrinsics::memory::{Global, LINE_BYTES, Shared};
use crate::intrinsics::thread::{block_dim_x, sync_threads, thread_idx_x};
use crate::intrinsics::warp::{FULL_MASK, WARP_SIZE, lane_id, warp_id, warp_shuffle_idx};
use crate::warp::{self, Scanned};

/// Scratch for one item from each warp of the largest block.
pub type PerWarp<T> = [T; 32];

/// Warps in this block.
#[inline(always)]
pub fn warp_count() -> u32 {
    block_dim_x() / WARP_SIZE
}

/// Gives every thread what thread 0 gets from `produce`.
///
/// # Safety
/// The whole block calls this with one `scratch`, which is free again after the next barrier.
#[inline(always)]
pub unsafe fn broadcast<T: Pod>(scratch: Shared<T>, produce: impl FnOnce() -> T) -> T {
    if thread_idx_x() == 0 {
        scratch.write(produce());
    }
    sync_threads();
    scratch.read()
}

/// Combines one item from each warp, in warp order. Every thread gets the result.
///
/// # Safety
/// The whole block calls this with one `scratch`, which is free again after the next barrier.
/// The lanes of a warp pass the same item.
#[inline(always)]
pub unsafe fn reduce_warps<M: Monoid>(item: M::Item, scratch: Shared<PerWarp<M::Item>>) -> M::Item {
    warp::reduce::<M>(gather::<M>(item, scratch))
}

/// Scans one item from each warp, in warp order.
///
/// # Safety
/// As for [`reduce_warps`].
#[inline(always)]
pub unsafe fn scan_warps<M: Monoid>(
    item: M::Item,
    scratch: Shared<PerWarp<M::Item>>,
) -> Scanned<M::Item> {
    let scanned = warp::scan::<M>(gather::<M>(item, scratch));
    Scanned { prefix: warp_shuffle_idx(FULL_MASK, scanned.prefix, warp_id()), ..scanned }
}

/// Combines the items of all earlier threads.
///
/// # Safety
/// The whole block calls this with one `scratch`, which is free again after the next barrier.
#[inline(always)]
pub unsafe fn exclusive_scan<M: Monoid>(
    item: M::Item,
    scratch: Shared<PerWarp<M::Item>>,
) -> M::Item {
    let in_warp = warp::scan::<M>(item);
    M::combine(scan_warps::<M>(in_warp.total, scratch).prefix, in_warp.prefix)
}

/// Hands the item of warp `i` to lane `i` of every warp.
///
/// # Safety
/// As for [`reduce_warps`].
#[inline(always)]
unsafe fn gather<M: Monoid>(item: M::Item, scratch: Shared<PerWarp<M::Item>>) -> M::Item {
    if lane_id() == 0 {
        scratch.item(warp_id()).write(item);
    }
    sync_threads();
    if lane_id() < warp_count() { scratch.item(lane_id()).read() } else { M::IDENTITY }
}

/// Starts moving `items[start..][..count]` into L2, as far as it lies below `len`.
///
/// # Safety
/// `len` items at `items` are in bounds.
#[inline(always)]
pub unsafe fn prefetch<T>(items: Global<T>, len: u64, start: u64, count: u32) {
    let bytes = len.saturating_sub(start).min(count.into()) as u32 * size_of::<T>() as u32;
    let mut offset = thread_idx_x() * LINE_BYTES;
    while offset < bytes {
        items.at(start).cast::<u8>().at(offset.into()).prefetch();
        offset += block_dim_x() * LINE_BYTES;
    }
}
