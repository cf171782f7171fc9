//! The random numbers that several shapes are made of.

use rand::RngExt;
use rand::rngs::SmallRng;
use rand_distr::StandardNormal;

use crate::bench::keys::mix;

/// Nanoseconds, as are all times here.
pub const SECOND: u64 = 1_000_000_000;
pub const HOUR: u64 = 3600 * SECOND;
/// The first timestamp, in December 2025.
pub const START: u64 = 1_766_700_000 * SECOND;

pub fn below(rng: &mut SmallRng, end: u64) -> u64 {
    rng.random_range(..end)
}

pub fn normal(rng: &mut SmallRng) -> f32 {
    rng.sample(StandardNormal)
}

/// One of `count` fixed random words.
pub fn id(rng: &mut SmallRng, count: u64) -> u64 {
    mix(below(rng, count))
}

/// The nearest bfloat16, with a tie going to the even one.
pub fn round_to_bf16(number: f32) -> f32 {
    let bits = number.to_bits();
    f32::from_bits((bits + 0x7fff + (bits >> 16 & 1)) & 0xffff_0000)
}
