//! Keys as programs really have them.

use rand::RngExt;
use rand::rngs::SmallRng;
use rand_distr::StandardNormal;

use super::draws::{HOUR, START, below, id, normal, round_to_bf16};
use super::morton;
use super::shape::Fill::{F32, F64, U32, U64};
use super::shape::Shape;
use crate::bench::keys::{fill, fill_by_index, mix};

const KEYS_IN_CELL: usize = 16;
const FEISTEL_ROUNDS: u64 = 4;
const MATRIX_BAND: u16 = 64;
/// The graph has 2^24 vertices.
const RMAT_SCALE: u32 = 24;
/// The running sums of Graph500's odds for the first three quadrants.
const RMAT_ODDS: [f32; 3] = [0.57, 0.76, 0.95];
/// A 1080p screen, in tiles of 16 by 16 pixels.
const TILE_COLUMNS: i32 = 120;
const TILE_ROWS: i32 = 68;
/// Events come every microsecond, and up to a millisecond late.
const EVENT_PERIOD: u64 = 1000;
const EVENT_DELAY: u64 = 1_000_000;

pub const SHAPES: &[Shape] = &[
    Shape::new("uniform-u32", U32(|keys| fill(keys, |rng| rng.random()))),
    Shape::new("uniform-u64", U64(|keys| fill(keys, |rng| rng.random()))),
    // Its user does not know, so CUB is not told.
    Shape::new("u32-below-2-16", U32(|keys| fill(keys, |rng| rng.random::<u16>().into()))),
    Shape::new("normal-f32", F32(|keys| fill(keys, normal))),
    Shape::new("normal-f64", F64(|keys| fill(keys, |rng| rng.sample(StandardNormal)))),
    Shape::new("unit-f32", F32(|keys| fill(keys, unit))),
    Shape::new("relu-f32", F32(|keys| fill(keys, relu))),
    Shape::new("bf16-in-f32", F32(|keys| fill(keys, |rng| round_to_bf16(normal(rng))))),
    Shape::new("prices-f64", F64(|keys| fill(keys, price))),
    Shape::new("permutation-u32", U32(permutation)).with_bits(bits_below),
    Shape::new("cells-u32", U32(cells)).with_bits(|len| bits_below(cell_count(len))),
    Shape::new("1k-ids-u32", U32(|keys| fill(keys, |rng| id(rng, 1000) as u32))),
    Shape::new("1m-ids-u32", U32(|keys| fill(keys, |rng| id(rng, 1_000_000) as u32))),
    Shape::new("100k-ids-u64", U64(|keys| fill(keys, |rng| id(rng, 100_000)))),
    Shape::new("4m-ids-u64", U64(|keys| fill(keys, |rng| id(rng, 1 << 22)))),
    Shape::new("hashed-group-and-row-u64", U64(|keys| fill(keys, group_and_row))),
    Shape::new("morton-sphere-u32", U32(morton::sphere)).with_bits(|_| morton::bits::<u32>()),
    Shape::new("morton-blobs-u32", U32(morton::blobs)).with_bits(|_| morton::bits::<u32>()),
    Shape::new("morton-sphere-u64", U64(morton::sphere)).with_bits(|_| morton::bits::<u64>()),
    Shape::new("morton-blobs-u64", U64(morton::blobs)).with_bits(|_| morton::bits::<u64>()),
    Shape::new("banded-matrix-u32", U32(|keys| fill(keys, matrix_entry))),
    Shape::new("rmat-edges-u64", U64(|keys| fill(keys, rmat_edge))).with_bits(|_| 32 + RMAT_SCALE),
    Shape::new("splats-u64", U64(|keys| fill(keys, splat))).with_bits(|_| 32 + tile_bits()),
    Shape::new("day-of-nanoseconds-u64", U64(|keys| fill(keys, time_of_day))),
    Shape::new("late-events-u64", U64(|keys| fill_by_index(keys, late_event))),
    Shape::new("small-signed-as-u64", U64(|keys| fill(keys, small_signed))),
];

/// The bits that hold every integer below `end`, and at least one.
fn bits_below(end: usize) -> u32 {
    end.next_power_of_two().ilog2().max(1)
}

/// In [0, 1), from 32 random bits as on a GPU, so that small numbers have full mantissas.
fn unit(rng: &mut SmallRng) -> f32 {
    (rng.random::<u32>() as f32 / (1u64 << 32) as f32).fract()
}

fn relu(rng: &mut SmallRng) -> f32 {
    let number = normal(rng);
    if number > 0.0 { number } else { 0.0 }
}

/// Log-normal, in whole cents.
fn price(rng: &mut SmallRng) -> f64 {
    (f64::from((normal(rng) + 3.0).exp()) * 100.0).round_ties_even() / 100.0
}

/// A shuffle is serial. A Feistel network permutes a power of four instead, and is applied again
/// until it lands among the keys.
fn permutation(keys: &mut [u32]) {
    let (len, half_bits) = (keys.len() as u64, bits_below(keys.len()).div_ceil(2));
    let low = (1 << half_bits) - 1;
    let step = |word: u64, round: u64| {
        (word & low) << half_bits | (word >> half_bits ^ mix(round << 32 | word & low)) & low
    };
    fill_by_index(keys, |mut word, _| {
        loop {
            word = (0..FEISTEL_ROUNDS).fold(word, step);
            if word < len {
                return word as u32;
            }
        }
    });
}

fn cell_count(len: usize) -> usize {
    (len / KEYS_IN_CELL).max(1)
}

fn cells(keys: &mut [u32]) {
    let count = cell_count(keys.len()) as u32;
    fill(keys, |rng| rng.random_range(..count));
}

fn group_and_row(rng: &mut SmallRng) -> u64 {
    id(rng, 3000) << 32 | below(rng, 1 << 32)
}

/// A row, and a column just right of the diagonal.
fn matrix_entry(rng: &mut SmallRng) -> u32 {
    let row: u16 = rng.random();
    u32::from(row) << 16 | u32::from(row.wrapping_add(rng.random_range(..MATRIX_BAND)))
}

/// A source and a target, which get a bit each from every choice of a quadrant.
fn rmat_edge(rng: &mut SmallRng) -> u64 {
    (0..RMAT_SCALE).fold(0, |edge, _| {
        let choice: f32 = rng.random();
        let quadrant: u64 = RMAT_ODDS.iter().map(|&odds| u64::from(choice > odds)).sum();
        edge << 1 | (quadrant >> 1) << 32 | quadrant & 1
    })
}

fn tile_bits() -> u32 {
    bits_below((TILE_COLUMNS * TILE_ROWS) as usize)
}

/// A Gaussian splat: a tile near the middle of the screen, and a log-normal depth.
fn splat(rng: &mut SmallRng) -> u64 {
    let mut place = |count: i32, spread: f32| {
        ((normal(rng) * spread + count as f32 / 2.0) as i32).rem_euclid(count)
    };
    let tile = place(TILE_COLUMNS, 25.0) + TILE_COLUMNS * place(TILE_ROWS, 14.0);
    let depth = (normal(rng) * 0.7 + 1.5).exp();
    (tile as u64) << 32 | u64::from(depth.to_bits())
}

fn time_of_day(rng: &mut SmallRng) -> u64 {
    START + below(rng, 24 * HOUR)
}

fn late_event(index: u64, rng: &mut SmallRng) -> u64 {
    START + index * EVENT_PERIOD + below(rng, EVENT_DELAY)
}

/// The negative half wraps round to the top of the range.
fn small_signed(rng: &mut SmallRng) -> u64 {
    rng.random_range(-1_000_000..1_000_000i64) as u64
}
