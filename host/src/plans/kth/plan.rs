//! The plan that finds items by their place in a sort.

use std::marker::PhantomData;

use smallvec::SmallVec;
use warpwise_kernels::__private::nth::tuning::MAX_RANKS;

use super::pipeline::{Pipeline, Results};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::Element;
use crate::memory::{Operand, Slice, SliceMut, Span};
use crate::plans::methods::constructors;
use crate::plans::workspace::{Regions, Workspace};

type Ranks = SmallVec<[u64; MAX_RANKS]>;

/// A reusable plan that finds what an ascending sort would put at some places, without sorting.
///
/// It reads most inputs twice for each 64 places, or 32 quantiles.
///
/// ```
/// use warpwise::{Buffer, Device, Kth};
///
/// let stream = Device::auto()?.stream()?;
/// let times = Buffer::from_slice(&stream, &[40, 10, 30, 20])?;
/// let mut quartiles = Buffer::uninitialized(&stream, 3)?;
/// Kth::new(&stream, times.len())?.quantiles(&times, &[0.25, 0.5, 0.75], &mut quartiles)?;
/// assert_eq!(quartiles.to_vec()?, [17.5, 25.0, 32.5]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct Kth<K> {
    pipeline: Pipeline<K>,
    workspace: Workspace,
    items: PhantomData<K>,
}

impl<K: Element> Kth<K> {
    constructors!("for up to `capacity` items", capacity: usize);

    /// Queues making `output[i]` the item at `places[i]`, counted from 0.
    ///
    /// # Errors
    /// [`Error::NoSuchPlace`], or those of any plan's [arguments](Error#arguments).
    pub fn run<'a>(
        &mut self,
        input: impl Into<Slice<'a, K>>,
        places: &[usize],
        output: impl Into<SliceMut<'a, K>>,
    ) -> Result<()> {
        let (input, output) = self.admit(input.into().span, output.into().span, places.len())?;
        let len = input.len();
        if let Some(&k) = places.iter().find(|&&k| k >= len) {
            return Err(Error::NoSuchPlace { k, len });
        }
        for (places, first) in places.chunks(MAX_RANKS).zip((0..).step_by(MAX_RANKS)) {
            let ranks: Ranks = places.iter().map(|&k| k as u64).collect();
            self.queue(input, &ranks, Results::Items(output.pointer::<K>().at(first).cast()))?;
        }
        Ok(())
    }

    /// Queues making `output[i]` the quantile `fractions[i]`, interpolated as `numpy.quantile` does by
    /// default. If any item is a NaN, so is each quantile.
    ///
    /// # Errors
    /// [`Error::BadQuantile`], [`Error::NoItems`], or those of any plan's [arguments](Error#arguments).
    pub fn quantiles<'a>(
        &mut self,
        input: impl Into<Slice<'a, K>>,
        fractions: &[f64],
        output: impl Into<SliceMut<'a, f64>>,
    ) -> Result<()> {
        let (input, output) = self.admit(input.into().span, output.into().span, fractions.len())?;
        if let Some(index) = fractions.iter().position(|fraction| !(0.0..=1.0).contains(fraction)) {
            return Err(Error::BadQuantile { index, value: fractions[index].to_string() });
        }
        let last = input.len().checked_sub(1).ok_or(Error::NoItems { what: "quantile" })? as u64;
        for (fractions, first) in fractions.chunks(MAX_RANKS / 2).zip((0..).step_by(MAX_RANKS / 2))
        {
            let places = fractions.iter().map(|fraction| fraction * last as f64);
            let between: SmallVec<[f64; MAX_RANKS / 2]> = places.clone().map(f64::fract).collect();
            let ranks: Ranks =
                places.flat_map(|place| [0, 1].map(|step| last.min(place as u64 + step))).collect();
            self.queue(input, &ranks, Results::Quantiles(output.pointer().at(first), &between))?;
        }
        Ok(())
    }

    fn lay_out(device: &Device, capacity: usize) -> Result<(Pipeline<K>, Regions)> {
        let mut regions = Regions::new();
        Ok((Pipeline::new(device, capacity, &mut regions), regions))
    }

    fn admit<'a, U>(
        &self,
        input: Span<'a, K>,
        output: Span<'a, U>,
        results: usize,
    ) -> Result<(Operand<'a, K>, Operand<'a, U>)> {
        let input = self.workspace.operand("the input", input, input.len)?;
        let output = self.workspace.operand("the output", output, results)?;
        input.extent.check_apart(output.extent).map(|()| (input, output))
    }

    /// The operands and the ranks have been checked.
    fn queue(&mut self, input: Operand<'_, K>, ranks: &[u64], results: Results<'_>) -> Result<()> {
        let keys = (input.untyped(), input.len(), K::DESCRIPTION.ascending);
        // SAFETY: see above.
        unsafe { self.pipeline.queue(&mut self.workspace, keys, ranks, results) }
    }
}
