//! The plan that reduces what a map gives: one launch.

use std::fmt;

use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::map::tuning;
use warpwise_kernels::__private::shape::Policy;
use warpwise_kernels::{MapKernels, Monoid};

use super::custom::CustomMap;
use super::inputs::{Inputs, MapSlices};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::memory::{Scratch, Slice, SliceMut};
use crate::plans::methods::{custom_constructors, with_len_method};
use crate::plans::reduce::spans::Spans;
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that combines what the map `F` gives at each index of its inputs, with the
/// monoid that [`warpwise_kernels::map_kernels!`] names. With no items, that is its identity.
pub struct MapReduce<F: MapKernels> {
    custom: CustomMap<F>,
    capacity: usize,
    spans: Spans<F::Output>,
    workspace: Workspace,
}

impl<F: MapKernels> MapReduce<F> {
    const POLICY: Policy = tuning::reduce::<F::Input, F::Output>();

    custom_constructors!(map: CustomMap<F>);

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`] or [`Error::NewerPtx`].
    pub fn new_in(scratch: Scratch, map: CustomMap<F>, capacity: usize) -> Result<Self> {
        let (spans, regions) = Spans::lay_out(capacity, Self::POLICY.tile_len());
        map.reduce().load(scratch.device())?;
        Ok(Self { custom: map, capacity, spans, workspace: Workspace::new(scratch, regions)? })
    }

    /// Sets the map's parameters for later calls.
    pub fn set_map(&mut self, map: F) {
        self.custom.map = map;
    }

    /// Combines the map's results, and waits for the outcome.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn run<'a>(&mut self, inputs: impl MapSlices<'a, F::Input>) -> Result<F::Output> {
        let count = self.workspace.take_count();
        let inputs = inputs.admit(&self.workspace, self.capacity)?;
        self.queue((inputs, count), self.workspace.result::<F::Output>().span.pointer())?;
        self.workspace.read_result()
    }

    /// Queues the reduction, whose result goes to the one item of `output`.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn run_into<'a, 'b>(
        &mut self,
        inputs: impl MapSlices<'a, F::Input>,
        output: impl Into<SliceMut<'b, F::Output>>,
    ) -> Result<()> {
        let count = self.workspace.take_count();
        let inputs = inputs.admit(&self.workspace, self.capacity)?;
        let output = self.workspace.operand("the output", output.into().span, 1)?;
        inputs.check_apart(output.extent)?;
        self.queue((inputs, count), output.pointer())
    }

    with_len_method!(workspace);

    fn regions(capacity: usize) -> Result<Regions> {
        Ok(Spans::<F::Output>::lay_out(capacity, Self::POLICY.tile_len()).1)
    }

    /// `output` is the workspace's result, or has been checked.
    fn queue(&mut self, (inputs, count): (Inputs, Count), output: Global<F::Output>) -> Result<()> {
        let (shape, params) =
            self.spans.launch(&self.workspace, Self::POLICY, (inputs.first, inputs.len), output);
        let arguments = (params, F::Monoid::IDENTITY, inputs.others, self.custom.map, count);
        let kernel = self.custom.reduce();
        // SAFETY: the operands were checked, and the scratch covers the capacity.
        self.workspace.queue(|stream| unsafe { kernel.launch(stream, shape, arguments) })
    }
}

impl<F: MapKernels> fmt::Debug for MapReduce<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut plan = formatter.debug_struct("MapReduce");
        plan.field("capacity", &self.capacity).finish_non_exhaustive()
    }
}
