//! What the benchmark times: each work's input, our call, and the right answer.

use std::fmt;

use anyhow::Result;
use clap::ValueEnum;
use rand::RngExt;
use rand::distr::{Distribution, StandardUniform};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use warpwise::{Argsort, Element, Order, Reduce, Scan, Sort, SortPairs, Sum};

use super::cub::Function;
use super::keys::{Keys, random};
use super::pipelines::{self, Lengths};
use super::race::{Race, Slices, Track};
use super::row::Row;
use super::verify::fingerprint;

/// How far an `f32` sum of numbers in [0, 1) may lie from the `f64` one, relatively.
const F32_TOLERANCE: f64 = 1e-4;
const ORDER: Order = Order::Ascending;

#[derive(Clone, Copy, ValueEnum)]
pub enum Work {
    ReduceU32,
    ReduceF32,
    ScanU32,
    ScanF32,
    ScanU64,
    SortU32,
    SortF32,
    SortU64,
    /// Keys of 32 bits that are below 2^16
    SortU32Low,
    PairsU32,
    ArgsortU32,
    Select,
    SelectFlagged,
    Partition,
    Unique,
    RunLengths,
    ReduceByKey,
    #[value(name = "histogram-2")]
    Histogram2,
    #[value(name = "histogram-256")]
    Histogram256,
    #[value(name = "histogram-4096")]
    Histogram4096,
    #[value(name = "histogram-65536")]
    Histogram65536,
    /// 4,096 bins, and every item in the first
    HistogramOneBin,
    /// 4,096 bins of an even range
    HistogramF32,
    Binning,
    /// Segments whose lengths follow a power law
    SegmentedReduce,
    /// Segments of 1,000 items
    SegmentedReduceEven,
    /// Segments whose lengths follow a power law
    SegmentedScan,
}

impl Work {
    pub fn measure(self, track: Track<'_>, keys: Keys, len: usize) -> Result<Row> {
        let Track { stream, baselines, offset } = track;
        let function = Function { name: self.baseline(), end_bit: None };
        let work = self.to_string();
        let race = &Race { stream, baselines, function, work, keys: keys.to_string(), len, offset };
        match self {
            Self::ReduceU32 => reduce::<u32>(race),
            Self::ReduceF32 => reduce::<f32>(race),
            Self::ScanU32 => scan::<u32>(race),
            Self::ScanF32 => scan::<f32>(race),
            Self::ScanU64 => scan::<u64>(race),
            Self::SortU32 => sort::<u32>(race, keys, StandardUniform),
            Self::SortF32 => sort::<f32>(race, keys, StandardNormal),
            Self::SortU64 => sort::<u64>(race, keys, StandardUniform),
            Self::SortU32Low => sort(race, keys, StandardUniform.map(|key: u16| u32::from(key))),
            Self::PairsU32 => {
                let mut plan = SortPairs::new(race.stream, race.len)?;
                pairs(race, keys, true, |it| {
                    plan.run(it.input, it.second_input, it.output, it.second_output, ORDER)
                })
            }
            Self::ArgsortU32 => {
                let mut plan = Argsort::new(race.stream, race.len)?;
                pairs(race, keys, false, |it| plan.run(it.input, it.second_output, ORDER))
            }
            Self::Select => pipelines::select(race),
            Self::SelectFlagged => pipelines::select_flagged(race),
            Self::Partition => pipelines::partition(race),
            Self::Unique => pipelines::unique(race),
            Self::RunLengths => pipelines::run_lengths(race),
            Self::ReduceByKey => pipelines::reduce_by_key(race),
            Self::Histogram2 => pipelines::histogram(race, 2, 2),
            Self::Histogram256 => pipelines::histogram(race, 256, 256),
            Self::Histogram4096 => pipelines::histogram(race, 4096, 4096),
            Self::Histogram65536 => pipelines::histogram(race, 65_536, 65_536),
            Self::HistogramOneBin => pipelines::histogram(race, 4096, 1),
            Self::HistogramF32 => pipelines::float_histogram(race, 4096),
            Self::Binning => pipelines::binning(race),
            Self::SegmentedReduce => pipelines::segmented_reduce(race, Lengths::PowerLaw),
            Self::SegmentedReduceEven => pipelines::segmented_reduce(race, Lengths::Even(1000)),
            Self::SegmentedScan => pipelines::segmented_scan(race, Lengths::PowerLaw),
        }
    }

