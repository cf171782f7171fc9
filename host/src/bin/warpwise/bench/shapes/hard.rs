//! Keys that mislead a sort which plans from a sample.

use rand::RngExt;
use rand::rngs::SmallRng;
use rand_distr::Zipf;
use rayon::prelude::*;

use super::draws::{HOUR, SECOND, START, below, id, normal, round_to_bf16};
use super::shape::Fill::{F32, I32, U32, U64};
use super::shape::Shape;
use crate::bench::keys::{fill, mix, random};

/// Each of these is "one key in so many".
const OUTLIER_ODDS: u32 = 100_000;
const SENTINEL_ODDS: u32 = 100;
const UNROUNDED_ODDS: u32 = 2000;

const ZIPF_IDS: usize = 1 << 20;
const COMMON_KEY: u64 = 0x5a3c_96e1_7b48_d20f;
const CLUSTERS_IN_BYTE: u64 = 4;
const FIELD_GROUPS: u64 = 37;
const FIELD_BITS: u32 = 20;
const STRAY_IDS: u64 = 3000;
const SUBNETS: u64 = 5000;
const CHECKSUMMED_BITS: u32 = 18;
const NEAR_REPEAT_IDS: u64 = 50_000;
const BURSTS: u64 = 200;
const VOCABULARY: usize = 100_000;
const WORD_LETTERS: std::ops::RangeInclusive<usize> = 3..=12;
/// Each about as often as in English.
const LETTERS: &[u8] =
    b"aaaaaaaabbcccddddeeeeeeeeeeeeffgghhhhhhiiiiiiijkllllmmnnnnnnnooooooooppqrrrrrrsssssstttttttttuuuvwwxyyz";

pub const SHAPES: &[Shape] = &[
    Shape::new("outliers-u32", U32(|keys| fill(keys, |rng| mostly_below(rng, 1 << 26) as u32))),
    Shape::new("outliers-u64", U64(|keys| fill(keys, |rng| mostly_below(rng, 1 << 36)))),
    Shape::new("sentinels-u64", U64(|keys| fill(keys, time_or_sentinel))),
    Shape::new("zipf-u32", U32(|keys| zipf(keys, ZIPF_IDS, |rank| mix(rank as u64) as u32))),
    Shape::new("zipf-u64", U64(|keys| zipf(keys, ZIPF_IDS, |rank| mix(rank as u64)))),
    Shape::new("half-one-key-u64", U64(|keys| fill(keys, common_or_any))),
    Shape::new("log-uniform-u32", U32(|keys| fill(keys, |rng| log_uniform(rng, 32) as u32))),
    Shape::new("log-uniform-u64", U64(|keys| fill(keys, |rng| log_uniform(rng, 64)))),
    Shape::new("nested-clusters-u64", U64(|keys| fill(keys, nested_cluster))),
    Shape::new("two-fields-u64", U64(|keys| fill(keys, two_fields))),
    Shape::new("same-halves-u64", U64(|keys| fill(keys, twice))).with_bits(|_| 32 + FIELD_BITS),
    Shape::new("sparse-bits-u64", U64(|keys| fill(keys, sparse_bits))),
    Shape::new("noisy-bf16-f32", F32(|keys| fill(keys, noisy_bf16))),
    Shape::new("normal-i32", I32(|keys| fill(keys, |rng| (normal(rng) * 30_000.0) as i32))),
    Shape::new("sorted-u64", U64(sorted)),
    Shape::new("equal-u64", U64(|keys| fill(keys, |_| COMMON_KEY))),
    Shape::new("text-prefixes-u64", U64(text_prefixes)),
    Shape::new("ids-and-strays-u32", U32(|keys| fill(keys, id_or_stray))),
    Shape::new("subnets-u32", U32(|keys| fill(keys, address_in_subnet))),
    Shape::new("checksummed-u32", U32(|keys| fill(keys, checksummed))),
    Shape::new("near-repeats-u64", U64(|keys| fill(keys, near_repeat))),
    Shape::new("bursts-and-strays-u64", U64(|keys| fill(keys, burst_or_stray))),
];

