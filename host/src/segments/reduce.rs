//! The segmented reduction.

use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of};
use warpwise_kernels::kernels::segments::reduce::Params;
use warpwise_kernels::tuning::{SEGMENT_REDUCE_BLOCKS, SEGMENT_THREADS, Shape, WARP_SIZE};

use super::offsets::Capacity;
#[cfg(doc)]
use crate::Error;
use crate::backend::Function;
use crate::fault::{Faults, deferrable_checks};
use crate::scratch::{Scratch, as_chain, chain_bytes};
use crate::span::Argument;
use crate::{Index, Launch, Result, SegmentedOperator, Slice, SliceMut, Stream};

const WARPS: usize = (SEGMENT_THREADS / WARP_SIZE) as usize;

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
    kernel: Function,
    /// The kernel's arguments after its first.
    arguments: [Vec<u8>; 2],
    capacity: Capacity,
    faults: Faults,
    /// The look-back's slots.
    scratch: Scratch<1>,
    types: PhantomData<(T, O)>,
}

impl<T: Pod, O: SegmentedOperator<T>> SegmentedReduce<T, O> {
    /// Loads the kernels, and allocates scratch for up to `capacity` items in so many `segments`.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, operator: O, capacity: usize, segments: usize) -> Result<Self> {
        let (capacity, recipe) = (Capacity { items: capacity, segments }, operator.recipe());
        let most_blocks =
            blocks::<O::Output>(stream, capacity.merged::<O::Output>()?, segments + 1);
        Ok(Self {
            kernel: stream.load(operator.segment_kernels().reduce)?,
            arguments: [bytes_of(&recipe.nothing).to_vec(), recipe.conversion],
            capacity,
            faults: Faults::new(stream)?,
            scratch: Scratch::zeroed(stream, [chain_bytes(most_blocks)])?,
            types: PhantomData,
        })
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
        let (input, output, stream) =
            (input.into().span, output.into().span, self.scratch.stream());
        let (len, results) = (input.len, output.len);
        let input = input.argument("the input", stream, len)?;
        let offsets = offsets.into().span.argument("the offset input", stream, results + 1)?;
        let output = output.argument("the output", stream, results)?;
        let segments = self.capacity.admit(len, offsets, &self.faults)?;
        Argument::check_outputs([Some(input), Some(offsets)], [Some(output), None])?;

        let merged = len + offsets.len();
        let blocks = blocks::<O::Output>(stream, merged, offsets.len());
        let params = Params {
            input: input.pointer(),
            output: output.pointer(),
            segments,
            span: merged.div_ceil(blocks * WARPS) as u64,
            chain: as_chain(self.scratch.regions()[0]),
        };
        let launch = Launch::linear(blocks as u32, SEGMENT_THREADS);
        let [nothing, conversion] = &self.arguments;
        // SAFETY: the arguments were checked, and the scratch covers the most blocks there can be.
        unsafe {
            stream.queue().launch(self.kernel, launch, &[bytes_of(&params), nothing, conversion])
        }?;
        self.faults.check_unless_deferred()
    }

    deferrable_checks!();
}

/// A warp for each tile of the `merged` items and offsets, or for each offset, within one wave.
fn blocks<U>(stream: &Stream, merged: usize, offsets: usize) -> usize {
    let shape = Shape::scan(size_of::<U>());
    // A span may start anywhere in a vector.
    let tiles = merged.div_ceil(shape.tile_len(WARP_SIZE) - (shape.run - 1));
    let wave = stream.device().info().multiprocessors * SEGMENT_REDUCE_BLOCKS as usize;
    tiles.max(offsets).div_ceil(WARPS).min(wave)
}
