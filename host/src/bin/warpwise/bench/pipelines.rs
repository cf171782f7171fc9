//! The works that are built on the scan: each one's input, our call, and the right answer.

use anyhow::Result;
use rand::RngExt;
use rayon::prelude::*;
use warpwise::{
    Binning, Buffer, Comparison, Histogram, ReduceByKey, RunLengths, SegmentedReduce,
    SegmentedScan, Select, SelectFlagged, Slice, Sum, Unique,
};

use super::cub::Operands;
use super::keys::random;
use super::race::{Contestant, Race, Slices};
use super::row::Row;

/// Half of all keys are below it. `cub.cu` has the same.
const MEDIAN: u32 = 1 << 31;
const MEAN_RUN: u32 = 8;
const ITEMS_IN_CELL: usize = 16;

/// What the output and the second output start with.
type Expected<'a> = [&'a [u32]; 2];

/// `extent` is CUB's number of bins or segments.
fn run(
    race: &Race<'_>,
    inputs: [&[u32]; 2],
    extent: usize,
    ours: impl FnMut(Slices<'_, u32>) -> warpwise::Result<()>,
    expected: Expected<'_>,
) -> Result<Row> {
    let operands = Operands { extent: extent as u64, ..Operands::default() };
    race.run_with(inputs.into(), operands, ours, |_, found| starts_with(found, expected))
}

fn starts_with(found: Slices<'_, u32>, expected: Expected<'_>) -> Result<bool> {
    let agrees = |found: Slice<'_, u32>, expected: &[u32]| -> Result<bool> {
        Ok(found.slice(..expected.len())?.to_vec()? == expected)
    };
    Ok(agrees(found.output.as_slice(), expected[0])?
        && agrees(found.second_output.as_slice(), expected[1])?)
}

fn uniform(len: usize) -> Vec<u32> {
    random(len, |rng| rng.random())
}

pub fn select(race: &Race<'_>) -> Result<Row> {
    let input = uniform(race.len);
    let expected: Vec<u32> = input.par_iter().copied().filter(|&item| item < MEDIAN).collect();
    let mut plan = Select::new(race.stream, Comparison::Less(MEDIAN), race.len)?;
    run(race, [&input, &[]], 0, |it| plan.run(it.input, it.output), [&expected, &[]])
}

pub fn select_flagged(race: &Race<'_>) -> Result<Row> {
    let input = uniform(race.len);
    let expected: Vec<u32> = input.par_iter().copied().filter(|&item| item < MEDIAN).collect();
    let flags: Vec<u8> = input.par_iter().map(|&item| (item < MEDIAN).into()).collect();
    let flags = Buffer::from_slice(race.stream, &flags)?;
    let operands = Operands { flags: flags.as_slice().address(), ..Operands::default() };
    let mut plan = SelectFlagged::new(race.stream, race.len)?;
    let ours = |it: Slices<'_, u32>| plan.run(it.input, &flags, it.output);
    race.run_with((&input, &[]), operands, ours, |_, found| starts_with(found, [&expected, &[]]))
}

/// CUB leaves the rejected items behind the others, in reverse.
pub fn partition(race: &Race<'_>) -> Result<Row> {
    let input = uniform(race.len);
    let (selected, rejected): (Vec<u32>, Vec<u32>) = input.par_iter().partition(|&&it| it < MEDIAN);
    let joined: Vec<u32> = selected.iter().chain(rejected.iter().rev()).copied().collect();
    let mut plan = Select::new(race.stream, Comparison::Less(MEDIAN), race.len)?;
    let ours = |it: Slices<'_, u32>| plan.partition(it.input, it.output, it.second_output);
    race.run_with((&input, &input), Operands::default(), ours, |who, found| match who {
        Contestant::Warpwise => starts_with(found, [&selected, &rejected]),
        Contestant::Cub => starts_with(found, [&joined, &[]]),
    })
}

/// Keys in runs of random lengths, the key of each run, and the sum of its `values`.
fn runs(values: &[u32]) -> [Vec<u32>; 3] {
    let mut key = 0;
    let mut keys = random(values.len(), |rng| u32::from(rng.random_ratio(1, MEAN_RUN)));
    let (mut run_keys, mut sums) = (Vec::new(), Vec::<u32>::new());
    for (step, &value) in keys.iter_mut().zip(values) {
        key += *step;
        match sums.last_mut().filter(|_| *step == 0) {
            Some(sum) => *sum = sum.wrapping_add(value),
            None => {
                run_keys.push(key);
                sums.push(value);
            }
        }
        *step = key;
    }
    [keys, run_keys, sums]
}

pub fn unique(race: &Race<'_>) -> Result<Row> {
    let [keys, run_keys, _] = runs(&vec![1; race.len]);
    let mut plan = Unique::new(race.stream, race.len)?;
    run(race, [&keys, &[]], 0, |it| plan.run(it.input, it.output), [&run_keys, &[]])
}

pub fn run_lengths(race: &Race<'_>) -> Result<Row> {
    let ones = vec![1; race.len];
    let [keys, run_keys, lengths] = runs(&ones);
    let mut plan = RunLengths::new(race.stream, race.len)?;
    let ours = |it: Slices<'_, u32>| plan.run(it.input, it.output, it.second_output);
    run(race, [&keys, &ones], 0, ours, [&run_keys, &lengths])
}

