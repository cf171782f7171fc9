//! Dividing the buckets among the jobs of the finish, once the passes are written.
//!
//! A *mark* stands at the last key of each stride. A job has the buckets after the previous mark's,
//! up to its own mark's. Those before that last one always fit a window. The last may need a window
//! of its own, or be too long for any; so every such bucket has a mark.

use bytemuck::{Pod, Zeroable};

use super::finish::Schedule;
use super::{Control, Params, Plan};
use crate::Block;
use crate::intrinsics::memory::field;
use crate::intrinsics::thread::{block_dim_x, grid_dim_x, no_unroll, thread_idx_x};
use crate::kernels::key::Key;

/// Keys that a search loads at once.
const PROBES: u64 = 7;

/// The bucket at a mark.
#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Mark {
    pub(super) bucket: Bucket,
    /// 1 if it is too long for a window, and a few of its keys have shown it to be out of order.
    pub(super) is_disordered: u32,
    /// In a long bucket's first mark, 1 once a block has made a segment of it.
    pub(super) is_claimed: u32,
    padding: u64,
}

#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Bucket {
    pub start: u64,
    pub end: u64,
}

impl Bucket {
    #[inline(always)]
    pub fn is_long(self, params: &Params) -> bool {
        self.end - self.start > params.window_capacity.into()
    }
}

/// Finds the buckets at a group of marks, and counts those that are too long for a window. Returns
/// false if `group` is past the last mark.
///
/// # Safety
/// The whole block calls this, and all passes are written.
#[inline(always)]
pub(super) unsafe fn find<K: Key>(block: Block, params: &Params, plan: Plan, group: u32) -> bool {
    // Two threads search from each mark, one in each direction.
    let group_len = plan.jobs.div_ceil(grid_dim_x().max(1)).min(block_dim_x() / 2);
    if !plan.has_marks() || group * group_len >= plan.jobs {
        return false;
    }
    let (mark, is_forward) = (group * group_len + thread_idx_x() / 2, thread_idx_x() % 2 == 1);
    let has_mark = thread_idx_x() / 2 < group_len && mark < plan.jobs;
    let stride_start = u64::from(mark) * u64::from(plan.stride);
    let position = (stride_start + u64::from(plan.stride)).min(params.len) - 1;
    let keys = params.buffer(plan.ends_in_output()).keys.cast::<K>();
    let key_at = |index: u64| keys.at(index).read().encode(params.recoding);
    let mut reach = 0;
    if has_mark {
        let prefix = |distance: u64| {
            let index = if is_forward { position + distance } else { position - distance };
            key_at(index).widen() >> plan.unsorted_bits()
        };
        reach = run_length(prefix, if is_forward { params.len - 1 - position } else { position });
    }

    let (start, end) = (position - reach, position + block.warp().shuffle_xor(reach, 1) + 1);
    if has_mark && !is_forward {
        let mut found = Mark { bucket: Bucket { start, end }, ..Mark::zeroed() };
        if found.bucket.is_long(params) {
            let step = (end - 1 - start) / (PROBES + 1);
            let probes: [K; PROBES as usize] =
                core::array::from_fn(|probe| key_at(start + probe as u64 * step));
            found.is_disordered = (!probes.is_sorted()).into();
            if start >= stride_start {
                Schedule::add_long_buckets(field!(params.control, Control, schedule), 1);
            }
        }
        params.marks.at(mark.into()).write(found);
    }
    true
}

/// How many of the distances from 1 to `limit` have the `prefix` of 0. They come first.
#[inline(always)]
fn run_length(prefix: impl Fn(u64) -> u64, limit: u64) -> u64 {
    let own = prefix(0);
    let is_same = |distance: u64| (prefix(distance.min(limit)) == own) & (distance <= limit);
    // Steps grow, and then shrink.
    let (mut reach, mut step, mut is_galloping) = (0, (PROBES + 1).pow(2), true);
    while step > 0 {
        no_unroll();
        let same = (1..=PROBES).filter(|probe| is_same(reach + probe * step)).count() as u64;
        reach += same * step;
        is_galloping &= same == PROBES;
        step = if is_galloping { step * (PROBES + 1) } else { step / (PROBES + 1) };
    }
    reach
}
