//! Racing a shape's or a file's keys, alone and with values, against a CUB that is told their bits.

use anyhow::{Context, Result};
use bytemuck::Pod;
use rayon::prelude::*;
use warpwise::{Order, Sort, SortPairs};

use super::cub::{Function, Operands};
use super::input::Input;
use super::race::{Race, Slices, Track};
use super::report::Report;
use super::row::Row;
use super::shapes::{Shape, with_fill};
use super::verify::{fingerprint, is_sorted_input};
use crate::values::{Dtype, Number, with_items};

const ORDER: Order = Order::Ascending;

#[derive(Clone, Copy)]
enum Kind {
    Sort,
    /// The values are the keys' indices.
    Pairs,
}

impl Kind {
    const BOTH: [Self; 2] = [Self::Sort, Self::Pairs];

    fn name(self) -> &'static str {
        match self {
            Self::Sort => "sort",
            Self::Pairs => "pairs",
        }
    }

    fn function(self, dtype: Dtype) -> String {
        format!("{}_bits_{dtype}", self.name())
    }
}

/// The functions of `cub.cu` that keys of this type are raced against.
pub fn functions(dtype: Dtype) -> [String; 2] {
    Kind::BOTH.map(|kind| kind.function(dtype))
}

/// The characters in the longest label of the keys called `name`.
pub fn label_width(name: &str) -> usize {
    "pairs-u64/".len() + name.chars().count()
}

pub fn race_shapes(
    track: Track<'_>,
    shapes: &[&Shape],
    lengths: &[usize],
    report: &mut Report,
) -> Result<()> {
    let (mut racer, mut memory) = (Racer::new(track), Memory::default());
    for shape in shapes {
        for &len in lengths {
            with_fill!(shape.fill, |fill| {
                let keys = memory.items(len);
                fill(keys);
                racer.race_both(shape.name, keys, shape.bits(len), report)?;
            });
        }
    }
    Ok(())
}

pub fn race_input(track: Track<'_>, input: &Input, report: &mut Report) -> Result<()> {
    let mut racer = Racer::new(track);
    with_items!(&input.keys, |keys| racer.race_both(&input.name, keys, input.bits(), report))
}

/// Host memory for items of any type. It is kept between races, as new pages are slow to touch.
#[derive(Default)]
struct Memory(Vec<u64>);

impl Memory {
    /// They hold whatever was there.
    fn items<T: Pod>(&mut self, len: usize) -> &mut [T] {
        let words = (len * size_of::<T>()).div_ceil(size_of::<u64>());
        if self.0.len() < words {
            self.0.clear();
            self.0.par_extend(rayon::iter::repeat_n(0, words));
        }
        &mut bytemuck::cast_slice_mut(&mut self.0)[..len]
    }
}

struct Racer<'a> {
    track: Track<'a>,
    /// 0, 1, 2 and so on, for the longest race so far.
    indices: Vec<u32>,
    sorted_keys: Memory,
    sorted_indices: Memory,
}

impl<'a> Racer<'a> {
    fn new(track: Track<'a>) -> Self {
        let (sorted_keys, sorted_indices) = Default::default();
        Self { track, indices: Vec::new(), sorted_keys, sorted_indices }
    }

    fn race_both<T: Number>(
        &mut self,
        name: &str,
        keys: &[T],
        bits: u32,
        report: &mut Report,
    ) -> Result<()> {
        let (Track { stream, baselines, offset }, len) = (self.track, keys.len());
        for kind in Kind::BOTH {
            let function = Function { name: kind.function(T::DTYPE), end_bit: Some(bits) };
            let work = format!("{}-{}", kind.name(), T::DTYPE);
            let race = Race { stream, baselines, function, work, keys: name.into(), len, offset };
            let row = self.measure(&race, kind, keys);
            report.add(row.with_context(|| format!("{}/{name} of {len} items", race.work))?)?;
        }
        Ok(())
    }

    fn measure<T: Number>(&mut self, race: &Race<'_>, kind: Kind, keys: &[T]) -> Result<Row> {
        match kind {
            Kind::Sort => {
                let mut plan = Sort::new(race.stream, race.len)?;
                self.run(race, keys, 0, |it| plan.run(it.input, it.output, ORDER))
            }
            Kind::Pairs => {
                let mut plan = SortPairs::new(race.stream, race.len)?;
                self.run(race, keys, race.len, |it| {
                    plan.run(it.input, it.second_input, it.output, it.second_output, ORDER)
                })
            }
        }
    }

    fn run<T: Number>(
        &mut self,
        race: &Race<'_>,
        keys: &[T],
        index_count: usize,
        ours: impl FnMut(Slices<'_, T>) -> warpwise::Result<()>,
    ) -> Result<Row> {
        self.indices.par_extend(self.indices.len() as u32..index_count as u32);
        let indices = &self.indices[..index_count];
        let input = fingerprint(keys, indices);
        let sorted_keys = self.sorted_keys.items(keys.len());
        let sorted_indices = self.sorted_indices.items(index_count);
        race.run_with((keys, indices), Operands::default(), ours, |who, found| {
            found.output.as_slice().copy_to_host(sorted_keys)?;
            found.second_output.as_slice().copy_to_host(sorted_indices)?;
            Ok(is_sorted_input(who, sorted_keys, sorted_indices, input))
        })
    }
}

#[cfg(test)]
mod tests {
    use warpwise::Device;

    use super::*;
    use crate::bench::shapes;
    use crate::values::Values;

    #[test]
    fn our_sorts_pass_on_the_emulator() -> Result<()> {
        let stream = Device::emulator().stream()?;
        let track = Track { stream: &stream, baselines: &[], offset: 1 };
        let mut report = Report::begin(stream.device().info(), &[], true, 0)?;
        let shapes = shapes::select(&["normal-i32".into(), "prices-f64".into()]);
        race_shapes(track, &shapes, &[5, 33, 1], &mut report)?;

        let floats = [f32::NAN, 0.0, -f32::NAN, -0.0, f32::from_bits(u32::MAX), -f32::INFINITY];
        for keys in [Values::F32(floats.repeat(2)), Values::I64(vec![1, i64::MIN, -1, 1])] {
            race_input(track, &Input { name: "keys.npy".into(), keys }, &mut report)?;
        }

        let report = serde_json::to_value(report)?;
        let rows = report["results"].as_array().unwrap();
        assert_eq!(rows.len(), 16);
        assert!(rows[0]["work"] == "sort-f64" && rows[0]["keys"] == "prices-f64");
        assert!(rows[15]["work"] == "pairs-i64" && rows[15]["keys"] == "keys.npy");
        Ok(())
    }
}