fn mostly_below(rng: &mut SmallRng, end: u64) -> u64 {
    if rng.random_ratio(1, OUTLIER_ODDS) { rng.random() } else { below(rng, end) }
}

fn time_or_sentinel(rng: &mut SmallRng) -> u64 {
    if rng.random_ratio(1, SENTINEL_ODDS) { u64::MAX } else { START + below(rng, HOUR) }
}

/// The nth of `count` keys is 1/n as common as the first.
fn zipf<T: Send>(keys: &mut [T], count: usize, key_of_rank: impl Fn(usize) -> T + Sync) {
    let rank = Zipf::new(count as f64, 1.0).expect("the parameters are valid");
    fill(keys, |rng| key_of_rank(rng.sample(rank) as usize - 1));
}

fn common_or_any(rng: &mut SmallRng) -> u64 {
    if rng.random() { COMMON_KEY } else { rng.random() }
}

fn log_uniform(rng: &mut SmallRng, bits: u32) -> u64 {
    rng.random::<u64>() >> (u64::BITS - bits) >> rng.random_range(..bits)
}

/// Each byte comes from one of a few fixed words.
fn nested_cluster(rng: &mut SmallRng) -> u64 {
    (0..u64::BITS).step_by(8).fold(0, |key, shift| key | id(rng, CLUSTERS_IN_BYTE) & 0xff << shift)
}

fn two_fields(rng: &mut SmallRng) -> u64 {
    id(rng, FIELD_GROUPS) << 32 | below(rng, 1 << FIELD_BITS)
}

fn twice(rng: &mut SmallRng) -> u64 {
    let half = below(rng, 1 << FIELD_BITS);
    half << 32 | half
}

fn sparse_bits(rng: &mut SmallRng) -> u64 {
    let [first, second, third]: [u64; 3] = rng.random();
    first & second & third
}

fn noisy_bf16(rng: &mut SmallRng) -> f32 {
    let number = normal(rng);
    if rng.random_ratio(1, UNROUNDED_ODDS) { number } else { round_to_bf16(number) }
}

fn id_or_stray(rng: &mut SmallRng) -> u32 {
    let error = if rng.random_ratio(1, UNROUNDED_ODDS) { below(rng, 1 << 12) } else { 0 };
    (id(rng, STRAY_IDS) ^ error) as u32
}

/// A subnet has 4 to 19 bits for its hosts.
fn address_in_subnet(rng: &mut SmallRng) -> u32 {
    let subnet = id(rng, SUBNETS);
    let host_bits = 4 + (subnet >> 60);
    (subnet << host_bits | below(rng, 1 << host_bits)) as u32
}

fn checksummed(rng: &mut SmallRng) -> u32 {
    let serial = below(rng, 1 << CHECKSUMMED_BITS);
    (serial << (u32::BITS - CHECKSUMMED_BITS) | mix(serial) >> (32 + CHECKSUMMED_BITS)) as u32
}

fn near_repeat(rng: &mut SmallRng) -> u64 {
    id(rng, NEAR_REPEAT_IDS).wrapping_add(below(rng, 1000))
}

/// A burst dies away over about a second.
fn burst_or_stray(rng: &mut SmallRng) -> u64 {
    let time = START + id(rng, BURSTS) % HOUR + log_uniform(rng, SECOND.ilog2());
    if rng.random_ratio(1, OUTLIER_ODDS) { rng.random() } else { time }
}

fn sorted(keys: &mut [u64]) {
    fill(keys, |rng| rng.random());
    keys.par_sort_unstable();
}

fn text_prefixes(keys: &mut [u64]) {
    let vocabulary = random(VOCABULARY, |rng| {
        let mut prefix = [0; size_of::<u64>()];
        for letter in prefix.iter_mut().take(rng.random_range(WORD_LETTERS)) {
            *letter = LETTERS[rng.random_range(..LETTERS.len())];
        }
        u64::from_be_bytes(prefix)
    });
    zipf(keys, VOCABULARY, |rank| vocabulary[rank]);
}
