//! A property test of the sort, on mixtures of the shapes that real keys have.

use std::env;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use warpwise::{Order, Stream};

use crate::devices::{checking, gpu};
use crate::reference::Item;
use crate::sort_check::{Case, scramble};

/// Draws the key at an index.
type Source = Box<dyn Fn(&mut SmallRng, u64) -> u64>;

fn low_bits(word: u64, count: u32) -> u64 {
    word & !u64::MAX.unbounded_shl(count)
}

/// Keys of one kind, whose parameters are random. They suit a type of `width` bits.
fn source(rng: &mut SmallRng, width: u32) -> Source {
    let (base, mask, bits) =
        (rng.random::<u64>(), rng.random::<u64>(), rng.random_range(0..=width));
    let groups = 1 + low_bits(rng.random(), rng.random_range(0..14));
    let group = move |rng: &mut SmallRng| scramble(base ^ rng.random_range(..groups));
    let small = move |rng: &mut SmallRng| low_bits(rng.random(), bits);
    match rng.random_range(0..11) {
        0 => Box::new(move |rng, _| small(rng)),
        // Either side of a carry: of zero, of the sign, or of any other.
        1 => {
            let middle = [0, 1 << (width - 1), base][rng.random_range(0..3)];
            Box::new(move |rng, _| middle.wrapping_add(small(rng)).wrapping_sub(small(rng)))
        }
        2 => Box::new(move |rng, _| group(rng)),
        3 => Box::new(move |rng, _| group(rng) ^ small(rng)),
        4 => Box::new(move |rng, _| group(rng).wrapping_add(small(rng) >> rng.random_range(0..8))),
        // Each byte depends on the others.
        5 => Box::new(move |rng, _| {
            low_bits(rng.random(), bits / 2).wrapping_mul(1 | 1 << (width / 2))
        }),
        6 => Box::new(move |rng, _| base ^ rng.random::<u64>() & mask & scramble(mask)),
        7 => Box::new(move |rng, _| low_bits(rng.random(), rng.random_range(0..=width))),
        8 => Box::new(move |rng, index| {
            base.wrapping_add(index * groups).wrapping_add(small(rng) % 64)
        }),
        9 => Box::new(move |_, index| base.wrapping_sub(index / groups)),
        _ => {
            let key = [0, u64::MAX, u64::MAX >> 1, base][rng.random_range(0..4)];
            Box::new(move |_, _| key)
        }
    }
}

/// Up to four kinds, of which some are so rare that no sample has them.
fn mixture<K: Item>(rng: &mut SmallRng, len: usize) -> Vec<K> {
    let width = 8 * size_of::<K>() as u32;
    let sources: Vec<(Source, u32)> = (0..rng.random_range(1..=4))
        .map(|_| (source(rng, width), [2, 2, 10, 5000][rng.random_range(0..4)]))
        .collect();
    let draw = |index: usize| {
        let chosen = sources.iter().skip(1).find(|(_, odds)| rng.random_ratio(1, *odds));
        let bits = chosen.unwrap_or(&sources[0]).0(rng, index as u64);
        bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<K>()])
    };
    (0..len).map(draw).collect()
}

fn check<K: Item>(stream: &Stream, seed: u64, most: usize) {
    let rng = &mut SmallRng::seed_from_u64(seed);
    let (len, width) = (rng.random_range(most / 20..most), 8 * size_of::<K>() as u32);
    let mut case = Case::new(stream, mixture::<K>(rng, len));
    case.order = if rng.random() { Order::Ascending } else { Order::Descending };
    case.is_in_place = rng.random();
    // Too few passes stand in for a sample that has misled the plan.
    case.passes = rng.random_bool(0.6).then(|| rng.random_range(1..=3));
    if rng.random_ratio(1, 5) {
        let start = rng.random_range(0..=width) * u32::from(rng.random::<bool>());
        case.bits = start..rng.random_range(start..=width);
    }
    println!("seed {seed}: {len} keys");
    let route = match rng.random_range(0..4) {
        0 => case.keys_alone(),
        1 => case.pairs::<u32>(),
        2 => case.pairs::<u64>(),
        _ => case.argsort(),
    };
    println!("{route:?}");
}

/// `SORT_MIXTURES` sets how many are tried.
fn check_seeds(default: u64, most: usize, stream: impl Fn(u64) -> Stream) {
    let count = env::var("SORT_MIXTURES").map_or(default, |count| count.parse().unwrap());
    let checks =
        [check::<u64>, check::<u32>, check::<i64>, check::<f32>, check::<f64>, check::<i32>];
    for (seed, check) in (0..count).zip(checks.into_iter().cycle()) {
        check(&stream(seed), seed, most);
    }
}

#[test]
fn emulator() {
    check_seeds(48, 40_000, |seed| checking(seed, if seed % 5 == 0 { 227 } else { 64 }));
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_sorts() {
    check_seeds(120, 3_000_000, |_| gpu());
}
