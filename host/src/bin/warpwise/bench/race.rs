//! Timing and verifying every contestant in the same way.

use anyhow::{Result, ensure};
use warpwise::{Buffer, Element, Slice, SliceMut, Stream};

use super::cub::{Cub, Function, Operands};
use super::row::Row;

const WARM_UPS: usize = 3;
/// The median of this many calls is reported.
pub const TIMED_CALLS: usize = 21;

/// What all races of a run share.
#[derive(Clone, Copy)]
pub struct Track<'a> {
    pub stream: &'a Stream,
    pub baselines: &'a [Cub],
    /// The items before each slice in its buffer.
    pub offset: usize,
}

/// One cell of the benchmark.
pub struct Race<'a> {
    pub stream: &'a Stream,
    pub baselines: &'a [Cub],
    /// What the baselines run, if they have it.
    pub function: Function,
    /// The names in its row.
    pub work: String,
    pub keys: String,
    pub len: usize,
    /// The items before each slice in its buffer.
    pub offset: usize,
}

/// The device memory of a race. Each output is as long as its input, and the second pair may be empty.
pub struct Slices<'a, T> {
    pub input: Slice<'a, T>,
    pub output: SliceMut<'a, T>,
    pub second_input: Slice<'a, u32>,
    pub second_output: SliceMut<'a, u32>,
}

#[derive(Clone, Copy)]
pub enum Contestant {
    Warpwise,
    Cub,
}

struct Buffers<T> {
    items: [Buffer<T>; 2],
    values: [Buffer<u32>; 2],
    offset: usize,
}

impl<T: Element> Buffers<T> {
    fn slices(&mut self) -> warpwise::Result<Slices<'_, T>> {
        let ([input, output], [values, sorted_values]) = (&mut self.items, &mut self.values);
        Ok(Slices {
            input: input.slice(self.offset..)?,
            output: output.slice_mut(self.offset..)?,
            second_input: values.slice(self.offset..)?,
            second_output: sorted_values.slice_mut(self.offset..)?,
        })
    }
}

impl Race<'_> {
    /// [`Self::run_with`], where `is_right` judges the first `output_len` items of the output, and
    /// the second output.
    pub fn run<T: Element>(
        &self,
        inputs: (&[T], &[u32]),
        output_len: usize,
        ours: impl FnMut(Slices<'_, T>) -> warpwise::Result<()>,
        is_right: impl Fn(&[T], &[u32]) -> bool,
    ) -> Result<Row> {
        self.run_with(inputs, Operands::default(), ours, |_, found| {
            let output = found.output.as_slice().slice(..output_len)?.to_vec()?;
            Ok(is_right(&output, &found.second_output.as_slice().to_vec()?))
        })
    }

    /// Times `ours`, each CUB and a copy. CUB gets the slices, and the rest of `operands`.
    pub fn run_with<T: Element>(
        &self,
        (input, values): (&[T], &[u32]),
        operands: Operands,
        mut ours: impl FnMut(Slices<'_, T>) -> warpwise::Result<()>,
        mut is_right: impl FnMut(Contestant, Slices<'_, T>) -> Result<bool>,
    ) -> Result<Row> {
        let mut buffers = Buffers {
            items: self.upload(input)?,
            values: self.upload(values)?,
            offset: self.offset,
        };
        // A copy also wipes out the last contestant's result.
        let copy = |mut slices: Slices<'_, T>| {
            slices.output.copy_from(slices.input)?;
            slices.second_output.copy_from(slices.second_input)
        };

        let copy_us = self.median_us(|| Ok(copy(buffers.slices()?)?))?;
        let warpwise_us = self.median_us(|| Ok(ours(buffers.slices()?)?))?;
        ensure!(is_right(Contestant::Warpwise, buffers.slices()?)?, "warpwise gave a wrong result");

        let (slices, count) = (buffers.slices()?, Buffer::<u32>::zeroed(self.stream, 1)?);
        let operands = Operands {
            input: slices.input.address(),
            output: slices.output.address(),
            second_input: slices.second_input.address(),
            second_output: slices.second_output.address(),
            count: count.as_slice().address(),
            ..operands
        };
        let mut cub_times = Vec::new();
        let functions = [&self.function, &self.function.alternative()];
        let entrants =
            self.baselines.iter().flat_map(|cub| functions.map(|function| (cub, function)));
        for (cub, function) in entrants.filter(|(cub, function)| cub.has(&function.name)) {
            copy(buffers.slices()?)?;
            // SAFETY: the buffers have this work's types and length, and outlive the closure.
            let call = unsafe { cub.plan(function, self.stream, operands, self.len) }?;
            cub_times.push(self.median_us(call)?);
            let is_right = is_right(Contestant::Cub, buffers.slices()?)?;
            ensure!(is_right, "CUB {} gave a wrong result", cub.version);
        }
        let cub_us = cub_times.into_iter().reduce(f64::min);
        Ok(Row {
            work: self.work.clone(),
            len: self.len,
            keys: self.keys.clone(),
            item_bytes: size_of::<T>(),
            offset: self.offset,
            warpwise_us,
            cub_us,
            copy_us,
            cub_over_warpwise: cub_us.map(|cub_us| cub_us / warpwise_us),
            copy_over_warpwise: copy_us / warpwise_us,
            cell: None,
        })
    }

    /// A buffer with the items, and one of the same length for the output.
    fn upload<T: Element>(&self, items: &[T]) -> Result<[Buffer<T>; 2]> {
        let buffer = || Buffer::zeroed(self.stream, self.offset + items.len());
        let mut input = buffer()?;
        input.slice_mut(self.offset..)?.copy_from_host(items)?;
        Ok([input, buffer()?])
    }

    pub fn median_us(&self, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
        let mut times = Vec::new();
        for _ in 0..WARM_UPS + TIMED_CALLS {
            let mut outcome = Ok(());
            times.push(self.stream.time(|| {
                outcome = call();
                Ok(())
            })?);
            outcome?;
        }
        let timed = &mut times[WARM_UPS..];
        timed.sort();
        Ok(timed[TIMED_CALLS / 2].as_nanos() as f64 / 1e3)
    }
}
