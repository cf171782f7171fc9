//! One row of a table.

use anyhow::{Context, Result};
use rand::RngExt;
use rand_distr::StandardNormal;
use warpwise::{Axis, Buffer, Element, Reduce, Sum};

use crate::bench::cub::{Function, Operands};
use crate::bench::keys::random;
use crate::bench::race::{Contestant, Race, Slices, Track};
use crate::bench::report::Report;
use crate::bench::row::{Cell, Row};

pub struct Case<'a> {
    pub track: Track<'a>,
    pub work: &'a str,
    /// Its function in `cub.cu`, or none.
    pub baseline: &'a str,
    pub keys: &'a str,
    pub shape: [usize; 3],
    pub k: Option<usize>,
}

pub fn normal(len: usize) -> Vec<f32> {
    random(len, |rng| rng.sample(StandardNormal))
}

impl<'a> Case<'a> {
    pub fn new(track: Track<'a>, work: &'a str, baseline: &'a str, shape: [usize; 3]) -> Self {
        Self { track, work, baseline, keys: "random", shape, k: None }
    }

    pub fn axis(&self) -> Result<Axis> {
        Ok(Axis::new(&self.shape, 1)?)
    }

    /// Races as [`Race::run_with`] does. CUB also gets any `offsets` of rows, and their number or else k.
    pub fn run<T: Element>(
        &self,
        (inputs, offsets): ((&[T], &[u32]), &[u32]),
        report: &mut Report,
        ours: impl FnMut(Slices<'_, T>) -> warpwise::Result<()>,
        is_right: impl FnMut(Contestant, Slices<'_, T>) -> Result<bool>,
    ) -> Result<()> {
        let (Track { stream, baselines, offset }, len) = (self.track, inputs.0.len());
        let function = Function { name: self.baseline.to_owned(), end_bit: None };
        let race = Race {
            stream,
            baselines,
            function,
            work: self.work.to_owned(),
            keys: self.keys.to_owned(),
            len,
            offset,
        };
        let on_device = Buffer::from_slice(stream, offsets)?;
        let extent = self.k.unwrap_or(offsets.len().saturating_sub(1)) as u64;
        let operands =
            Operands { flags: on_device.as_slice().address(), extent, ..Operands::default() };
        let row = race
            .run_with(inputs, operands, ours, is_right)
            .with_context(|| format!("{} of {:?}", self.work, self.shape))?;

        let (words, mut total) =
            (Buffer::<u32>::zeroed(stream, size_of_val(inputs.0) / 4)?, Buffer::zeroed(stream, 1)?);
        let mut read = Reduce::new(stream, Sum, words.len())?;
        let read_us = race.median_us(|| Ok(read.run_into(&words, &mut total)?))?;
        report.add(Row { cell: Some(Cell { shape: self.shape, k: self.k, read_us }), ..row })
    }
}
