//! The plan that scans what a map gives: one launch.

use warpwise_kernels::__private::map::tuning;
use warpwise_kernels::__private::scan::Params;
use warpwise_kernels::__private::shape::Policy;
use warpwise_kernels::{MapKernels, Monoid};

use super::custom::CustomMap;
use super::inputs::MapSlices;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::memory::{Scratch, Slice, SliceMut};
use crate::plans::chained;
use crate::plans::methods::{custom_constructors, with_len_method};
use crate::plans::scan::Kind;
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that combines each prefix of what the map `F` gives, with the monoid that
/// [`warpwise_kernels::map_kernels!`] names. The output is as long as each input, and apart from all.
#[derive(Debug)]
pub struct MapScan<F> {
    custom: CustomMap<F>,
    capacity: usize,
    workspace: Workspace,
}

impl<F: MapKernels> MapScan<F> {
    const POLICY: Policy = tuning::scan::<F::Input, F::Output>();

    custom_constructors!(map: CustomMap<F>);

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`], [`Error::TooLong`] or [`Error::NewerPtx`].
    pub fn new_in(scratch: Scratch, map: CustomMap<F>, capacity: usize) -> Result<Self> {
        let regions = Self::regions(capacity)?;
        map.scan().load(scratch.device())?;
        Ok(Self { custom: map, capacity, workspace: Workspace::new(scratch, regions)? })
    }

    /// Sets the map's parameters for later calls.
    pub fn set_map(&mut self, map: F) {
        self.custom.map = map;
    }

    /// Queues a scan in which `output[i]` combines the map's results at `..=i`.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn inclusive<'a, 'b>(
        &mut self,
        inputs: impl MapSlices<'a, F::Input>,
        output: impl Into<SliceMut<'b, F::Output>>,
    ) -> Result<()> {
        self.queue(Kind::Inclusive, inputs, output.into())
    }

    /// Queues a scan in which `output[i]` combines those at `..i`, so `output[0]` is the identity.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn exclusive<'a, 'b>(
        &mut self,
        inputs: impl MapSlices<'a, F::Input>,
        output: impl Into<SliceMut<'b, F::Output>>,
    ) -> Result<()> {
        self.queue(Kind::Exclusive, inputs, output.into())
    }

    /// Waits for the last scan, and returns all the map's results, combined.
    ///
    /// # Errors
    /// [`Error::NoResult`] if that scan failed, or [`Error::Driver`] if queued work did.
    pub fn total(&self) -> Result<F::Output> {
        self.workspace.read_result()
    }

    /// The one item where each scan leaves its total, for later work on the stream.
    pub fn total_on_device(&self) -> Slice<'_, F::Output> {
        self.workspace.result()
    }

    with_len_method!(workspace);

    fn regions(capacity: usize) -> Result<Regions> {
        chained::regions("a scan", capacity, Self::POLICY.tile_len())
    }

    fn queue<'a>(
        &mut self,
        kind: Kind,
        inputs: impl MapSlices<'a, F::Input>,
        output: SliceMut<'_, F::Output>,
    ) -> Result<()> {
        let workspace = &mut self.workspace;
        let count = workspace.take_count();
        let inputs = inputs.admit(workspace, self.capacity)?;
        let output = workspace.operand("the output", output.span, inputs.len)?;
        inputs.check_apart(output.extent)?;

        let params = Params {
            input: inputs.first,
            output: output.pointer(),
            len: inputs.len as u64,
            total: workspace.result::<F::Output>().span.pointer(),
            chain: workspace.chain(),
            exclusive: (kind == Kind::Exclusive).into(),
        };
        let (kernel, shape) = (self.custom.scan(), chained::launch(inputs.len, Self::POLICY));
        let arguments = (params, F::Monoid::IDENTITY, inputs.others, self.custom.map, count);
        // SAFETY: the operands were checked, and the scratch covers the capacity.
        workspace.queue(|stream| unsafe { kernel.launch(stream, shape, arguments) })
    }
}
