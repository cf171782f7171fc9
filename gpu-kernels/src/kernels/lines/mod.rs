//! *Lines* are what is sorted or searched by itself: the rows of a matrix, the items along an axis,
//! or segments.
//!
//! Even lines are found by arithmetic. Segments are first listed by [`classify`], longest *class*
//! first, so that each kernel can take those that suit it.

pub mod classify;
pub mod entry;
pub mod tuning;

use bytemuck::{Pod, Zeroable};

use super::indices::Indices;
use crate::intrinsics::memory::Global;
use crate::intrinsics::warp::{WARP_SIZE, lane_id};
use crate::{Sum, Warp};

/// A lane for each class.
pub const CLASSES: usize = WARP_SIZE as usize;

/// The class of a line that is not empty: the bits that count its items, and at least 1.
#[inline(always)]
pub const fn class_of(len: u64) -> u32 {
    let bits = u64::BITS - (len.saturating_sub(1) | 1).leading_zeros();
    if bits < CLASSES as u32 { bits } else { CLASSES as u32 - 1 }
}

/// How items are divided into lines.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Lines {
    /// Those of segments, or null if the lines are even.
    pub offsets: Indices,
    /// The number of even lines, or of offsets.
    pub count: u64,
    /// The items of an even line, or of all segments.
    pub len: u64,
    /// The distance between the items of a line. It is 1 for rows and segments.
    pub inner: u64,
    /// How many segments of each class are listed. None are if an offset is bad.
    pub classes: Global<[u64; CLASSES]>,
    /// The index of the offset at which each of those ends. The items before the first offset, and
    /// those after the last, can be segments too.
    pub list: Global<u64>,
    /// The least class of the lines that a kernel for long ones takes.
    pub long_class: u64,
}

/// One line.
#[derive(Clone, Copy)]
pub(super) struct Line {
    /// Its first item.
    pub start: u64,
    pub len: u64,
    /// Where it would start if all lines were rows.
    pub flat_start: u64,
    /// It counts the lines of an outer index, which are one for rows and segments.
    outer: u64,
    column: u64,
}

impl Line {
    /// Where its results start, if every line has `k`.
    #[inline(always)]
    pub fn results_start(self, k: u64, inner: u64) -> u64 {
        self.outer * k * inner + self.column
    }
}

impl Lines {
    /// Whether they are not segments.
    #[inline(always)]
    pub const fn are_even(&self) -> bool {
        self.offsets.bytes == 0
    }

    /// How many lines are long. They are listed first.
    ///
    /// # Safety
    /// The whole warp calls this, and any segments are listed.
    #[inline(always)]
    pub(super) unsafe fn long(&self, warp: Warp) -> u64 {
        if self.are_even() {
            return self.count;
        }
        let own = self.classes.item(lane_id().into()).read();
        warp.reduce::<Sum<u64>>(if u64::from(lane_id()) >= self.long_class { own } else { 0 })
    }

    /// The even line with this number, or the segment at this place in the list.
    ///
    /// # Safety
    /// There is such a line.
    #[inline(always)]
    pub(super) unsafe fn listed(&self, place: u64) -> Line {
        if self.are_even() { self.even(place) } else { self.segment(self.list.at(place).read()) }
    }

    /// The line of the item that would be at `flat` if all lines were rows. Outside the offsets, it
    /// is empty.
    ///
    /// # Safety
    /// There is such an item, and any offsets are good.
    #[inline(always)]
    pub(super) unsafe fn around(&self, flat: u64) -> Line {
        if self.are_even() {
            return self.even(flat / self.len.max(1));
        }
        let (mut first, mut end) = (0, self.count);
        while first < end {
            let middle = first + (end - first) / 2;
            if self.offsets.read(middle) <= flat { first = middle + 1 } else { end = middle }
        }
        let line = self.segment(first);
        Line { len: if first == 0 || first == self.count { 0 } else { line.len }, ..line }
    }

    #[inline(always)]
    pub(super) fn even(&self, number: u64) -> Line {
        let Self { len, inner, .. } = *self;
        let (outer, column) =
            if inner > 1 { (number / inner, number % inner) } else { (number, 0) };
        Line { start: outer * len * inner + column, len, flat_start: number * len, outer, column }
    }

    /// The segment before the offset at `index`, which may be one past the last.
    ///
    /// # Safety
    /// The offsets may be read.
    #[inline(always)]
    pub(super) unsafe fn segment(&self, index: u64) -> Line {
        let start = if index > 0 { self.offsets.read(index - 1) } else { 0 };
        let end = if index < self.count { self.offsets.read(index) } else { self.len };
        let (len, outer) = (end.wrapping_sub(start), index.wrapping_sub(1));
        Line { start, len, flat_start: start, outer, column: 0 }
    }
}