pub fn reduce_by_key(race: &Race<'_>) -> Result<Row> {
    let values = uniform(race.len);
    let [keys, run_keys, sums] = runs(&values);
    let mut plan = ReduceByKey::new(race.stream, Sum, race.len)?;
    let ours =
        |it: Slices<'_, u32>| plan.run(it.input, it.second_input, it.output, it.second_output);
    run(race, [&keys, &values], 0, ours, [&run_keys, &sums])
}

/// Integers below `spread`, in a bin each.
pub fn histogram(race: &Race<'_>, bins: u32, spread: u32) -> Result<Row> {
    let input = random(race.len, |rng| rng.random_range(..spread));
    let plan = Histogram::integers(race.stream, 0, bins as usize)?;
    count_bins(race, plan, &input, |item| item as usize)
}

/// Floats in [0, 1). `bins` is a power of two, so that both sides have the same edges.
pub fn float_histogram(race: &Race<'_>, bins: u32) -> Result<Row> {
    let input: Vec<f32> = random(race.len, |rng| rng.random());
    let plan = Histogram::even(race.stream, 0.0, 1.0, bins as usize)?;
    count_bins(race, plan, &input, |item| (item * bins as f32) as usize)
}

/// Our counts have 64 bits, and CUB's 32, with which it is fastest.
fn count_bins<T: warpwise::Element>(
    race: &Race<'_>,
    mut plan: Histogram<T>,
    input: &[T],
    bin_of: impl Fn(T) -> usize,
) -> Result<Row> {
    let mut expected = vec![0u32; plan.bins()];
    input.iter().for_each(|&item| expected[bin_of(item)] += 1);
    let counts = std::cell::RefCell::new(Buffer::zeroed(race.stream, plan.bins())?);
    let operands = Operands { extent: plan.bins() as u64, ..Operands::default() };
    let zeros = vec![0; plan.bins()];
    let ours = |it: Slices<'_, T>| plan.run(it.input, &mut *counts.borrow_mut());
    race.run_with((input, &zeros), operands, ours, |who, found| {
        Ok(match who {
            Contestant::Warpwise => {
                counts.borrow().to_vec()?.into_iter().eq(expected.iter().map(|&it| u64::from(it)))
            }
            Contestant::Cub => found.second_output.as_slice().to_vec()? == expected,
        })
    })
}

pub fn binning(race: &Race<'_>) -> Result<Row> {
    let cells = race.len.div_ceil(ITEMS_IN_CELL);
    let input = random(race.len, |rng| rng.random_range(..cells as u32));
    let mut order: Vec<u32> = (0..race.len as u32).collect();
    order.par_sort_by_key(|&index| input[index as usize]);
    let offsets: Vec<u32> = (0..=cells as u32)
        .into_par_iter()
        .map(|cell| order.partition_point(|&index| input[index as usize] < cell) as u32)
        .collect();
    let mut plan = Binning::new(race.stream, race.len)?;
    plan.defer_checks(true);
    let ours = |it: Slices<'_, u32>| plan.run(it.input, it.second_output, it.output);
    run(race, [&input, &vec![0; cells + 1]], 0, ours, [&order, &offsets])
}

/// How long segments are.
#[derive(Clone, Copy)]
pub enum Lengths {
    /// One in `n` has at least `n` items.
    PowerLaw,
    Even(usize),
}

impl Lengths {
    pub fn offsets(self, len: usize) -> Vec<u32> {
        let lengths = match self {
            Self::PowerLaw => random(len, |rng| (1.0 / rng.random::<f64>()) as u32),
            Self::Even(length) => vec![length as u32; len.div_ceil(length)],
        };
        let starts = lengths.into_iter().scan(0u32, |end, length| {
            let start = std::mem::replace(end, end.saturating_add(length));
            (start < len as u32).then_some(start)
        });
        starts.chain([len as u32]).collect()
    }
}

fn segments<'a>(items: &'a [u32], offsets: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
    offsets.windows(2).map(|pair| &items[pair[0] as usize..pair[1] as usize])
}

pub fn segmented_reduce(race: &Race<'_>, lengths: Lengths) -> Result<Row> {
    let (input, offsets) = (uniform(race.len), lengths.offsets(race.len));
    let sum = |segment: &[u32]| segment.iter().copied().fold(0, u32::wrapping_add);
    let sums: Vec<u32> = segments(&input, &offsets).map(sum).collect();
    let mut plan = SegmentedReduce::new(race.stream, Sum, race.len, sums.len())?;
    plan.defer_checks(true);
    let ours = |mut it: Slices<'_, u32>| {
        plan.run(it.input, it.second_input, it.output.slice_mut(..sums.len())?)
    };
    run(race, [&input, &offsets], sums.len(), ours, [&sums, &[]])
}

pub fn segmented_scan(race: &Race<'_>, lengths: Lengths) -> Result<Row> {
    let (input, offsets) = (uniform(race.len), lengths.offsets(race.len));
    let add = |sum: &mut u32, &item: &u32| {
        *sum = sum.wrapping_add(item);
        Some(*sum)
    };
    let sums: Vec<u32> = segments(&input, &offsets).flat_map(|it| it.iter().scan(0, add)).collect();
    let mut plan = SegmentedScan::new(race.stream, Sum, race.len, offsets.len() - 1)?;
    plan.defer_checks(true);
    let ours = |it: Slices<'_, u32>| plan.inclusive(it.input, it.second_input, it.output);
    run(race, [&input, &offsets], offsets.len() - 1, ours, [&sums, &[]])
}
