//! Quantiles and medians of sorted lines. Each step rounds where NumPy's does.

use bytemuck::{Pod, Zeroable};

use super::tuning::THREADS;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, launch_bounds, thread_idx_x};
use crate::kernels::convert::Format;
use crate::kernels::lines::Lines;

/// How two items of a line make a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The lower one.
    Low,
    /// That, plus the weighted gap.
    FromLow,
    /// The higher one, plus the weighted gap.
    FromHigh,
    /// Half their sum.
    Mean,
}

/// One result of each line.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Query {
    /// The places of the two items.
    pub places: [u64; 2],
    /// See the rule.
    pub weight: f64,
    /// A [`Rule`].
    pub rule: u64,
}

/// The arguments of [`blend`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// Even lines that ascend, with any NaNs last.
    pub lines: Lines,
    /// Their items.
    pub input: Global<()>,
    /// The type of those.
    pub from: Format,
    /// What is sought.
    pub queries: Global<Query>,
    /// The number of results.
    pub len: u64,
    /// For each query, the result of each line. That of a line with a NaN is one.
    pub output: Global<()>,
    /// Their type. It is a float unless every rule is [`Rule::Low`].
    pub to: Format,
}

/// # Safety
/// Blocks of `THREADS` cover the results, and the lines have the places. The output is apart from all
/// else.
#[inline(always)]
pub unsafe fn blend(params: Params) {
    launch_bounds::<THREADS, 1>();
    let Params { lines, from, to, .. } = params;
    let result = u64::from(block_idx_x()) * u64::from(THREADS) + u64::from(thread_idx_x());
    if result >= params.len {
        return;
    }
    let count = lines.count.max(1);
    let (query, line) = (params.queries.at(result / count).read(), lines.even(result % count));
    let item = |place: u64| from.read(params.input, line.start + place * lines.inner);
    let items = [item(query.places[0]), item(query.places[1]), item(lines.len - 1)];
    let [low, high, last] = from.cast(items, Format::F64).map(f64::from_bits);

    let is = |rule: Rule| query.rule == rule as u64;
    let (bits, format) = if last.is_nan() || is(Rule::Low) {
        (if last.is_nan() { items[2] } else { items[0] }, from)
    } else if is(Rule::Mean) {
        // Half floats are summed in `f32`.
        let sum = if to.bytes < 8 { f64::from((low + high) as f32) } else { low + high };
        ((sum / 2.0).to_bits(), Format::F64)
    } else {
        let gap = if from.is_float() { from.round(high - low) } else { high - low };
        let base = if is(Rule::FromLow) { low } else { high };
        ((base + to.round(gap * to.round(query.weight))).to_bits(), Format::F64)
    };
    to.write(params.output, result, format.cast([bits], to)[0]);
}
