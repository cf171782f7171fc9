//! The launch before a finish that sorts a user's long rows or segments, in place of the other two.

use super::finish::Schedule;
use super::segments::Segment;
use super::tuning::SEED_THREADS as THREADS;
use super::{Control, Params, Plan};
use crate::Block;
use crate::intrinsics::memory::field;
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, thread_idx_x};
use crate::kernels::lines::Lines;

/// Lists each of the long `lines` as a segment.
///
/// # Safety
/// Blocks have `SEED_THREADS`. The lines are rows or classified segments of the input, and the long
/// ones are longer than a window.
#[inline(always)]
pub unsafe fn seed(params: Params, lines: Lines) {
    let block = Block::of::<THREADS, 1>();
    let count = lines.long(block.warp()) as u32;
    let mut index = block_idx_x() * THREADS + thread_idx_x();
    if index == 0 {
        field!(params.control, Control, plan).write(Plan::of_segments(count));
        field!(params.control, Control, methods).write(0);
        Schedule::reset(field!(params.control, Control, schedule));
    }
    while index < count {
        let line = lines.listed(index.into());
        params.lists.segment(1, index).write(Segment::of_input(line.start, line.len));
        index += grid_dim_x() * THREADS;
    }
}
