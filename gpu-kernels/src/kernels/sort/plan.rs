//! A sort's route, which is chosen on the device.

use bytemuck::{Pod, Zeroable};

use super::census::Census;
use super::cost::{self, Candidate, Estimate};
use super::digits::{KeyRange, shift_of};
use super::{Items, Params};
use crate::intrinsics::memory::Global;
use crate::intrinsics::warp::lane_id;
use crate::kernels::sort::tuning::cost::COMMON_DIGIT_SAMPLES;
use crate::kernels::sort::tuning::{FINISH_MIN_STRIDE, RADIX};
use crate::{Min, Warp};

/// What the later launches of a sort do.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Plan {
    /// A bit for each level that gets a pass.
    pub(super) levels: u32,
    pub(super) phase: u32,
    /// A [`Finishing`].
    finishing: u32,
    /// The jobs of the finish, before any that segments make.
    pub(super) jobs: u32,
    /// The distance between marks. 0 if there are none, and the jobs share out the digits of the
    /// only pass.
    pub(super) stride: u32,
    /// The first of those digits.
    pub(super) first_digit: u32,
    /// 1 if the last pass writes the output, and 0 if it writes the alternate buffer.
    ends_in_output: u32,
}

/// What is left to do after the passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finishing {
    /// The items are sorted, and in the output.
    Nothing,
    /// They are sorted, and in the alternate buffer.
    Copy,
    /// Each window's keys are probably spread evenly.
    EvenWindows,
    /// Each window needs a survey first.
    AnyWindows,
    /// Most windows are probably in order already.
    SortedWindows,
    /// There were no passes, and each job is a segment of the input.
    Segments,
}

/// What the exact counts of one level's digits show.
#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Tally {
    /// How many keys have the commonest digit. All, if the level needs no pass.
    pub commonest: u64,
    /// How many have the rarest that occurs. 0 if every digit occurs, as a rare key then hides
    /// among common ones.
    pub rarest: u64,
}

/// What the first launch has learnt of the keys.
pub(super) struct Findings<T, C> {
    pub levels: u32,
    pub range: KeyRange,
    /// The digit that comes first at the top level of the range.
    pub first_digit: u32,
    /// Whether keys differ in bits that do not decide their order. A finish compares whole keys.
    pub has_payload: bool,
    /// Of a level.
    pub tally: T,
    /// Of the buckets that a level and those above it make.
    pub census: C,
}

/// Sets of levels, with a bit for each.
#[derive(Clone, Copy)]
struct Levels {
    varying: u32,
    /// Those that vary, and may have digits that are too rare to show in the sample.
    with_rare_digits: u32,
}

/// The most marks in a sort of up to `len` keys.
pub fn most_marks(len: usize, window_capacity: u32, finishers: u32) -> usize {
    len.div_ceil(window_capacity as usize / 2) + finishers as usize
}

impl Plan {
    /// For a finish that starts from a list of so many segments.
    #[inline(always)]
    pub(super) fn of_segments(jobs: u32) -> Self {
        Self { finishing: Finishing::Segments as u32, jobs, ..Self::zeroed() }
    }

    /// Writes the cheapest plan. Each lane prices the one whose lowest pass is at its own level.
    ///
    /// # Safety
    /// The whole warp calls this, and may write `target`.
    #[inline(always)]
    pub(super) unsafe fn choose(
        warp: Warp,
        params: &Params,
        findings: &Findings<impl Fn(u32) -> Tally, impl Fn(u32) -> Census>,
        target: Global<Self>,
    ) {
        let level = lane_id().min(findings.levels - 1);
        let Tally { commonest, rarest } = (findings.tally)(level);
        let varies = commonest < params.len && lane_id() < findings.levels;
        let is_rare =
            rarest as f32 * (params.samples as f32) < COMMON_DIGIT_SAMPLES * params.len as f32;
        let levels = Levels {
            varying: warp.ballot(varies),
            with_rare_digits: warp.ballot(varies && is_rare),
        };
        let (plan, cost) = Self::priced(params, findings, levels, level);
        let is_preferred = plan.passes() == params.preferred_passes && cost.is_finite();
        let cost = if is_preferred { 0.0 } else { cost };
        // Positive floats have the order of their bits.
        let bid = cost.to_bits() & !31 | lane_id();
        if warp.reduce::<Min<u32>>(bid) == bid {
            target.write(plan);
        }
    }

