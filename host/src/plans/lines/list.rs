//! Checking a call's offsets, and listing its segments by class.

use warpwise_emulator::Launch;
use warpwise_kernels::__private::Indices;
use warpwise_kernels::__private::lines::classify::Params;
use warpwise_kernels::__private::lines::entry::Classify;
use warpwise_kernels::__private::lines::tuning::{ROWS, THREADS};
use warpwise_kernels::__private::lines::{CLASSES, Lines};

use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::shipped;
use crate::memory::Region;
use crate::plans::segments::Capacity;
use crate::plans::workspace::{Regions, Workspace};

/// The most items or segments. A grid then covers the tiles of both.
const MAX_LEN: u64 = 1 << 40;

#[derive(Debug)]
pub struct SegmentList {
    pub capacity: Capacity,
    /// What the first launch counts, and what the second lists.
    classes: Region<[u64; CLASSES]>,
    list: Region<u64>,
}

impl SegmentList {
    pub fn new(capacity: Capacity, regions: &mut Regions) -> Result<Self> {
        Error::check_limit("a plan for segments", capacity.items.max(capacity.segments), MAX_LEN)?;
        // Empty segments are not listed, and those outside the offsets may be.
        let list = regions.room(capacity.items.min(capacity.segments + 2));
        Ok(Self { capacity, classes: regions.room(2), list })
    }

    pub fn load(&self, device: &Device) -> Result<()> {
        shipped::<Classify>().load(device)
    }

    /// Returns the segments of `len` items, none of them long.
    ///
    /// # Safety
    /// `offsets` holds `count` for the stream.
    pub unsafe fn queue(
        &self,
        workspace: &mut Workspace,
        (offsets, count): (Indices, usize),
        len: usize,
        has_outer_segments: bool,
    ) -> Result<Lines> {
        self.capacity.check(len, count)?;
        let [counts, classes] = [0, 1].map(|half| workspace.get(self.classes.item(half)).pointer());
        let lines = Lines {
            offsets,
            count: count as u64,
            len: len as u64,
            inner: 1,
            classes,
            list: workspace.get(self.list).pointer(),
            long_class: CLASSES as u64,
        };
        let params = Params {
            lines,
            counts,
            fault: workspace.fault(),
            lists: 0,
            has_outer_segments: has_outer_segments.into(),
        };
        let shape = Launch::linear((count + 1).div_ceil(THREADS as usize * ROWS) as u32, THREADS);
        workspace.get(self.classes).zero()?;
        let launches = [params, Params { lists: 1, ..params }];
        // SAFETY: the list covers the capacity, and is written only if the offsets are good.
        workspace.queue(|stream| unsafe {
            launches
                .iter()
                .try_for_each(|&params| shipped::<Classify>().launch(stream, shape, (params, ())))
        })?;
        Ok(lines)
    }
}
