//! The segmented reduction.

use std::marker::PhantomData;

use bytemuck::{Pod, must_cast};
use warpwise_emulator::Launch;
use warpwise_kernels::__private::WARP_SIZE;
use warpwise_kernels::__private::segments::reduce::Params;
use warpwise_kernels::__private::segments::tuning::{REDUCE_BLOCKS, THREADS, shape};

use super::offsets::Capacity;
use crate::device::{Device, Stream};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::kernels::{Index, Item, SegmentedOperator};
use crate::memory::{Extent, Scratch, Slice, SliceMut};
use crate::plans::methods::deferrable_checks;
use crate::plans::workspace::{Regions, Workspace};

const WARPS: usize = (THREADS / WARP_SIZE) as usize;

/// A reusable plan that combines the items of each segment.
///
/// Segment `i` is `input[offsets[i]..offsets[i + 1]]`, so there is one more offset than results.
///
/// ```
/// use warpwise::{Buffer, Device, SegmentedReduce, Sum};
///
/// let stream = Device::auto()?.stream()?;
/// let values = Buffer::from_slice(&stream, &[1, 2, 3, 4])?;
/// let rows = Buffer::from_slice(&stream, &[0u32, 3, 3, 4])?;
/// let mut sums = Buffer::zeroed(&stream, 3)?;
/// SegmentedReduce::new(&stream, Sum, values.len(), 3)?.run(&values, &rows, &mut sums)?;
/// assert_eq!(sums.to_vec()?, [6, 0, 4]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct SegmentedReduce<T, O> {
    operator: O,
    capacity: Capacity,
    workspace: Workspace,
    items: PhantomData<T>,
}

impl<T: Pod, O: SegmentedOperator<T>> SegmentedReduce<T, O> {
    /// Loads the kernel, and allocates scratch for up to `capacity` items in so many `segments`.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, operator: O, capacity: usize, segments: usize) -> Result<Self> {
        let bytes = Self::scratch_bytes(stream.device(), capacity, segments)?;
        Self::new_in(Scratch::allocate(stream, bytes)?, operator, capacity, segments)
    }

    /// The size of the [`Scratch`] of such a plan.
    ///
    /// # Errors
    /// [`Error::TooLong`], as for [`Self::new`].
    pub fn scratch_bytes(device: &Device, capacity: usize, segments: usize) -> Result<usize> {
        Ok(Self::regions(device, Capacity { items: capacity, segments })?.bytes())
    }

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`] or [`Error::TooLong`].
    pub fn new_in(scratch: Scratch, operator: O, capacity: usize, segments: usize) -> Result<Self> {
        let capacity = Capacity { items: capacity, segments };
        let regions = Self::regions(scratch.device(), capacity)?;
        operator.segment_kernels().reduce.load(scratch.device())?;
        let workspace = Workspace::new(scratch, regions)?;
        Ok(Self { operator, capacity, workspace, items: PhantomData })
    }

    /// Writes the result of each segment. That of an empty one is 0 for a sum, and else the
    /// operator's identity.
    ///
    /// # Errors
    /// [`Error::OffsetFalls`] or [`Error::OffsetPastEnd`], and then the output means nothing. Those
    /// of any plan's [arguments](Error#arguments).
    pub fn run<'a, I: Index>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        offsets: impl Into<Slice<'a, I>>,
        output: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        let (input, output) = (input.into().span, output.into().span);
        let (workspace, len, results) = (&mut self.workspace, input.len, output.len);
        let input = workspace.operand("the input", input, len)?;
        let offsets = workspace.operand("the offset input", offsets.into().span, results + 1)?;
        let output = workspace.operand("the output", output, results)?;
        let segments = self.capacity.admit(len, offsets, workspace)?;
        let inputs = [Some(input.extent), Some(offsets.extent)];
        Extent::check_outputs(inputs, [Some(output.extent), None])?;

        let merged = len + offsets.len();
        let blocks = blocks::<Item<T, O>>(workspace.stream().device(), merged, offsets.len());
        let params = Params {
            input: input.pointer(),
            output: output.pointer(),
            segments,
            span: merged.div_ceil(blocks * WARPS) as u64,
            chain: workspace.chain(),
        };
        let (kernel, recipe) = (self.operator.segment_kernels().reduce, self.operator.recipe());
        let shape = Launch::linear(blocks as u32, THREADS);
        let arguments = (params, must_cast(recipe.nothing), recipe.conversion);
        // SAFETY: the operands were checked, and the scratch covers the most blocks there can be.
        workspace.queue(|stream| unsafe { kernel.launch(stream, shape, arguments) })?;
        workspace.check_unless_deferred()
    }

    deferrable_checks!(workspace);

    fn regions(device: &Device, capacity: Capacity) -> Result<Regions> {
        let merged = capacity.merged::<Item<T, O>>()?;
        Ok(Regions::chained(blocks::<Item<T, O>>(device, merged, capacity.segments + 1)))
    }
}

/// A warp for each tile of the `merged` items and offsets, or for each offset, within one wave.
fn blocks<U>(device: &Device, merged: usize, offsets: usize) -> usize {
    let shape = shape(size_of::<U>());
    // A span may start anywhere in a vector.
    let tiles = merged.div_ceil(shape.tile_len(WARP_SIZE) - (shape.run - 1));
    let wave = device.info().multiprocessors * REDUCE_BLOCKS as usize;
    tiles.max(offsets).div_ceil(WARPS).min(wave)
}
