//! The launches that follow a sort or a top-k by bits, if floats count by value.

use std::marker::PhantomData;

use warpwise_emulator::Launch;
use warpwise_kernels::__private::lines::Lines;
use warpwise_kernels::__private::ties::entry::Mend;
use warpwise_kernels::__private::ties::tuning::{
    BLOCK_LINE_LEN, FEW_WARPS, MAX_SPANS, MAX_WARPS, MIN_SPAN,
};
use warpwise_kernels::__private::ties::{Params, Record};
use warpwise_kernels::__private::{Global, Indices, WARP_SIZE};

use super::order::{FloatOrder, Order, Ranking};
use super::shape::Axis;
use super::workspace::{Regions, Workspace};
use crate::device::Device;
use crate::error::Result;
use crate::kernels::{Bound, Element, shipped};
use crate::memory::Region;

/// A plan's rule for floats, and what it takes to keep it.
#[derive(Debug)]
pub struct Ties<K> {
    pub floats: FloatOrder,
    records: Region<Record>,
    keys: PhantomData<K>,
}

/// A sort or a top-k that has been queued.
pub struct Sorted {
    pub lines: Lines,
    pub keys: Global<()>,
    pub sorted_keys: Global<()>,
    pub indices: Indices,
    /// See [`Params::k`].
    pub k: usize,
    pub order: Ranking,
}

impl<K: Element> Ties<K> {
    /// For the lines of up to this axis. It may add room to the `regions`.
    pub fn along(regions: &mut Regions, axis: Axis) -> Self {
        let has_records = K::DESCRIPTION.is_float && axis.line_len() > BLOCK_LINE_LEN;
        let spans = if has_records { axis.items().div_ceil(MIN_SPAN).min(MAX_SPANS) } else { 0 };
        let records = regions.room(spans.next_multiple_of(FEW_WARPS));
        Self { floats: FloatOrder::Bits, records, keys: PhantomData }
    }

    /// The same for up to so many items in so many segments.
    pub fn of_segments(regions: &mut Regions, items: usize, segments: usize) -> Result<Self> {
        Ok(Self::along(regions, Axis::rows(1, places_of_segments(items, segments + 1))?))
    }

    pub fn set(&mut self, device: &Device, floats: FloatOrder) -> Result<()> {
        if floats.has_groups::<K>() {
            Self::kernel().load(device)?;
        }
        self.floats = floats;
        Ok(())
    }

    /// Whether a call needs its input after the sort.
    pub fn are_mended(&self) -> bool {
        self.floats.has_groups::<K>()
    }

    pub fn ranking(&self, order: Order) -> Ranking {
        Ranking { order, floats: self.floats }
    }

    /// # Safety
    /// The lines are within what this was made for. The outputs are apart from all else, if ties
    /// [are mended](Self::are_mended).
    pub unsafe fn queue(&self, workspace: &mut Workspace, sorted: Sorted) -> Result<()> {
        let Sorted { lines, keys, sorted_keys, indices, k, order } = sorted;
        if !self.are_mended() || lines.len == 0 || lines.are_even() && lines.count == 0 {
            return Ok(());
        }
        let (tiling, recoding) = (Tiling::of(&lines), order.recoding::<K>());
        let records = workspace.get(self.records).pointer();
        let params = Params {
            lines,
            keys,
            sorted_keys,
            indices,
            k: k as u64,
            recoding,
            groups: self.floats.groups::<K>(recoding),
            stride: tiling.stride as u64,
            span: tiling.span as u64,
            records: if tiling.has_records { records } else { Global::NULL },
            is_second: 0,
            fault: if lines.are_even() { Global::NULL } else { workspace.fault() },
        };
        let shape = Launch::linear(
            tiling.places.div_ceil(tiling.span * tiling.warps) as u32,
            tiling.warps as u32 * WARP_SIZE,
        );
        // SAFETY: the spans cover the lines, the records cover the spans, and the caller vouches for
        // the rest.
        workspace.queue(|stream| unsafe {
            (0..=u64::from(tiling.has_records)).try_for_each(|is_second| {
                Self::kernel().launch(stream, shape, Params { is_second, ..params })
            })
        })
    }

    fn kernel() -> Bound<Params> {
        match size_of::<K>() {
            2 => shipped::<Mend<u16>>().bind(()),
            4 => shipped::<Mend<u32>>().bind(()),
            _ => shipped::<Mend<u64>>().bind(()),
        }
    }
}

fn places_of_segments(items: usize, offsets: usize) -> usize {
    items + offsets
}

/// How lines are laid end to end, and shared among warps.
struct Tiling {
    stride: usize,
    places: usize,
    span: usize,
    /// Of a block.
    warps: usize,
    has_records: bool,
}

impl Tiling {
    fn of(lines: &Lines) -> Self {
        let (count, len) = match (lines.count as usize, lines.len as usize) {
            even if lines.are_even() => even,
            (offsets, items) => (1, places_of_segments(items, offsets)),
        };
        let (stride, span, warps) = if len > BLOCK_LINE_LEN {
            (len, (count * len).div_ceil(MAX_SPANS).max(MIN_SPAN), FEW_WARPS)
        } else if len > MIN_SPAN {
            let warps = len.div_ceil(MIN_SPAN).min(MAX_WARPS);
            (len.next_multiple_of(warps), len.div_ceil(warps), warps)
        } else {
            let lines_of_warp = MIN_SPAN / len;
            (len, lines_of_warp * len, count.div_ceil(lines_of_warp).min(FEW_WARPS))
        };
        Self { stride, places: count * stride, span, warps, has_records: len > BLOCK_LINE_LEN }
    }
}