    /// The plan with a pass for each of the `varying` levels from `lowest` up, and its cost.
    #[inline(always)]
    fn priced(
        params: &Params,
        findings: &Findings<impl Fn(u32) -> Tally, impl Fn(u32) -> Census>,
        Levels { varying, with_rare_digits }: Levels,
        lowest: u32,
    ) -> (Self, f32) {
        // Equal keys get one pass too, which moves them to the output.
        let varying = if varying == 0 { 1 << 1 } else { varying };
        let levels = varying >> lowest << lowest;
        let passes = levels.count_ones();
        // The first pass cannot write over its own input.
        let ends_in_output = !params.is_in_place() || passes.is_multiple_of(2);
        let plan = Self {
            levels,
            phase: findings.range.phase,
            ends_in_output: ends_in_output.into(),
            ..Self::zeroed()
        };
        if levels == varying {
            let copy = plan.with_marks(params, Finishing::Copy, 0.0);
            let cost = cost::of_passes_alone(passes, ends_in_output);
            return (if ends_in_output { plan } else { copy }, cost);
        }
        if varying >> lowest & 1 == 0 || findings.has_payload {
            return (plan, f32::INFINITY);
        }

        let longest = (findings.tally)(lowest).commonest;
        let fits = longest <= params.window_capacity.into();
        let may_have_strays = with_rare_digits & !levels != 0;
        let route = Candidate { lowest, passes, ends_in_output, fits, may_have_strays };
        let Estimate { cost, bucket_len, finishing } =
            cost::with_finish(params, findings.levels, &findings.census, route);
        if passes > 1 || !fits {
            return (plan.with_marks(params, finishing, bucket_len), cost);
        }
        // The starts of the digits serve as marks. A small device takes several digits at once.
        let needed = (RADIX as u32 * longest as u32).div_ceil(params.window_capacity.max(1));
        let jobs = needed.max(params.finishers).min(RADIX as u32).next_power_of_two();
        let first_digit = if lowest == findings.range.top { findings.first_digit } else { 0 };
        (Self { finishing: finishing as u32, jobs, first_digit, ..plan }, cost)
    }

    /// Spaces the marks so that a job's last bucket mostly fits its window, and waves are full.
    #[inline(always)]
    fn with_marks(self, params: &Params, finishing: Finishing, bucket_len: f32) -> Self {
        let (len, capacity) = (params.len as f32, params.window_capacity as f32);
        let room = capacity - bucket_len * (1.0 - bucket_len / capacity).max(0.0);
        let waves = (len / (room * params.finishers as f32)) as u32 + 1;
        let stride = (len / (waves as f32 * params.finishers as f32)) as u32 + 1;
        let stride = stride.max(FINISH_MIN_STRIDE).min(params.window_capacity).max(1);
        let jobs = params.len.div_ceil(stride.into()) as u32;
        Self { finishing: finishing as u32, jobs, stride, ..self }
    }

    /// The number of passes.
    #[inline(always)]
    pub fn passes(&self) -> u32 {
        self.levels.count_ones()
    }

    /// What follows them.
    #[inline(always)]
    pub fn finishing(&self) -> Finishing {
        match self.finishing {
            0 => Finishing::Nothing,
            1 => Finishing::Copy,
            2 => Finishing::EvenWindows,
            3 => Finishing::AnyWindows,
            4 => Finishing::SortedWindows,
            _ => Finishing::Segments,
        }
    }

    /// Whether the passes leave buckets unsorted.
    #[inline(always)]
    pub(super) fn sorts_windows(&self) -> bool {
        !matches!(self.finishing(), Finishing::Nothing | Finishing::Copy)
    }

    /// Whether the buckets at the marks must be sought after the passes.
    #[inline(always)]
    pub(super) fn has_marks(&self) -> bool {
        self.sorts_windows() && self.stride != 0
    }

    /// The level that `pass` partitions by.
    #[inline(always)]
    pub(super) fn level(&self, pass: u32) -> u32 {
        (0..pass).fold(self.levels, |levels, _| levels & (levels - 1)).trailing_zeros()
    }

    /// The low bits in which the keys of a bucket may differ.
    #[inline(always)]
    pub(super) fn unsorted_bits(&self) -> u32 {
        shift_of(self.phase, self.level(0))
    }

    #[inline(always)]
    pub(super) fn ends_in_output(&self) -> bool {
        self.ends_in_output != 0
    }

    /// Where the items are after this many passes.
    #[inline(always)]
    pub(super) fn items_after(&self, params: &Params, passes: u32) -> Items {
        let written = params.buffer((self.passes() - passes) % 2 != self.ends_in_output);
        let choose = |input, written| if passes == 0 { input } else { written };
        Items {
            keys: choose(params.input.keys, written.keys),
            values: choose(params.input.values, written.values),
        }
    }
}
