//! Partitioning any number of segments at once, with the whole grid: one level of a sample sort.
//!
//! 1. A block chooses each segment's `splitters`, and cuts it into *spans*.
//! 2. A block counts each span's keys between each two splitters.
//! 3. A block scatters each span, stably, to the other buffer. That of the first span also lists
//!    the `parts`, as windows or as segments of the next round.
//!
//! Splitters balance any keys. A key that is common gets a part to itself, which is then finished.

pub(super) mod partition;
mod parts;
pub(super) mod splitters;

use bytemuck::{Pod, Zeroable};

use super::finish::Window;
use super::{Items, Params};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::Global;
use crate::kernels::sort::tuning::{PARTITION_MIN_TILE, PARTS_PER_WINDOW};

/// A segment has a count for each so many of its items, at most.
const ITEMS_PER_COUNT: u64 = 32;
/// It has a splitter for each so many parts of a window, at most: twice the parts, and some spare.
const SPLITTERS_PER_WINDOW: u32 = 2 * PARTS_PER_WINDOW + 2;

/// Items that are too many for a window. No key before it is greater than one of its own, and none
/// after it is less.
#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Segment {
    start: u64,
    len: u64,
    /// The [`Location`] of the items.
    location: u32,
    /// The number of parts, which is a power of two. This and the rest come with the splitters.
    parts: u32,
    spans: u32,
    span_len: u32,
}

/// Where a segment's items are. Its parts go to the output from the first, and else to that.
#[derive(Clone, Copy)]
enum Location {
    Alternate,
    Output,
    Input,
}

impl Segment {
    #[inline(always)]
    pub(super) fn new(start: u64, len: u64, is_in_output: bool) -> Self {
        let location = if is_in_output { Location::Output } else { Location::Alternate };
        Self { start, len, location: location as u32, ..Self::zeroed() }
    }

    /// One that the user has named. If the input has no values, they count from its start.
    #[inline(always)]
    pub(super) fn of_input(start: u64, len: u64) -> Self {
        Self { start, len, location: Location::Input as u32, ..Self::zeroed() }
    }

    #[inline(always)]
    fn is_at(self, location: Location) -> bool {
        self.location == location as u32
    }

    /// The buffer that holds it.
    #[inline(always)]
    fn items(self, params: &Params) -> Items {
        let written = params.buffer(self.is_at(Location::Output));
        // By arithmetic, or LLVM would index the parameters and copy them to local memory.
        let is_input = u64::from(opaque(self.is_at(Location::Input).into()));
        let choose = |input: Global<()>, written: Global<()>| {
            Global::new(input.address() * is_input + written.address() * (1 - is_input))
        };
        Items {
            keys: choose(params.input.keys, written.keys),
            values: choose(params.input.values, written.values),
        }
    }

    /// The least key of each part. Segments do not overlap, so their positions give them room.
    #[inline(always)]
    fn splitters<K>(self, params: &Params) -> Global<K> {
        let items = items_per_splitter(params.window_capacity);
        params.lists.splitters.cast::<K>().at(self.start / u64::from(items))
    }

    /// How many keys of a span each part has.
    #[inline(always)]
    fn counts(self, params: &Params, span: u32) -> Global<u32> {
        params.lists.counts.at(self.start / ITEMS_PER_COUNT + u64::from(span * self.parts))
    }
}

#[inline(always)]
fn items_per_splitter(window_capacity: u32) -> u32 {
    (window_capacity / SPLITTERS_PER_WINDOW).max(1)
}

/// One block's stretch of a segment.
#[derive(Clone, Copy)]
pub(super) struct Span {
    segment: Segment,
    /// Its number in the segment.
    number: u32,
}

/// A span in its list: the index of its segment, and its number there.
type SpanEntry = [u32; 2];

impl Span {
    /// # Safety
    /// The round has a span at `index`, and `segment` points into its list.
    #[inline(always)]
    pub unsafe fn read(
        params: &Params,
        index: u32,
        segment: impl Fn(u32) -> Global<Segment>,
    ) -> Self {
        let [index, number] = params.lists.spans.at(index.into()).read_vector();
        Self { segment: segment(index).read(), number }
    }

    #[inline(always)]
    fn start(self) -> u64 {
        self.segment.start + u64::from(self.number) * u64::from(self.segment.span_len)
    }

    #[inline(always)]
    fn len(self) -> u32 {
        let end = self.segment.start + self.segment.len;
        (end - self.start()).min(self.segment.span_len.into()) as u32
    }

    /// The first key and the first value.
    #[inline(always)]
    fn items<K, V>(self, params: &Params) -> (Global<K>, Global<V>) {
        self.segment.items(params).at(self.start())
    }
}

/// The scratch for segments.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Lists {
    /// Those of even rounds and of odd ones, in turn.
    segments: Global<[Segment; 2]>,
    spans: Global<SpanEntry>,
    pub(super) windows: Global<Window>,
    splitters: Global<()>,
    counts: Global<u32>,
}

impl Lists {
    /// The bytes of each list for up to `len` items, in the order of [`Self::new`]. The last is
    /// not used before the passes have ended.
    pub fn sizes(len: usize, key_bytes: usize, window_capacity: u32) -> [usize; 5] {
        let segments = len / window_capacity as usize;
        // Two windows in a row are more than one could hold, unless a segment starts between them.
        let windows = 4 * segments + 2;
        [
            segments * size_of::<[Segment; 2]>(),
            (segments + len / PARTITION_MIN_TILE) * size_of::<SpanEntry>(),
            windows * size_of::<Window>(),
            len / items_per_splitter(window_capacity) as usize * key_bytes,
            len / ITEMS_PER_COUNT as usize * size_of::<u32>(),
        ]
    }

    /// Lists in regions of these [`Self::sizes`], each aligned to 16 bytes.
    pub fn new([segments, spans, windows, splitters, counts]: [Global<()>; 5]) -> Self {
        let (segments, spans, windows) = (segments.cast(), spans.cast(), windows.cast());
        Self { segments, spans, windows, splitters, counts: counts.cast() }
    }

    #[inline(always)]
    pub(super) fn segment(&self, round: u32, index: u32) -> Global<Segment> {
        self.segments.at(index.into()).item((round % 2).into())
    }
}
