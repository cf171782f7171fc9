//! Listing segments by class, in two launches: one checks the offsets and counts, and one lists.

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};

use super::tuning::{ROWS, THREADS};
use super::{CLASSES, Lines, class_of};
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, thread_idx_x};
use crate::intrinsics::warp::{lane_id, warp_id};
use crate::kernels::fault;
use crate::{Block, Sum, static_shared};

/// The class of what is not listed. No line has it.
const UNLISTED: u32 = 0;

/// The arguments of [`classify`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// Its classes are 0 before the first launch.
    pub lines: Lines,
    /// The same for what that launch counts.
    pub counts: Global<[u64; CLASSES]>,
    /// Where a bad offset is reported.
    pub fault: Global<u64>,
    /// Nonzero in the second launch.
    pub lists: u32,
    /// Nonzero if the items outside the offsets are segments too.
    pub has_outer_segments: u32,
}

/// # Safety
/// Blocks of `THREADS` cover the offsets and one more, and the list has room for as many. Nothing
/// else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn classify(params: Params) {
    let block = Block::of::<THREADS, 1>();
    let (lines, lists) = (params.lines, params.lists != 0);
    if lists && params.fault.read() != 0 {
        return;
    }
    let (counters, starts) =
        (static_shared!(counters: [u32; CLASSES]), static_shared!(starts: [u64; CLASSES]));
    // Lanes have the classes from the longest down.
    let lane_class = CLASSES as u32 - 1 - lane_id();
    if warp_id() == 0 {
        counters.item(lane_class).write(0);
    }
    block.sync();

    let first = u64::from(block_idx_x()) * u64::from(THREADS) * ROWS as u64;
    let index = |row: usize| first + u64::from(row as u32 * THREADS + thread_idx_x());
    let segments: [_; ROWS] =
        core::array::from_fn(|row| lines.segment(index(row).min(lines.count)));
    let mut places = [(UNLISTED, 0); ROWS];
    for row in 0..ROWS {
        let (index, segment) = (index(row), segments[row]);
        let pair = (segment.start, segment.start.wrapping_add(segment.len));
        let is_outer = index == 0 || index == lines.count;
        if index < lines.count && !lists {
            fault::report_offset(params.fault, index, pair, lines.len);
        }
        if index <= lines.count && segment.len > 0 && (!is_outer || params.has_outer_segments != 0)
        {
            let class = class_of(segment.len);
            places[row] = (class, counters.item(class).atomic().fetch_add(1, Relaxed));
        }
    }
    block.sync();

    if warp_id() == 0 {
        let (class, own) = (u64::from(lane_class), counters.item(lane_class).read());
        let totals = if lists { lines.classes } else { params.counts };
        let earlier =
            if own > 0 { totals.item(class).atomic().fetch_add(own.into(), Relaxed) } else { 0 };
        if lists {
            let longer = block.warp().scan::<Sum<u64>>(params.counts.item(class).read()).prefix;
            starts.item(lane_class).write(longer + earlier);
        }
    }
    if lists {
        block.sync();
        for row in 0..ROWS {
            if let (class, rank) = places[row]
                && class != UNLISTED
            {
                lines.list.at(starts.item(class).read() + u64::from(rank)).write(index(row));
            }
        }
    }
}