    pub fn is_sort(self) -> bool {
        ["sort", "pairs"].iter().any(|kind| self.baseline().starts_with(kind))
    }

    /// Its function in `cub.cu`, if that release of CUB has one.
    fn baseline(self) -> String {
        match self {
            Self::SortU32Low => Self::SortU32.baseline(),
            Self::ArgsortU32 => Self::PairsU32.baseline(),
            // The C library has a `select`.
            Self::Select => "select_below".to_owned(),
            Self::SegmentedReduceEven => Self::SegmentedReduce.baseline(),
            Self::Histogram2
            | Self::Histogram256
            | Self::Histogram4096
            | Self::Histogram65536
            | Self::HistogramOneBin => "histogram_u32".to_owned(),
            _ => self.to_string().replace('-', "_"),
        }
    }
}

impl fmt::Display for Work {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

/// An item whose sums can be checked on the host.
trait Summand: Element {
    type Reference: Copy + Default;

    fn add_to(self, sum: Self::Reference) -> Self::Reference;
    fn agrees(self, sum: Self::Reference) -> bool;
}

macro_rules! exact_summand {
    ($type:ty) => {
        impl Summand for $type {
            type Reference = Self;

            fn add_to(self, sum: Self) -> Self {
                sum.wrapping_add(self)
            }

            fn agrees(self, sum: Self) -> bool {
                self == sum
            }
        }
    };
}

exact_summand!(u32);
exact_summand!(u64);

impl Summand for f32 {
    type Reference = f64;

    fn add_to(self, sum: f64) -> f64 {
        sum + f64::from(self)
    }

    fn agrees(self, sum: f64) -> bool {
        (f64::from(self) - sum).abs() <= F32_TOLERANCE * sum
    }
}

fn reduce<T: Summand>(race: &Race<'_>) -> Result<Row>
where
    StandardUniform: Distribution<T>,
{
    let input: Vec<T> = random(race.len, |rng| rng.random());
    let sum = input.iter().fold(Default::default(), |sum, item| item.add_to(sum));
    let mut plan = Reduce::new(race.stream, Sum, race.len)?;
    let ours = |mut it: Slices<'_, T>| plan.run_into(it.input, it.output.slice_mut(..1)?);
    race.run((&input, &[]), 1, ours, |output, _| output[0].agrees(sum))
}

fn scan<T: Summand>(race: &Race<'_>) -> Result<Row>
where
    StandardUniform: Distribution<T>,
{
    let input: Vec<T> = random(race.len, |rng| rng.random());
    let mut plan = Scan::new(race.stream, Sum, race.len)?;
    let ours = |it: Slices<'_, T>| plan.inclusive(it.input, it.output);
    race.run((&input, &[]), race.len, ours, |output, _| {
        let mut sum = Default::default();
        input.iter().zip(output).all(|(item, result)| {
            sum = item.add_to(sum);
            result.agrees(sum)
        })
    })
}

fn sort<T: Element>(
    race: &Race<'_>,
    keys: Keys,
    distribution: impl Distribution<T> + Sync,
) -> Result<Row> {
    let input = keys.generate(race.len, distribution);
    let (mut plan, expected) = (Sort::new(race.stream, race.len)?, fingerprint(&input, &[]));
    let ours = |it: Slices<'_, T>| plan.run(it.input, it.output, ORDER);
    race.run((&input, &[]), race.len, ours, |output, _| {
        output.par_windows(2).all(|pair| pair[0] <= pair[1]) && fingerprint(output, &[]) == expected
    })
}

/// The values are the keys' indices. CUB is given them also for an argsort.
fn pairs(
    race: &Race<'_>,
    keys: Keys,
    has_sorted_keys: bool,
    ours: impl FnMut(Slices<'_, u32>) -> warpwise::Result<()>,
) -> Result<Row> {
    let keys: Vec<u32> = keys.generate(race.len, StandardUniform);
    let indices: Vec<u32> = (0..race.len as u32).into_par_iter().collect();
    let pair = |index: u32| (keys.get(index as usize), index);
    race.run((&keys, &indices), race.len * usize::from(has_sorted_keys), ours, |sorted, indices| {
        indices.par_windows(2).all(|two| pair(two[0]) < pair(two[1]))
            && pair(indices[0]).0.is_some()
            && sorted.par_iter().zip(indices).all(|(key, &index)| pair(index).0 == Some(key))
    })
}
