//! Estimating the time of a route from the census. The unit is the time of one pass.

use super::Params;
use super::census::Census;
use super::plan::Finishing;
use crate::kernels::sort::tuning::cost::*;
use crate::kernels::sort::tuning::{RADIX, RADIX_BITS};

/// A route that ends with a finish, before it is priced.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// The level of its first pass.
    pub lowest: u32,
    pub passes: u32,
    pub ends_in_output: bool,
    /// Whether the exact counts show that no bucket is too long for a window.
    pub fits: bool,
    /// Whether they leave room for *strays*: keys so rare that the sample has none, which put a
    /// bucket of otherwise equal keys out of order.
    pub may_have_strays: bool,
}

impl Candidate {
    /// The cost of finding items in order, and leaving them in the output.
    #[inline(always)]
    fn cost_in_order(self) -> f32 {
        if self.ends_in_output { CHECK } else { COPY }
    }
}

/// What is expected of a [`Candidate`].
pub(super) struct Estimate {
    pub cost: f32,
    /// The length of a key's bucket on average, leaving out those that are too long for a window.
    pub bucket_len: f32,
    pub finishing: Finishing,
}

#[inline(always)]
pub(super) fn of_passes_alone(passes: u32, ends_in_output: bool) -> f32 {
    passes as f32 + if ends_in_output { 0.0 } else { COPY }
}

/// Prices a route by the `census` of each of the `levels`.
#[inline(always)]
pub(super) fn with_finish(
    params: &Params,
    levels: u32,
    census: &impl Fn(u32) -> Census,
    route: Candidate,
) -> Estimate {
    let (len, samples) = (params.len as f32, params.samples as f32);
    let capacity = params.window_capacity as f32;
    let buckets = Buckets { census, levels, len, samples, capacity };
    let shares = buckets.shares(route);
    let (finishing, window) = buckets.choose_finishing(route, &shares);

    // A sample cannot tell which buckets overflow if all are nearly full.
    let fullness = (shares.mixed_len / capacity - NEARLY_FULL) / (OVERFULL - NEARLY_FULL);
    let overflowing = if route.fits { 0.0 } else { shares.short * fullness.clamp(0.0, 1.0) };
    let disturbed = if route.may_have_strays { STRAYS_IN_SEGMENT } else { 0.0 };
    let long = shares.long_mixed + overflowing;
    let is_huge = buckets.len_at(route.lowest) > long * capacity * HUGE_SEGMENT_WINDOWS;
    let rounds = if is_huge { 2.0 } else { 1.0 };
    let work = (shares.short - overflowing) * window
        + shares.long_equal * (route.cost_in_order() + disturbed * PARTITION)
        + long * (rounds * PARTITION + EVEN_WINDOW);

    let has_long_equal = shares.long_equal > 0.0 || shares.equal_len > NEARLY_FULL * capacity;
    let partitions = if long > 0.0 { rounds } else { f32::from(has_long_equal) * disturbed };
    let searches = f32::from(route.passes > 1 || !route.fits);
    let waits =
        partitions * PARTITION_LATENCY + searches * SEARCH_LATENCY + window * WINDOW_LATENCY;

    let fixed_items = params.finishers as f32 * PASS_LATENCY_ITEMS;
    let latency = fixed_items / (len + fixed_items);
    let finish = (1.0 - latency) * work + latency * waits;
    Estimate {
        cost: route.passes as f32 + finish + RISK,
        bucket_len: shares.bucket_len(),
        finishing,
    }
}

/// The shares of all keys in each kind of bucket.
struct Shares {
    long_mixed: f32,
    long_equal: f32,
    short: f32,
    /// What mixed buckets add to the mean length of a short one.
    mixed_len: f32,
    /// What those of equal keys add.
    equal_len: f32,
}

impl Shares {
    #[inline(always)]
    fn bucket_len(&self) -> f32 {
        (self.mixed_len + self.equal_len).max(1.0)
    }
}

/// What the censuses say of the buckets at each level.
struct Buckets<'a, S> {
    census: &'a S,
    levels: u32,
    len: f32,
    samples: f32,
    capacity: f32,
}

