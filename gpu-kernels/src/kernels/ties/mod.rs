//! Making a stable sort or a top-k by bits into one by value.
//!
//! By value the two zeros are equal, and so are all NaNs. A sort by bits has each of these *groups*
//! in the right *run* of places already, and only the order within it is wrong: it should be that of
//! the input. So a lane looks at a few results of each line, and only where a run may be out of order
//! does its warp copy the group's items over it.
//!
//! The lines are laid end to end, and each warp has a *span* of that. The first phase mends the lines
//! within a span, and counts the groups of the line that runs past its end. The second mends those.

pub mod entry;
mod line;
pub mod tuning;

use bytemuck::{Pod, Zeroable};

use self::line::{Part, Run};
use self::tuning::MAX_WARPS;
use super::indices::Indices;
use super::key::{FloatGroups, Key, Recoding};
use super::lines::{Line, Lines};
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, no_unroll};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::{Block, Sum, Warp, static_shared};

/// The arguments of [`mend`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// The lines of the input. They need not be listed.
    pub lines: Lines,
    /// What was sorted.
    pub keys: Global<()>,
    /// The results, or null.
    pub sorted_keys: Global<()>,
    /// Where each came from, or null.
    pub indices: Indices,
    /// The places that each line has for results, or 0 if those are laid out as the input is.
    pub k: u64,
    /// That of the sort.
    pub recoding: Recoding,
    /// The groups, under it.
    pub groups: FloatGroups,
    /// How far apart even lines are laid. Segments have a gap of 1, so that empty ones spread too.
    pub stride: u64,
    /// That of a warp.
    pub span: u64,
    /// One for each warp, and then a launch is one phase. If it is null, no line passes a block.
    pub records: Global<Record>,
    /// Nonzero in the launch of the second phase.
    pub is_second: u64,
    /// Nothing is written to segments unless this is 0.
    pub fault: Global<u64>,
}

/// What a warp knows of the line that runs past the end of its span.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Record {
    number: u64,
    /// They are empty if there is nothing to mend.
    runs: [Run; 2],
    /// The items of each in the span.
    counts: [u64; 2],
}

/// # Safety
/// The spans cover the lines. The outputs hold the results by bits, and are apart from all else.
#[inline(always)]
pub unsafe fn mend<K: Key>(params: Params) {
    let block = Block::of_at_most::<{ MAX_WARPS as u32 * WARP_SIZE }, 1>();
    if !params.lines.are_even() && params.fault.read() != 0 {
        return;
    }
    let first_of_block = u64::from(block_idx_x()) * u64::from(block.warps());
    let (warp, span) = (block.warp(), first_of_block + u64::from(warp_id()));
    let (shared, is_local) =
        (static_shared!(records: [Record; MAX_WARPS]), params.records.is_null());
    if params.is_second == 0 {
        let record = mend_within::<K>(&params, warp, span);
        match is_local {
            _ if lane_id() > 0 => {}
            true => shared.item(warp_id()).write(record),
            false => params.records.at(span).write(record),
        }
        if !is_local {
            return;
        }
        block.sync();
    }
    let record = |span: u64| match is_local {
        true => shared.item((span - first_of_block) as u32).read(),
        false => params.records.at(span).read(),
    };

    let is_first = span == if is_local { first_of_block } else { 0 };
    let mut recorder = span - u64::from(!is_first);
    while recorder <= span {
        no_unroll();
        let Record { number, runs, .. } = record(recorder);
        if runs[0].len + runs[1].len > 0 {
            let part = params.part(number, span);
            let first_span = params.place(number, part.line) / params.span.max(1);
            // A line that passes both ends of the span is in both records.
            if recorder < span || first_span == span {
                let (mut earlier, mut counts) = (first_span + u64::from(lane_id()), [0; 2]);
                while earlier < span {
                    no_unroll();
                    let [zeros, nans] = record(earlier).counts;
                    counts = [counts[0] + zeros, counts[1] + nans];
                    earlier += u64::from(WARP_SIZE);
                }
                let counts =
                    [warp.reduce::<Sum<u64>>(counts[0]), warp.reduce::<Sum<u64>>(counts[1])];
                part.walk::<K>(&params, warp, runs, counts, true);
            }
        }
        recorder += 1;
    }
}

/// The first phase.
///
/// # Safety
/// The whole warp calls this.
#[inline(always)]
unsafe fn mend_within<K: Key>(params: &Params, warp: Warp, span: u64) -> Record {
    let (mut first, end) = (params.line_at(span * params.span), params.end());
    let mut record = Record::zeroed();
    while first < end && params.place(first, params.line(first)) < (span + 1) * params.span {
        no_unroll();
        let number = first + u64::from(lane_id());
        let own = params.part(number.min(end - 1), span);
        let is_wanted = number < end && own.from < own.to && (own.from == 0 || own.goes_on());
        let own_runs =
            if is_wanted { line::runs::<K>(params, own.line) } else { Zeroable::zeroed() };
        // Other lanes overwrite what this one has read.
        warp.sync();
        let mut lanes = warp.ballot(own_runs[0].len + own_runs[1].len > 0);
        while lanes != 0 {
            no_unroll();
            let lane = lanes.trailing_zeros();
            let (number, runs) = (first + u64::from(lane), warp.shuffle(own_runs, lane as usize));
            let part = params.part(number, span);
            let counts = part.walk::<K>(params, warp, runs, [0; 2], !part.goes_on());
            if part.goes_on() {
                record = Record { number, runs, counts };
            }
            lanes &= lanes - 1;
        }
        first += u64::from(WARP_SIZE);
    }
    record
}

#[allow(clippy::missing_safety_doc, reason = "each needs good offsets, and a line that there is")]
impl Params {
    /// The number after that of the last line. Only a sort has the segments outside the offsets.
    #[inline(always)]
    fn end(&self) -> u64 {
        self.lines.count + u64::from(self.k == 0 && !self.lines.are_even())
    }

    #[inline(always)]
    unsafe fn line(&self, number: u64) -> Line {
        if self.lines.are_even() { self.lines.even(number) } else { self.lines.segment(number) }
    }

    /// Where a line is laid.
    #[inline(always)]
    fn place(&self, number: u64, line: Line) -> u64 {
        if self.lines.are_even() { number * self.stride } else { line.start + number }
    }

    /// The last line that is laid no later than `place`, or else the first.
    #[inline(always)]
    unsafe fn line_at(&self, place: u64) -> u64 {
        if self.lines.are_even() {
            return place / self.stride.max(1);
        }
        let (mut first, mut end) = (u64::from(self.k > 0), self.end());
        while first + 1 < end {
            no_unroll();
            let middle = first + (end - first) / 2;
            if self.place(middle, self.line(middle)) <= place {
                first = middle
            } else {
                end = middle
            }
        }
        first
    }

    /// What a span has of a line.
    #[inline(always)]
    unsafe fn part(&self, number: u64, span: u64) -> Part {
        let line = self.line(number);
        let at =
            |span: u64| (span * self.span).saturating_sub(self.place(number, line)).min(line.len);
        Part { line, from: at(span), to: at(span + 1) }
    }
}
