//! Sorting points by their distance from the origin.

use core::cmp::Ordering;

use warpwise_kernels::{Block, GlobalSlice, kernel, shared};

/// The most points that [`sort_in_block`] takes.
pub const MOST_POINTS: usize = 1024;

/// Orders points by distance, and then by x.
#[inline(always)]
pub fn nearest_first(a: &[u32; 2], b: &[u32; 2]) -> Ordering {
    let key = |&[x, y]: &[u32; 2]| (x * x + y * y, x);
    key(a).cmp(&key(b))
}

/// One warp sorts 64 points in shared memory.
#[kernel]
pub unsafe fn sort_in_warp(block: Block, points: GlobalSlice<[u32; 2]>) {
    shared!(block, staged: [[u32; 2]; 64]);
    block.share(64).for_each(|index| staged.write(index, points.read(index)));
    block.warp().sort_slice_by(staged, nearest_first);
    block.share(64).for_each(|index| points.write(index, staged.read(index)));
}

/// One block sorts all the points.
#[kernel]
pub unsafe fn sort_in_block(block: Block, points: GlobalSlice<[u32; 2]>) {
    shared!(block, room: [[u32; 2]; MOST_POINTS]);
    let staged = room.slice(0..points.len());
    block.share(points.len()).for_each(|index| staged.write(index, points.read(index)));
    block.sort_slice_by(staged, nearest_first);
    block.share(points.len()).for_each(|index| points.write(index, staged.read(index)));
}
