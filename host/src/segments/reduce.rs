//! The segmented reduction.

use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of};
use warpwise_kernels::kernels::segments::reduce::Params;
use warpwise_kernels::tuning::{
    SEGMENT_BLOCKS, SEGMENT_THREADS, SEGMENT_WARP_TILES, SEGMENT_WAVES, Shape, WARP_SIZE,
};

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
        let most_blocks = blocks(capacity.merged::<O::Output>()?, span_of::<O::Output>(1))
            .min(blocks_in_wave(stream) * SEGMENT_WAVES);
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
    /// [`Error::OffsetFalls`] or [`Error::OffsetPastEnd`],
    /// and then the output means nothing. Those of any plan's [arguments](Error#arguments).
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
        let span = span::<O::Output>(merged, blocks_in_wave(stream));
        let params = Params {
            input: input.pointer(),
            output: output.pointer(),
            segments,
            span: span as u64,
            chain: as_chain(self.scratch.regions()[0]),
        };
        let launch = Launch::linear(blocks(merged, span) as u32, SEGMENT_THREADS);
        let [nothing, conversion] = &self.arguments;
        // SAFETY: the arguments were checked, and the scratch covers the most blocks there can be.
        unsafe {
            stream.queue().launch(self.kernel, launch, &[bytes_of(&params), nothing, conversion])
        }?;
        self.faults.check_unless_deferred()
    }

    deferrable_checks!();
}

fn blocks_in_wave(stream: &Stream) -> usize {
    stream.device().info().multiprocessors * SEGMENT_BLOCKS as usize
}

fn blocks(merged: usize, span: usize) -> usize {
    merged.div_ceil(span * WARPS)
}

/// The longest span that so many tiles cover, wherever in a vector it starts.
fn span_of<U>(tiles: usize) -> usize {
    let shape = Shape::scan(size_of::<U>());
    tiles * shape.tile_len(WARP_SIZE) - (shape.run - 1)
}

/// The offsets and items for each warp, of `merged` in all, such that the blocks fill whole waves.
fn span<U>(merged: usize, blocks_in_wave: usize) -> usize {
    let in_one_wave = merged.div_ceil(blocks_in_wave * WARPS * span_of::<U>(1));
    let waves = (in_one_wave / SEGMENT_WARP_TILES).clamp(1, SEGMENT_WAVES);
    span_of::<U>(in_one_wave.div_ceil(waves))
}
