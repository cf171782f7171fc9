//! Each plan with a map beside its plain kin.

use anyhow::{Result, ensure};
use rand::RngExt;
use warpwise::{
    Buffer, Comparison, CustomMap, FilterMap, MapReduce, MapScan, Reduce, Scan, Select, Stream, Sum,
};
use warpwise_test_kernels::{CountBelow, Dot, InvertBelow};

use crate::support::{kernels_of, random, row};

/// The words that each side reads, which are many times L2.
const WORDS: usize = 1 << 27;
/// Half of all words are below this.
const BOUND: u32 = 1 << 31;

pub fn race(stream: &Stream) -> Result<()> {
    println!("| Work on {WORDS} words | With a map, µs | Plain, µs | Plain ÷ with a map |");
    println!("|---|--:|--:|--:|");
    dot_product(stream)?;
    let words = random(WORDS, |rng| rng.random());
    let input = Buffer::from_slice(stream, &words)?;
    counts(stream, &input, &words)?;
    selection(stream, &input, &words)
}

fn outputs<T: bytemuck::Pod>(stream: &Stream, len: usize) -> Result<[Buffer<T>; 2]> {
    Ok([Buffer::zeroed(stream, len)?, Buffer::zeroed(stream, len)?])
}

fn dot_product(stream: &Stream) -> Result<()> {
    const TOLERANCE: f64 = 1e-4;
    let floats = random(WORDS, |rng| rng.random::<f32>());
    let input = Buffer::from_slice(stream, &floats)?;
    let halves = (input.slice(..WORDS / 2)?, input.slice(WORDS / 2..)?);
    // SAFETY: the text has the kernels of that name, and `build-ptx --check` keeps it current.
    let map = unsafe { CustomMap::from_ptx(kernels_of("reduce_dot"), Dot) };
    let (mut mapped, mut plain) =
        (MapReduce::new(stream, map, WORDS / 2)?, Reduce::new(stream, Sum, WORDS)?);
    let [mut dot, mut sum] = outputs(stream, 1)?;
    row(
        (stream, "dot product of the halves"),
        || mapped.run_into(halves, &mut dot),
        || plain.run_into(&input, &mut sum),
    )?;
    let products = floats.iter().zip(&floats[WORDS / 2..]).map(|(x, y)| f64::from(x * y));
    let expected: [f64; 2] = [products.sum(), floats.iter().copied().map(f64::from).sum()];
    for (found, expected) in [dot, sum].iter().zip(expected) {
        let found = f64::from(found.to_vec()?[0]);
        ensure!((found / expected - 1.0).abs() < TOLERANCE, "a sum is {found}, not {expected}");
    }
    Ok(())
}

fn counts(stream: &Stream, input: &Buffer<u32>, words: &[u32]) -> Result<()> {
    // SAFETY: the text has the kernels of that name, and `build-ptx --check` keeps it current.
    let map = unsafe { CustomMap::from_ptx(kernels_of("count_below"), CountBelow(BOUND)) };
    let (mut mapped, mut plain) =
        (MapReduce::new(stream, map, WORDS)?, Reduce::new(stream, Sum, WORDS)?);
    let [mut count, mut sum] = outputs(stream, 1)?;
    row(
        (stream, "count"),
        || mapped.run_into((input,), &mut count),
        || plain.run_into(input, &mut sum),
    )?;
    let (mut mapped, mut plain) =
        (MapScan::new(stream, map, WORDS)?, Scan::new(stream, Sum, WORDS)?);
    let [mut counts, mut sums] = outputs(stream, WORDS)?;
    row(
        (stream, "running count"),
        || mapped.inclusive((input,), &mut counts),
        || plain.inclusive(input, &mut sums),
    )?;

    let mut expected = (0, 0);
    for (&word, found) in words.iter().zip(counts.to_vec()?.into_iter().zip(sums.to_vec()?)) {
        expected = (expected.0 + u32::from(word < BOUND), word.wrapping_add(expected.1));
        ensure!(found == expected, "a scan gave a wrong result");
    }
    ensure!((count.to_vec()?[0], sum.to_vec()?[0]) == expected, "a reduction gave a wrong result");
    Ok(())
}

fn selection(stream: &Stream, input: &Buffer<u32>, words: &[u32]) -> Result<()> {
    // SAFETY: the text has the kernels of that name, and `build-ptx --check` keeps it current.
    let map = unsafe { CustomMap::from_ptx(kernels_of("invert_below"), InvertBelow(BOUND)) };
    let (mut mapped, mut plain) =
        (FilterMap::new(stream, map, WORDS)?, Select::new(stream, Comparison::Less(BOUND), WORDS)?);
    let [mut inverted, mut kept] = outputs(stream, WORDS)?;
    row(
        (stream, "selection of half"),
        || mapped.run((input,), &mut inverted),
        || plain.run(input, &mut kept),
    )?;
    let expected = words.iter().copied().filter(|&word| word < BOUND);
    let inverted = inverted.slice(..mapped.count()?)?.to_vec()?;
    let is_right = inverted.iter().map(|word| !word).eq(expected.clone())
        && expected.eq(kept.slice(..plain.count()?)?.to_vec()?);
    ensure!(is_right, "a selection gave a wrong result");
    Ok(())
}
