//! The calls that `--host` times, and how each result is verified.

use std::cmp::Reverse;
use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::ValueEnum;
use rayon::prelude::*;
use warpwise::{Comparison, Order, Sum};

use super::race::Contestant;
use super::verify::{fingerprint, is_sorted_input};

const BIN_BITS: u32 = 8;
const K: usize = 2048;
const MIDDLE: u32 = 1 << 31;

#[derive(Clone, Copy, ValueEnum)]
pub enum Call {
    Sort,
    /// With u32 values
    Pairs,
    Argsort,
    Scan,
    Reduce,
    /// The keys below 2^31
    Select,
    Unique,
    /// 256 bins
    Histogram,
    /// The greatest 2,048
    Top,
}

pub struct Outcome {
    pub time: Duration,
    /// Those of the input, and of the results.
    pub bytes: [usize; 2],
    pub is_right: bool,
}

impl Call {
    pub fn run(self, mut keys: Vec<u32>) -> Result<Outcome> {
        let (len, bytes, mut time) = (keys.len(), size_of_val(&keys[..]), Duration::ZERO);
        let sides = |output: usize| [bytes, output];
        let (bytes, is_right) = match self {
            Self::Sort => {
                let input = fingerprint(&keys, &[]);
                timed(&mut time, || warpwise::sort(&mut keys, Order::Ascending))?;
                (sides(bytes), is_sorted_input(Contestant::Warpwise, &keys, &[], input))
            }
            Self::Pairs => {
                let end = u32::try_from(len).context("u32 values cannot number so many keys")?;
                let mut values: Vec<u32> = (0..end).into_par_iter().collect();
                let input = fingerprint(&keys, &values);
                timed(&mut time, || {
                    warpwise::sort_pairs(&mut keys, &mut values, Order::Ascending)
                })?;
                ([2 * bytes; 2], is_sorted_input(Contestant::Warpwise, &keys, &values, input))
            }
            Self::Argsort => {
                let indices = timed(&mut time, || warpwise::argsort(&keys, Order::Ascending))?;
                let rank = |at: usize| (keys[at], at);
                let rises = indices.par_windows(2).all(|two| rank(two[0]) < rank(two[1]));
                (sides(size_of_val(&indices[..])), indices.len() == len && rises)
            }
            Self::Scan => {
                let sums = timed(&mut time, || warpwise::inclusive_scan(&keys, Sum))?;
                let before = |at: usize| at.checked_sub(1).map_or(0, |before| sums[before]);
                let is_step = |at: usize| sums[at] == before(at).wrapping_add(keys[at]);
                (sides(bytes), sums.len() == len && (0..len).into_par_iter().all(is_step))
            }
            Self::Reduce => {
                let sum = timed(&mut time, || warpwise::reduce(&keys, Sum))?;
                (
                    sides(size_of_val(&sum)),
                    sum == keys.par_iter().copied().reduce(|| 0, u32::wrapping_add),
                )
            }
            Self::Select => {
                let kept = timed(&mut time, || warpwise::select(&keys, Comparison::Less(MIDDLE)))?;
                (
                    sides(size_of_val(&kept[..])),
                    are_those_where(&kept, &keys, |at| keys[at] < MIDDLE),
                )
            }
            Self::Unique => {
                let kept = timed(&mut time, || warpwise::unique(&keys))?;
                let is_first = |at: usize| at == 0 || keys[at - 1] != keys[at];
                (sides(size_of_val(&kept[..])), are_those_where(&kept, &keys, is_first))
            }
            Self::Histogram => {
                let (end, bins) = (2.0 * f64::from(MIDDLE), 1 << BIN_BITS);
                let counts = timed(&mut time, || warpwise::histogram(&keys, 0.0, end, bins))?;
                (sides(size_of_val(&counts[..])), counts == count_bins(&keys))
            }
            Self::Top => {
                let k = K.min(len);
                let (best, places) =
                    timed(&mut time, || warpwise::top_k(&keys, k, Order::Descending))?;
                let rank = |at: usize| (Reverse(keys[at]), at);
                let is_right = places.iter().map(|&at| keys[at]).eq(best.iter().copied())
                    && places.len() == k
                    && places.is_sorted_by(|&a, &b| rank(a) < rank(b))
                    && (0..len)
                        .into_par_iter()
                        .filter(|&at| rank(at) <= rank(places[k - 1]))
                        .count()
                        == k;
                (sides(size_of_val(&best[..]) + size_of_val(&places[..])), is_right)
            }
        };
        Ok(Outcome { time, bytes, is_right })
    }
}

fn timed<R>(time: &mut Duration, call: impl FnOnce() -> R) -> R {
    let start = Instant::now();
    let result = call();
    *time = start.elapsed();
    result
}

/// Whether `kept` has the keys at the places where `holds`, in their order.
fn are_those_where(kept: &[u32], keys: &[u32], holds: impl Fn(usize) -> bool + Sync) -> bool {
    const PART: usize = 1 << 20;
    let part = |index: usize| (index * PART..keys.len()).take(PART).filter(|&at| holds(at));
    let counts: Vec<usize> =
        (0..keys.len().div_ceil(PART)).into_par_iter().map(|at| part(at).count()).collect();
    let mut rest = kept;
    let shares: Option<Vec<_>> = counts.into_iter().map(|count| rest.split_off(..count)).collect();
    let is_right = |(index, share): (usize, &[u32])| part(index).map(|at| &keys[at]).eq(share);
    rest.is_empty() && shares.is_some_and(|shares| shares.into_par_iter().enumerate().all(is_right))
}

fn count_bins(keys: &[u32]) -> Vec<usize> {
    let none = || vec![0; 1 << BIN_BITS];
    let count = |mut counts: Vec<usize>, key: &u32| {
        counts[(key >> (u32::BITS - BIN_BITS)) as usize] += 1;
        counts
    };
    keys.par_iter()
        .fold(none, count)
        .reduce(none, |a, b| a.iter().zip(b).map(|(a, b)| a + b).collect())
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::keys::Keys;

    #[test]
    fn every_call_passes_its_own_verification() {
        for call in Call::value_variants() {
            let keys = Keys::Few.generate(3000, rand::distr::StandardUniform);
            assert!(call.run(keys).unwrap().is_right, "{call}");
        }
    }

    #[test]
    fn a_selection_with_a_key_too_many_too_few_or_changed_is_rejected() {
        let accepts = |kept: &[u32]| are_those_where(kept, &[5, 6, 7], |at| at != 1);
        assert!(accepts(&[5, 7]));
        assert!(!accepts(&[5, 7, 7]) && !accepts(&[5]) && !accepts(&[7, 5]));
    }
}
