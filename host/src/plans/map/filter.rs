//! The plan that keeps what a map gives, where it gives anything: one launch.

use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::map::tuning;
use warpwise_kernels::__private::select::Params;
use warpwise_kernels::__private::shape::Policy;
use warpwise_kernels::FilterMapKernel;

use super::custom::CustomMap;
use super::inputs::MapSlices;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::memory::{Scratch, Slice, SliceMut};
use crate::plans::chained;
use crate::plans::methods::{count_methods, custom_constructors, with_len_method};
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that keeps each `Some` that the map `F` gives, in order.
///
/// The output is as long as each input, and apart from all. Its items past the count stay as they were.
#[derive(Debug)]
pub struct FilterMap<F> {
    custom: CustomMap<F>,
    capacity: usize,
    workspace: Workspace,
}

impl<F: FilterMapKernel> FilterMap<F> {
    const POLICY: Policy = tuning::select::<F::Input, F::Kept>();

    custom_constructors!(map: CustomMap<F>);

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`], [`Error::TooLong`] or [`Error::NewerPtx`].
    pub fn new_in(scratch: Scratch, map: CustomMap<F>, capacity: usize) -> Result<Self> {
        let regions = Self::regions(capacity)?;
        map.select().load(scratch.device())?;
        Ok(Self { custom: map, capacity, workspace: Workspace::new(scratch, regions)? })
    }

    /// Sets the map's parameters for later calls.
    pub fn set_map(&mut self, map: F) {
        self.custom.map = map;
    }

    /// Queues writing what is kept to the front of `output`.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn run<'a, 'b>(
        &mut self,
        inputs: impl MapSlices<'a, F::Input>,
        output: impl Into<SliceMut<'b, F::Kept>>,
    ) -> Result<()> {
        let workspace = &mut self.workspace;
        let count = workspace.take_count();
        let inputs = inputs.admit(workspace, self.capacity)?;
        let output = workspace.operand("the output", output.into().span, inputs.len)?;
        inputs.check_apart(output.extent)?;

        let params = Params {
            input: inputs.first.cast(),
            chosen: output.pointer(),
            rest: Global::NULL,
            len: inputs.len as u64,
            count: workspace.result::<u64>().span.pointer(),
            chain: workspace.chain(),
        };
        let (kernel, shape) = (self.custom.select(), chained::launch(inputs.len, Self::POLICY));
        let arguments = (params, inputs.others, self.custom.map, count);
        // SAFETY: the operands were checked, and the scratch covers the capacity.
        workspace.queue(|stream| unsafe { kernel.launch(stream, shape, arguments) })
    }

    with_len_method!(workspace);
    count_methods!(workspace, "kept items");

    fn regions(capacity: usize) -> Result<Regions> {
        chained::regions("a selection", capacity, Self::POLICY.tile_len())
    }
}
