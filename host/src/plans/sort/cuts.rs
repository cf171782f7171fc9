//! Where to cut sorted runs, so that the parts before the cuts are the first items of their merge.

use std::hint::select_unpredictable;
use std::ops::Range;

/// Runs that lie one after another, and are used up from their fronts.
pub struct Runs<'a, K, R> {
    keys: &'a [K],
    /// It ascends within each run, and is equal for equal keys.
    rank: R,
    rests: Vec<Range<usize>>,
}

impl<'a, K: Copy, R: Fn(K) -> u64> Runs<'a, K, R> {
    /// Each but the last has `run_len` keys.
    pub fn new(keys: &'a [K], run_len: usize, rank: R) -> Self {
        let starts = (0..keys.len()).step_by(run_len);
        Self { keys, rank, rests: starts.map(|at| at..keys.len().min(at + run_len)).collect() }
    }

    /// Takes exactly the next `len` items of a stable merge, as a part of each run.
    ///
    /// It halves the range of ranks in which the last of them lies, so no keys take over 64 steps.
    pub fn take(&mut self, len: usize) -> Vec<Range<usize>> {
        // What lies before a run's window is taken, and what lies after it is not.
        let mut windows: Vec<_> =
            self.rests.iter().map(|rest| rest.start..rest.end.min(rest.start + len)).collect();
        let mut wanted = len;
        while let Some(pivot) = self.pivot(&windows).filter(|_| wanted > 0) {
            let counts = self.counts_up_to(pivot, &windows);
            let left = wanted.checked_sub(counts.iter().sum());
            for (window, count) in windows.iter_mut().zip(counts) {
                match left {
                    Some(_) => window.start += count,
                    None => window.end = window.start + count,
                }
            }
            wanted = left.unwrap_or(wanted);
        }
        // Any that are still wanted are equal, so the earlier runs give them.
        let cut = |(rest, window): (&mut Range<usize>, Range<usize>)| {
            let equal = wanted.min(window.len());
            wanted -= equal;
            let end = window.start + equal;
            std::mem::replace(&mut rest.start, end)..end
        };
        self.rests.iter_mut().zip(windows).map(cut).collect()
    }

    /// Those in each window. The searches take their steps together, so that their cache misses overlap.
    fn counts_up_to(&self, pivot: u64, windows: &[Range<usize>]) -> Vec<usize> {
        let mut searches = windows.to_vec();
        while searches.iter().any(|search| !search.is_empty()) {
            for search in searches.iter_mut().filter(|search| search.start < search.end) {
                let middle = search.start.midpoint(search.end);
                let is_within = (self.rank)(self.keys[middle]) <= pivot;
                search.start = select_unpredictable(is_within, middle + 1, search.start);
                search.end = select_unpredictable(is_within, search.end, middle);
            }
        }
        searches.iter().zip(windows).map(|(found, window)| found.start - window.start).collect()
    }

    /// A rank that parts the keys in the windows, unless they are all equal.
    fn pivot(&self, windows: &[Range<usize>]) -> Option<u64> {
        let open = windows.iter().filter(|window| !window.is_empty());
        let least = open.clone().map(|window| (self.rank)(self.keys[window.start])).min()?;
        let greatest = open.map(|window| (self.rank)(self.keys[window.end - 1])).max()?;
        (least < greatest).then(|| least.midpoint(greatest))
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_parts_are_those_of_a_stable_merge() {
        let mut rng = StdRng::seed_from_u64(20);
        for _ in 0..500 {
            let (len, run_len) = (rng.random_range(1..300), rng.random_range(1..60));
            let (shift, is_skewed) = (rng.random_range(0..=64), rng.random_bool(0.3));
            let mut key = |_| {
                let shift = if is_skewed { rng.random_range(0..=64) } else { shift };
                !rng.random::<u64>().unbounded_shr(shift)
            };
            let mut keys: Vec<u64> = (0..len).map(&mut key).collect();
            keys.chunks_mut(run_len).for_each(<[u64]>::sort);
            let mut merged: Vec<usize> = (0..len).collect();
            merged.sort_by_key(|&index| keys[index]);

            let mut runs = Runs::new(&keys, run_len, |key| key);
            for piece in merged.chunks_mut(rng.random_range(1..80)) {
                piece.sort();
                assert_eq!(runs.take(piece.len()).into_iter().flatten().collect::<Vec<_>>(), piece);
            }
        }
    }
}
