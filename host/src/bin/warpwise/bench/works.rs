//! What the benchmark times: each work's input, our call, and the right answer.

use std::fmt;

use anyhow::Result;
use clap::ValueEnum;
use rand::SeedableRng;
use rand::distr::{Distribution, StandardUniform};
use rand::rngs::SmallRng;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use warpwise::{Element, Order, Reduce, Scan, Sort, SortPairs, Sum};

use super::race::{Buffers, Race};
use super::report::Row;

/// Items drawn from one seed.
const CHUNK: usize = 1 << 16;
/// How far an `f32` sum of numbers in [0, 1) may lie from the `f64` one, relatively.
const F32_TOLERANCE: f64 = 1e-4;

/// `cub.cu` has a function of each name.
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
    PairsU32,
}

impl Work {
    pub fn measure(self, race: &Race<'_>) -> Result<Row> {
        match self {
            Self::ReduceU32 => reduce::<u32>(race),
            Self::ReduceF32 => reduce::<f32>(race),
            Self::ScanU32 => scan::<u32>(race),
            Self::ScanF32 => scan::<f32>(race),
            Self::ScanU64 => scan::<u64>(race),
            Self::SortU32 => sort::<u32>(race, StandardUniform),
            Self::SortF32 => sort::<f32>(race, StandardNormal),
            Self::SortU64 => sort::<u64>(race, StandardUniform),
            Self::PairsU32 => pairs(race),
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

fn random<T: Element>(len: usize, distribution: impl Distribution<T> + Sync) -> Vec<T> {
    let mut items = vec![T::zeroed(); len];
    items.par_chunks_mut(CHUNK).enumerate().for_each(|(seed, chunk)| {
        let mut rng = SmallRng::seed_from_u64(seed as u64);
        chunk.fill_with(|| distribution.sample(&mut rng));
    });
    items
}

fn reduce<T: Summand>(race: &Race<'_>) -> Result<Row>
where
    StandardUniform: Distribution<T>,
{
    let input: Vec<T> = random(race.len, StandardUniform);
    let sum = input.iter().fold(Default::default(), |sum, item| item.add_to(sum));
    let mut plan = Reduce::new(race.stream, Sum, race.len)?;
    let ours =
        |buffers: &mut Buffers<T>| plan.run_into(&buffers.input, buffers.output.slice_mut(..1)?);
    race.run((&input, &[]), 1, ours, |output, _| output[0].agrees(sum))
}

fn scan<T: Summand>(race: &Race<'_>) -> Result<Row>
where
    StandardUniform: Distribution<T>,
{
    let input: Vec<T> = random(race.len, StandardUniform);
    let mut plan = Scan::new(race.stream, Sum, race.len)?;
    let ours = |buffers: &mut Buffers<T>| plan.inclusive(&buffers.input, &mut buffers.output);
    race.run((&input, &[]), race.len, ours, |output, _| {
        let mut sum = Default::default();
        input.iter().zip(output).all(|(item, result)| {
            sum = item.add_to(sum);
            result.agrees(sum)
        })
    })
}

fn sort<T: Element>(race: &Race<'_>, distribution: impl Distribution<T> + Sync) -> Result<Row> {
    let input = random(race.len, distribution);
    let mut sorted = input.clone();
    sorted.par_sort_unstable_by(|a, b| a.partial_cmp(b).expect("no key is NaN"));
    let mut plan = Sort::new(race.stream, race.len)?;
    let ours =
        |buffers: &mut Buffers<T>| plan.run(&buffers.input, &mut buffers.output, Order::Ascending);
    race.run((&input, &[]), race.len, ours, |output, _| output == sorted)
}

fn pairs(race: &Race<'_>) -> Result<Row> {
    let keys: Vec<u32> = random(race.len, StandardUniform);
    let values: Vec<u32> = (0..race.len as u32).collect();
    // The values ascend, so sorting whole pairs gives the stable order.
    let mut sorted: Vec<(u32, u32)> =
        keys.par_iter().copied().zip_eq(values.par_iter().copied()).collect();
    sorted.par_sort_unstable();
    let mut plan = SortPairs::new(race.stream, race.len)?;
    let ours = |Buffers { input, output, values, sorted_values }: &mut Buffers<u32>| {
        plan.run(&*input, &*values, output, sorted_values, Order::Ascending)
    };
    race.run((&keys, &values), race.len, ours, |keys, values| {
        keys.iter().copied().zip(values.iter().copied()).eq(sorted.iter().copied())
    })
}
