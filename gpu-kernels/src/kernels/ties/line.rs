//! Finding the runs of one line, and copying its groups over them.

use bytemuck::{Pod, Zeroable};

use super::Params;
use super::tuning::{MIN_SPAN, ROWS, WAYS};
use crate::Warp;
use crate::intrinsics::thread::no_unroll;
use crate::intrinsics::warp::{WARP_SIZE, lane_id};
use crate::kernels::key::Key;
use crate::kernels::lines::Line;
use crate::unrolled::array;

/// The places of a group among the results of its line.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Run {
    pub start: u64,
    pub len: u64,
}

/// Where the result of this rank is.
#[inline(always)]
fn result_at(params: &Params, line: Line, rank: u64) -> u64 {
    let inner = params.lines.inner;
    rank * inner + if params.k == 0 { line.start } else { line.results_start(params.k, inner) }
}

/// # Safety
/// The line has an item at `index`.
#[inline(always)]
unsafe fn item<K: Key>(params: &Params, line: Line, index: u64) -> K {
    params.keys.cast().at(line.start + index * params.lines.inner).read()
}

/// The run of each group, or an empty one if it is in order.
///
/// # Safety
/// The line is not empty, and nothing writes its results meanwhile.
#[inline(always)]
pub unsafe fn runs<K: Key>(params: &Params, line: Line) -> [Run; 2] {
    let len = if params.k == 0 { line.len } else { line.len.min(params.k) };
    let key = |rank: u64| {
        let at = result_at(params, line, rank);
        let number: K = match params.sorted_keys.is_null() {
            true => item(params, line, params.indices.read(at)),
            false => params.sorted_keys.cast().at(at).read(),
        };
        number.encode(params.recoding)
    };
    // The first rank from `low` on whose key is greater than `bound`.
    let after = |mut low: u64, bound: K| {
        let mut high = len;
        // A warp has few such lines, and so only waits.
        while len > MIN_SPAN as u64 && high - low >= WAYS as u64 {
            no_unroll();
            let step = (high - low) / WAYS as u64;
            let probes: [K; WAYS - 1] = array(|way| key(low + (way as u64 + 1) * step - 1));
            let passed: u64 = probes.iter().map(|&probe| u64::from(probe <= bound)).sum();
            low += passed * step;
            high = if passed < WAYS as u64 - 1 { low + step - 1 } else { high };
        }
        while low < high {
            no_unroll();
            let middle = low + (high - low) / 2;
            if key(middle) <= bound { low = middle + 1 } else { high = middle }
        }
        low
    };
    let (least, greatest) = (key(0), key(len - 1));
    let run = |[first, last]: [u64; 2]| {
        let (before, first, last) =
            (K::narrow(first.wrapping_sub(1)), K::narrow(first), K::narrow(last));
        if greatest < first || least > last {
            return Run::zeroed();
        }
        let start = if least >= first { 0 } else { after(0, before) };
        let opening = key(start);
        if opening > last {
            return Run::zeroed();
        }
        let end = if greatest <= last { len } else { after(start, last) };
        // What a top-k has left out may come earlier in the input.
        let is_cut = end == len && len < line.len;
        Run { start, len: if is_cut || key(end - 1) != opening { end - start } else { 0 } }
    };
    [run(params.groups.0[0]), run(params.groups.0[1])]
}

/// The items of a line from one index up to another.
#[derive(Clone, Copy)]
pub struct Part {
    pub line: Line,
    pub from: u64,
    pub to: u64,
}

impl Part {
    /// Whether the line has later items.
    #[inline(always)]
    pub fn goes_on(self) -> bool {
        self.to < self.line.len
    }

    /// Adds its items of each group to the `counts` before it, until the runs are full, and if it
    /// `writes`, gives each the place of its count.
    ///
    /// # Safety
    /// The whole warp calls this alike. If it writes, nothing else uses those places meanwhile.
    #[inline(always)]
    pub unsafe fn walk<K: Key>(
        self,
        params: &Params,
        warp: Warp,
        runs: [Run; 2],
        mut counts: [u64; 2],
        writes: bool,
    ) -> [u64; 2] {
        let Self { line, mut from, to } = self;
        while from < to && (counts[0] < runs[0].len || counts[1] < runs[1].len) {
            no_unroll();
            let index = |row: usize| from + u64::from(row as u32 * WARP_SIZE + lane_id());
            let numbers: [K; ROWS] =
                core::array::from_fn(|row| item(params, line, index(row).min(to - 1)));
            for row in 0..ROWS {
                let (key, mut rank) = (numbers[row].encode(params.recoding), None);
                for group in 0..2 {
                    let is_member = (index(row) < to) & params.groups.has(group, key);
                    let members = warp.ballot(is_member);
                    let earlier = counts[group]
                        + u64::from((members & !(u32::MAX << lane_id())).count_ones());
                    if is_member && earlier < runs[group].len {
                        rank = Some(runs[group].start + earlier);
                    }
                    counts[group] += u64::from(members.count_ones());
                }
                if let Some(rank) = rank.filter(|_| writes) {
                    let at = result_at(params, line, rank);
                    if !params.sorted_keys.is_null() {
                        params.sorted_keys.cast().at(at).write(numbers[row]);
                    }
                    if !params.indices.start.is_null() {
                        params.indices.write(at, index(row));
                    }
                }
            }
            from += u64::from(ROWS as u32 * WARP_SIZE);
        }
        counts
    }
}
