//! Seeded inputs.

use std::fmt;

use clap::ValueEnum;
use rand::distr::Distribution;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use rand_distr::Zipf;
use rayon::prelude::*;
use warpwise::Element;

/// Items drawn from one seed.
const CHUNK: usize = 1 << 16;
const FEW_VALUES: usize = 16;
const ZIPF_VALUES: usize = 1 << 20;

/// How a sort's keys are arranged, given a way to draw one.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Keys {
    /// Each drawn by itself
    #[default]
    Random,
    Sorted,
    Reversed,
    /// All the same
    Equal,
    /// 16 values
    Few,
    /// 2^20 values, the nth of them 1/n as common as the first
    Zipf,
    /// The bitwise AND of three
    And,
}

impl Keys {
    pub fn generate<T: Element>(
        self,
        len: usize,
        distribution: impl Distribution<T> + Sync,
    ) -> Vec<T> {
        let draw = |rng: &mut SmallRng| distribution.sample(rng);
        let order = |a: &T, b: &T| a.partial_cmp(b).expect("no key is NaN");
        let mut keys = match self {
            Self::Random | Self::Sorted | Self::Reversed => random(len, draw),
            Self::Equal => vec![random(1, draw)[0]; len],
            Self::Few => {
                let values = random(FEW_VALUES, draw);
                random(len, |rng| values[rng.random_range(..FEW_VALUES)])
            }
            Self::Zipf => {
                let values = random(ZIPF_VALUES, draw);
                let rank = Zipf::new(ZIPF_VALUES as f64, 1.0).expect("the parameters are valid");
                random(len, |rng| values[rank.sample(rng) as usize - 1])
            }
            Self::And => random(len, |rng| {
                let [mut key, second, third] = [(); 3].map(|()| draw(rng));
                let others = bytemuck::bytes_of(&second).iter().zip(bytemuck::bytes_of(&third));
                let bytes = bytemuck::bytes_of_mut(&mut key).iter_mut().zip(others);
                bytes.for_each(|(byte, (second, third))| *byte &= second & third);
                key
            }),
        };
        match self {
            Self::Sorted => keys.par_sort_unstable_by(order),
            Self::Reversed => keys.par_sort_unstable_by(|a, b| order(b, a)),
            _ => {}
        }
        keys
    }
}

impl fmt::Display for Keys {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

pub fn random<T: Element>(len: usize, draw: impl Fn(&mut SmallRng) -> T + Sync) -> Vec<T> {
    let mut items = bytemuck::zeroed_vec(len);
    fill(&mut items, draw);
    items
}

pub fn fill<T: Send>(items: &mut [T], draw: impl Fn(&mut SmallRng) -> T + Sync) {
    fill_by_index(items, |_, rng| draw(rng));
}

pub fn fill_by_index<T: Send>(items: &mut [T], draw: impl Fn(u64, &mut SmallRng) -> T + Sync) {
    items.par_chunks_mut(CHUNK).enumerate().for_each(|(seed, chunk)| {
        let mut rng = SmallRng::seed_from_u64(seed as u64);
        for (index, item) in (seed * CHUNK..).zip(chunk) {
            *item = draw(index as u64, &mut rng);
        }
    });
}

/// Combines the items that [`fill`] would draw, without storing them.
pub fn reduce_drawn<T: Send>(
    len: usize,
    draw: impl Fn(&mut SmallRng) -> T + Sync,
    combine: impl Fn(T, T) -> T + Sync,
) -> Option<T> {
    let chunks = (0..len.div_ceil(CHUNK)).into_par_iter().filter_map(|seed| {
        let mut rng = SmallRng::seed_from_u64(seed as u64);
        (seed * CHUNK..len).take(CHUNK).map(|_| draw(&mut rng)).reduce(&combine)
    });
    chunks.reduce_with(&combine)
}

/// A cheap one-to-one hash, in which each bit depends on all: a step of SplitMix64.
pub fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}