impl<S: Fn(u32) -> Census> Buckets<'_, S> {
    /// What one pair of samples adds to the mean length of a bucket.
    #[inline(always)]
    fn unit(&self) -> f32 {
        self.len / (self.samples * self.samples)
    }

    /// What `pairs` add to the mean length of the buckets that hold a `share` of the keys.
    #[inline(always)]
    fn mean_len(&self, pairs: u32, share: f32) -> f32 {
        pairs as f32 * self.unit() / share.max(MIN_SHORT_SHARE)
    }

    #[inline(always)]
    fn shares(&self, Candidate { lowest, fits, .. }: Candidate) -> Shares {
        let census = (self.census)(lowest);
        let share = |count: u32| if fits { 0.0 } else { count as f32 / self.samples };
        let long_mixed = share(census.long_mixed_samples);
        let long_equal = share(census.long_equal_samples);
        let short = (1.0 - long_mixed - long_equal).max(0.0);
        let mixed_pairs = if fits { census.mixed_pairs } else { census.short_mixed_pairs };
        let mixed_len = self.mean_len(mixed_pairs, short);
        let equal_len = self.mean_len(census.short_equal_pairs, short);
        Shares { long_mixed, long_equal, short, mixed_len, equal_len }
    }

    /// How to start on the windows of short buckets, and what they cost.
    #[inline(always)]
    fn choose_finishing(&self, route: Candidate, shares: &Shares) -> (Finishing, f32) {
        let (whole_keys, bucket_len) = ((self.census)(0), shares.bucket_len());
        let distinct = distinct_keys(whole_keys).min(self.len);
        // A key shares its bucket with so many others that differ, if it counts each once.
        let others = distinct * self.len_at(route.lowest) / self.len;
        let crowding = self.crowding(route.lowest, bucket_len);
        let repeats = self.mean_len(whole_keys.short_equal_pairs, shares.short);
        let comparisons = crowding + repeats.max(1.0).min(bucket_len);

        if comparisons < INTERPOLATED_COMPARISONS && others > INTERPOLATED_OTHERS {
            let comparing = COMPARISON * comparisons;
            return match crowding < EVEN_CROWDING && self.are_even(route.lowest) {
                true => (Finishing::EvenWindows, EVEN_WINDOW + comparing),
                false => (Finishing::AnyWindows, EVEN_WINDOW + BUCKETS + comparing),
            };
        }
        let buckets_in_window = distinct * self.capacity / self.len;
        let unsorted = (others * (buckets_in_window / 2.0).max(1.0)).min(1.0);
        let strays = if route.may_have_strays { STRAYS_IN_WINDOW } else { 0.0 };
        let merged = (unsorted + strays * (self.capacity / self.samples).min(1.0)).min(1.0);
        let rounds = log2((bucket_len / MERGE_RUN).max(1.0)) * (others / MIXING_OTHERS).min(1.0);
        let merging = merged * MERGE + rounds * MERGE_ROUND;
        let finishing =
            if unsorted < FEW_UNSORTED { Finishing::SortedWindows } else { Finishing::AnyWindows };
        (finishing, route.cost_in_order() + merging)
    }

    /// The length of a key's bucket on average, where one of equal keys counts as empty. Where
    /// the sample is too small to show it, the level is taken to split the one above evenly.
    #[inline(always)]
    fn len_at(&self, level: u32) -> f32 {
        let pairs = |level: u32| match level < self.levels {
            true => (self.census)(level).mixed_pairs as f32,
            false => self.samples * self.samples,
        };
        let (seen, above) = (pairs(level), pairs(level + 1));
        // Ordered pairs come in twos, so their variance is twice their mean.
        let least = seen - DEVIATIONS * square_root(2.0 * seen);
        least.max((above.max(1.0) / RADIX as f32).min(seen + 2.0)) * self.unit()
    }

    /// How many keys would share a bin, if a bucket at `level` had one for each of its `len` keys.
    #[inline(always)]
    fn crowding(&self, mut level: u32, len: f32) -> f32 {
        // Bins skip the bits that are the same within each bucket.
        let plateau = PLATEAU * self.len_at(level);
        while level > 1 && self.len_at(level - 1) >= plateau {
            level -= 1;
        }
        let [here, next, after] =
            [0, 1, 2].map(|step| log2(self.len_at(level.saturating_sub(step))));
        let digits = log2(len) / RADIX_BITS as f32;
        let shrinking = (here - next) * digits.min(1.0) + (next - after) * (digits - 1.0).max(0.0);
        exp2(log2(len) - shrinking.max(0.0))
    }

    /// Whether the buckets at `level` are spread evenly within any window, and so are their keys.
    #[inline(always)]
    fn are_even(&self, mut level: u32) -> bool {
        if self.len_at(level.saturating_sub(1)) >= PLATEAU * self.len_at(level) {
            return false;
        }
        loop {
            let parent = self.len_at(level + 1);
            if parent < EVEN_FAN_OUT * self.len_at(level) {
                return false;
            }
            if parent >= (EVEN_PARENT_WINDOWS * self.capacity).min(self.len / 2.0) {
                return true;
            }
            level += 1;
        }
    }
}

/// Chao's estimate of how many keys differ, from those that the sample has once and twice.
#[inline(always)]
fn distinct_keys(whole_keys: Census) -> f32 {
    let singles = whole_keys.singles as f32;
    whole_keys.buckets as f32 + singles * singles / (2 * whole_keys.doubles + 1) as f32
}

const FRACTION_SCALE: f32 = (1 << (f32::MANTISSA_DIGITS - 1)) as f32;
const EXPONENT_BIAS: f32 = (f32::MAX_EXP - 1) as f32;

/// Within 0.09: the bits of a float are nearly its logarithm.
#[inline(always)]
fn log2(number: f32) -> f32 {
    number.to_bits() as f32 / FRACTION_SCALE - EXPONENT_BIAS
}

/// The inverse of [`log2`].
#[inline(always)]
fn exp2(exponent: f32) -> f32 {
    f32::from_bits(((exponent + EXPONENT_BIAS) * FRACTION_SCALE) as u32)
}

/// Within 7%.
#[inline(always)]
fn square_root(number: f32) -> f32 {
    exp2(log2(number) / 2.0)
}
