//! How large a sample must be, and which of it to take as the bound.
//!
//! The number of the best k that a sample holds is at worst a Poisson variable. So is the number
//! among any other best share of the line. Both margins make a miss rarer than one in a million.

/// A bound is the `rank`th best of `samples`, which is a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Sampling {
    pub samples: u32,
    pub rank: u32,
}

impl Sampling {
    /// The smallest sample from `least` to `most` by which at least `k` of `len` items, and at most
    /// `room`, are all but sure to meet the bound. `least` is a power of two.
    #[inline(always)]
    pub fn new(len: u64, k: u32, room: u64, [least, most]: [u32; 2]) -> Option<Self> {
        let mut samples = least;
        while samples <= most && u64::from(samples) <= len {
            let stratum = len as f32 / samples as f32;
            let expected = k as f32 / stratum;
            let rank = (expected + 5.0 * root(expected) + 5.0) as u32;
            let most_strata = rank as f32 + 5.2 * root(rank as f32) + 10.0;
            if rank <= samples && most_strata * stratum <= room as f32 {
                return Some(Self { samples, rank });
            }
            samples *= 2;
        }
        None
    }
}

/// The square root, or up to 6% more.
#[inline(always)]
pub fn root(number: f32) -> f32 {
    f32::from_bits((number.to_bits() + 1f32.to_bits()) / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The chance that a Poisson variable with this mean is below `count`.
    fn below(mean: f64, count: u32) -> f64 {
        let mut log_term = -mean;
        let terms = (0..count).map(|number| {
            let term = log_term.exp();
            log_term += (mean / f64::from(number + 1)).ln();
            term
        });
        terms.sum()
    }

    #[test]
    fn a_bound_lets_too_few_or_too_many_through_less_than_once_in_a_million() {
        let mut cases = 0;
        for len in (11..34).map(|bits| 3 << bits) {
            for (k, room) in
                [1, 8, 50, 700, 2048].into_iter().flat_map(|k| [(k, 8192), (k, len / 16)])
            {
                let Some(Sampling { samples, rank }) = Sampling::new(len, k, room, [128, 8192])
                else {
                    continue;
                };
                let share = f64::from(samples) / len as f64;
                let too_few = 1.0 - below(f64::from(k) * share, rank);
                let too_many = below(room as f64 * share, rank);
                assert!(too_few + too_many < 1e-6, "{len} {k} {room}: {too_few} {too_many}");
                cases += 1;
            }
        }
        assert!(cases > 100);
    }
}
