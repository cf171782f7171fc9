//! Timing and verifying every contestant in the same way.

use anyhow::{Result, ensure};
use warpwise::{Buffer, Element, Stream};

use super::cub::{Cub, Operands};
use super::report::Row;
use super::works::Work;

const WARM_UPS: usize = 3;
/// The median of this many calls is reported.
pub const TIMED_CALLS: usize = 21;

/// One cell of the benchmark.
pub struct Race<'a> {
    pub stream: &'a Stream,
    pub baselines: &'a [Cub],
    pub work: Work,
    pub len: usize,
}

/// The device memory of a race. The values are empty unless it sorts pairs.
pub struct Buffers<T> {
    pub input: Buffer<T>,
    pub output: Buffer<T>,
    pub values: Buffer<u32>,
    pub sorted_values: Buffer<u32>,
}

impl Race<'_> {
    /// Times `ours`, each CUB and a copy. `is_right` judges the output and the sorted values.
    pub fn run<T: Element>(
        &self,
        (input, values): (&[T], &[u32]),
        output_len: usize,
        mut ours: impl FnMut(&mut Buffers<T>) -> warpwise::Result<()>,
        is_right: impl Fn(&[T], &[u32]) -> bool,
    ) -> Result<Row> {
        let stream = self.stream;
        let mut buffers = Buffers {
            input: Buffer::from_slice(stream, input)?,
            output: Buffer::zeroed(stream, input.len())?,
            values: Buffer::from_slice(stream, values)?,
            sorted_values: Buffer::zeroed(stream, values.len())?,
        };
        // A copy also wipes out the last contestant's result.
        let copy = |buffers: &mut Buffers<T>| {
            buffers.output.as_slice_mut().copy_from(&buffers.input)?;
            Ok(buffers.sorted_values.as_slice_mut().copy_from(&buffers.values)?)
        };
        let verify = |who: &str, buffers: &Buffers<T>| {
            let output = buffers.output.slice(..output_len)?.to_vec()?;
            ensure!(
                is_right(&output, &buffers.sorted_values.to_vec()?),
                "{who} gave a wrong result"
            );
            Ok(())
        };

        let copy_us = self.median_us(|| copy(&mut buffers))?;
        let warpwise_us = self.median_us(|| Ok(ours(&mut buffers)?))?;
        verify("warpwise", &buffers)?;

        let operands = Operands {
            input: buffers.input.as_slice().address(),
            output: buffers.output.as_slice().address(),
            values: buffers.values.as_slice().address(),
            sorted_values: buffers.sorted_values.as_slice().address(),
        };
        let function = self.work.to_string().replace('-', "_");
        let mut cub_times = Vec::new();
        for cub in self.baselines {
            copy(&mut buffers)?;
            // SAFETY: the buffers have this work's types and length, and outlive the closure.
            let call = unsafe { cub.plan(&function, stream, operands, self.len) }?;
            cub_times.push(self.median_us(call)?);
            verify(&format!("CUB {}", cub.version), &buffers)?;
        }
        let cub_us = cub_times.into_iter().reduce(f64::min);
        Ok(Row {
            work: self.work.to_string(),
            len: self.len,
            warpwise_us,
            cub_us,
            copy_us,
            cub_over_warpwise: cub_us.map(|cub_us| cub_us / warpwise_us),
            copy_over_warpwise: copy_us / warpwise_us,
        })
    }

    fn median_us(&self, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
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
