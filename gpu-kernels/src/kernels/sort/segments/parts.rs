//! Listing the parts of a segment as the next round's work.

use super::{Location, Segment};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Shared, field};
use crate::kernels::key::Key;
use crate::kernels::sort::finish::{Schedule, Window};
use crate::kernels::sort::tuning::RADIX;
use crate::kernels::sort::{Control, Params};

/// Lists what ends with `part`, if anything. Neighbours share a window as long as they fit.
///
/// # Safety
/// One thread calls this for each part of the segment, and may read where each `ends`.
#[inline(always)]
pub(super) unsafe fn list<K: Key>(
    params: &Params,
    segment: Segment,
    round: u32,
    part: u32,
    ends: Shared<[u64; RADIX]>,
) {
    let capacity = u64::from(params.window_capacity.max(1));
    let (mut start, mut end) = (segment.start, segment.start);
    let mut earlier = 0;
    while earlier <= part {
        let next = ends.item(earlier).read();
        (start, end) = (if next - start > capacity { end } else { start }, next);
        earlier += opaque(1);
    }
    let is_last = part + 1 == segment.parts;
    if start == end || !is_last && ends.item(part + 1).read() - start <= capacity {
        return;
    }

    let (schedule, is_in_output) =
        (field!(params.control, Control, schedule), segment.is_at(Location::Alternate));
    let splitter = |part: u32| segment.splitters::<K>(params).at(part.into()).read();
    let is_one_key = end - start > capacity && {
        let limit = if is_last { K::FIRST } else { splitter(part + 1) };
        limit.minus(splitter(part)).widen() == 1
    };
    if end - start > capacity && !is_one_key {
        let entry = params.lists.segment(round + 1, Schedule::add_segments(schedule, 1));
        entry.write(Segment::new(start, end - start, is_in_output));
    } else if !(is_one_key && is_in_output) {
        let mut index = Schedule::add_windows(schedule, (end - start).div_ceil(capacity) as u32);
        while start < end {
            let len = (end - start).min(capacity) as u32;
            params.lists.windows.at(index.into()).write(Window::new(
                start,
                len,
                is_in_output,
                is_one_key,
            ));
            (start, index) = (start + u64::from(opaque(len)), index + 1);
        }
    }
}
