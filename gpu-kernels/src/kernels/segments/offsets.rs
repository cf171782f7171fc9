//! The offsets of segments: checking them, and sharing them out.
//!
//! Offsets and items are merged into one sequence, each offset before the item that it names, and
//! that is cut into equal parts, as in Merrill and Garland's merge-based sparse matrix product.

use bytemuck::{Pod, Zeroable};

use super::tuning::{OFFSET_BATCH, THREADS};
use crate::Warp;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, no_unroll, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id};
use crate::kernels::fault;
use crate::kernels::indices::Indices;

/// How some items are divided into segments.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Segments {
    /// Where each segment starts, and the last ends.
    pub offsets: Indices,
    /// The number of offsets.
    pub count: u64,
    /// The number of items.
    pub len: u64,
    /// The offsets' share of the merged sequence.
    pub share: f64,
    /// Where a bad offset is reported.
    pub fault: Global<u64>,
}

impl Segments {
    /// The offset before this one, or the first again, and this one.
    ///
    /// # Safety
    /// `index` is below `count`.
    #[inline(always)]
    pub(super) unsafe fn pair(self, index: u64) -> (u64, u64) {
        (self.offsets.read(index.saturating_sub(1)), self.offsets.read(index))
    }

    /// Reports the first offset that falls, or passes the end.
    ///
    /// # Safety
    /// The whole grid calls this, in blocks of `THREADS`.
    #[inline(always)]
    pub(super) unsafe fn check(self) {
        let mut index = u64::from(block_idx_x() * THREADS + thread_idx_x());
        while index < self.count {
            if fault::report_offset(self.fault, index, self.pair(index), self.len) {
                return;
            }
            index += u64::from(grid_dim_x() * THREADS);
        }
    }

    /// Visits this thread's share of every [`Self::pair`], with its index. It may visit one twice.
    ///
    /// # Safety
    /// The whole block calls this, and has `THREADS`. There are fewer than 2^31 offsets.
    #[inline(always)]
    pub(super) unsafe fn for_each_pair(self, mut visit: impl FnMut(u64, (u64, u64))) {
        let (count, mut first) = (self.count as u32, thread_idx_x());
        while first < count {
            no_unroll();
            let index = |step: usize| match first + step as u32 * THREADS {
                index if index < count => u64::from(index),
                _ => u64::from(first),
            };
            // With the width chosen outside it, the batch has all its loads in flight.
            let batch = |bytes: u64| -> [(u64, u64); OFFSET_BATCH] {
                let sized = Self { offsets: Indices { bytes, ..self.offsets }, ..self };
                core::array::from_fn(|step| sized.pair(index(step)))
            };
            let pairs = if self.offsets.bytes == 4 { batch(4) } else { batch(8) };
            for step in 0..OFFSET_BATCH {
                visit(index(step), pairs[step]);
            }
            first += OFFSET_BATCH as u32 * THREADS;
        }
    }

    /// How many of the first `cut` entries of the merged sequence are offsets. Whatever the offsets
    /// hold, that leaves at most `len` items, and the next offset names none of them.
    ///
    /// # Safety
    /// The whole warp calls this with the same `cut`.
    #[inline(always)]
    pub(super) unsafe fn offsets_before(self, warp: Warp, cut: u64) -> u64 {
        let (mut first, mut end) =
            (cut.saturating_sub(self.len).min(self.count), self.count.min(cut));
        // Segments of about one length need only the first round, which looks where they would be.
        let expected = (cut as f64 * self.share) as u64;
        let (mut from, mut step) =
            (expected.saturating_sub(u64::from(WARP_SIZE / 2)).max(first), 1);
        while first < end {
            no_unroll();
            let probe = from + u64::from(lane_id()) * step;
            let is_earlier = probe < end && self.offsets.read(probe) < cut - probe;
            let earlier = warp.ballot(is_earlier).trailing_ones();
            let next = from + u64::from(earlier) * step;
            if earlier > 0 {
                first = next - step + 1;
            }
            if earlier < WARP_SIZE {
                end = end.min(next);
            }
            step = (end - first).div_ceil(WARP_SIZE.into());
            from = (first + step).wrapping_sub(1);
        }
        first
    }
}
