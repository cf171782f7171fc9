//! Segments that are given by their offsets: a launch that checks them, and one that does the work.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of};
use warpwise_kernels::kernels::scan::MAX_TILES;
use warpwise_kernels::kernels::segments::by_offsets::{Mode, Params};
use warpwise_kernels::kernels::segments::split::Segments;
use warpwise_kernels::tuning::{SELECT_THREADS, SPLIT_BLOCKS, SPLIT_THREADS, Shape, WARP_SIZE};

use crate::backend::Function;
use crate::fault::{self, deferrable_checks};
use crate::scratch::{Scratch, as_chain, chain_bytes};
use crate::span::Span;
use crate::{Error, Index, Launch, Result, SegmentedOperator, Slice, SliceMut, Stream, ptx};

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
pub struct SegmentedReduce<T, O> {
    pipeline: Pipeline,
    types: PhantomData<(T, O)>,
}

impl<T: Pod, O: SegmentedOperator<T>> SegmentedReduce<T, O> {
    /// Loads the kernels, and allocates scratch for up to `capacity` items in so many `segments`.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, operator: O, capacity: usize, segments: usize) -> Result<Self> {
        let pipeline = Pipeline::new(stream, operator, capacity, segments)?;
        Ok(Self { pipeline, types: PhantomData })
    }

    /// Writes the result of each segment. That of an empty one is 0 for a sum, and else the
    /// operator's identity.
    ///
    /// # Errors
    /// [`Error::OffsetFalls`] or [`Error::OffsetPastEnd`], and then nothing is written. Those of
    /// any plan's [arguments](Error#arguments).
    pub fn run<'a, I: Index>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        offsets: impl Into<Slice<'a, I>>,
        output: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        let (input, offsets, output) = (input.into().span, offsets.into().span, output.into().span);
        // SAFETY: the types are those that the pipeline was made for.
        unsafe { self.pipeline.run(Mode::Reduce, input, offsets, output) }
    }

    deferrable_checks!(pipeline.defers_checks);

    fn fault_word(&self) -> Span<'_> {
        self.pipeline.scratch.regions()[0]
    }
}

/// A reusable plan for a scan that starts afresh at each offset.
///
/// Segments are as for [`SegmentedReduce`]. Any items before the first offset, and any from the
/// last on, are scanned as segments of their own.
pub struct SegmentedScan<T, O> {
    pipeline: Pipeline,
    types: PhantomData<(T, O)>,
}

impl<T: Pod, O: SegmentedOperator<T>> SegmentedScan<T, O> {
    /// Loads the kernels, and allocates scratch for up to `capacity` items in so many `segments`.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, operator: O, capacity: usize, segments: usize) -> Result<Self> {
        let pipeline = Pipeline::new(stream, operator, capacity, segments)?;
        Ok(Self { pipeline, types: PhantomData })
    }

    /// Makes `output[i]` combine the items of its segment up to `input[i]`.
    ///
    /// # Errors
    /// [`Error::OffsetFalls`] or [`Error::OffsetPastEnd`], and then nothing is written. Those of
    /// any plan's [arguments](Error#arguments).
    pub fn inclusive<'a, I: Index>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        offsets: impl Into<Slice<'a, I>>,
        output: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        let (input, offsets, output) = (input.into().span, offsets.into().span, output.into().span);
        // SAFETY: the types are those that the pipeline was made for.
        unsafe { self.pipeline.run(Mode::Inclusive, input, offsets, output) }
    }

    /// Makes `output[i]` combine the items of its segment before `input[i]`. Each segment starts
    /// with 0 for a sum, and else with the operator's identity.
    ///
    /// # Errors
    /// As for [`Self::inclusive`].
    pub fn exclusive<'a, I: Index>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        offsets: impl Into<Slice<'a, I>>,
        output: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        let (input, offsets, output) = (input.into().span, offsets.into().span, output.into().span);
        // SAFETY: the types are those that the pipeline was made for.
        unsafe { self.pipeline.run(Mode::Exclusive, input, offsets, output) }
    }

    deferrable_checks!(pipeline.defers_checks);

    fn fault_word(&self) -> Span<'_> {
        self.pipeline.scratch.regions()[0]
    }
}

impl<T: Pod, O: SegmentedOperator<T, Output = T>> SegmentedScan<T, O> {
    /// [`Self::inclusive`], with the output in place of the input.
    ///
    /// # Errors
    /// As for that.
    pub fn inclusive_in_place<'a, I: Index>(
        &mut self,
        items: impl Into<SliceMut<'a, T>>,
        offsets: impl Into<Slice<'a, I>>,
    ) -> Result<()> {
        let items = items.into();
        self.inclusive(Slice::new(items.span), offsets, items)
    }

    /// [`Self::exclusive`], with the output in place of the input.
    ///
    /// # Errors
    /// As for that.
    pub fn exclusive_in_place<'a, I: Index>(
        &mut self,
        items: impl Into<SliceMut<'a, T>>,
        offsets: impl Into<Slice<'a, I>>,
    ) -> Result<()> {
        let items = items.into();
        self.exclusive(Slice::new(items.span), offsets, items)
    }
}

impl<T, O> fmt::Debug for SegmentedReduce<T, O> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("SegmentedReduce").field(&self.pipeline).finish()
    }
}

impl<T, O> fmt::Debug for SegmentedScan<T, O> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("SegmentedScan").field(&self.pipeline).finish()
    }
}

#[derive(Debug)]
struct Pipeline {
    split: Function,
    segmented: Function,
    /// The second kernel's arguments after its first.
    arguments: [Vec<u8>; 2],
    capacity: usize,
    segments: usize,
    tile: usize,
    defers_checks: bool,
    /// The fault, the splits, and the look-back's slots.
    scratch: Scratch<3>,
}

impl Pipeline {
    fn new<T, O: SegmentedOperator<T>>(
        stream: &Stream,
        operator: O,
        capacity: usize,
        segments: usize,
    ) -> Result<Self> {
        let tile = Shape::scan(size_of::<O::Output>()).tile_len(SELECT_THREADS);
        let merged = capacity.saturating_add(segments);
        Error::check_limit("a plan for segments", merged, MAX_TILES * tile as u64 - 1)?;
        let (tiles, word) = (merged / tile + 1, size_of::<u64>());
        let recipe = operator.recipe();
        Ok(Self {
            scratch: Scratch::zeroed(stream, [word, (tiles + 1) * word, chain_bytes(tiles)])?,
            split: stream.load(ptx::SPLIT_SEGMENTS)?,
            segmented: stream.load(operator.segment_kernels().by_offsets)?,
            arguments: [bytes_of(&recipe.nothing).to_vec(), recipe.conversion],
            capacity,
            segments,
            tile,
            defers_checks: false,
        })
    }

    /// # Safety
    /// The items have the types that the pipeline was made for, and the offsets are an [`Index`].
    unsafe fn run(
        &self,
        mode: Mode,
        input: Span<'_>,
        offsets: Span<'_>,
        output: Span<'_>,
    ) -> Result<()> {
        let (stream, len) = (self.scratch.stream(), input.len);
        let is_reduction = matches!(mode, Mode::Reduce);
        let (results, count) =
            if is_reduction { (output.len, output.len + 1) } else { (len, offsets.len) };
        Error::check_capacity(len, self.capacity)?;
        let input = input.argument("the input", stream, len)?;
        let offsets = offsets.argument("the offset input", stream, count)?;
        let output = output.argument("the output", stream, results)?;
        if count > self.segments + 1 {
            return Err(Error::TooManySegments { segments: count - 1, capacity: self.segments });
        }
        offsets.check_apart(output)?;
        if is_reduction { input.check_apart(output) } else { input.check_apart_or_same(output) }?;

        let [fault, splits, slots] = self.scratch.regions();
        let tiles = (len + count).div_ceil(self.tile).max(1);
        let segments = Segments {
            offsets: offsets.indices(),
            count: count as u64,
            len: len as u64,
            splits: splits.pointer(),
            fault: fault.pointer(),
            tiles: tiles as u32,
            tile_len: self.tile as u32,
        };
        let (input, output) = (input.pointer(), output.pointer());
        let params = Params { input, output, segments, chain: as_chain(slots), mode: mode as u64 };
        let split_blocks = (count.max((tiles + 1) * WARP_SIZE as usize))
            .div_ceil(SPLIT_THREADS as usize)
            .min(stream.device().info().multiprocessors * SPLIT_BLOCKS as usize);
        let [nothing, conversion] = &self.arguments;
        // SAFETY: the arguments were checked, and the scratch covers the capacity. The first kernel
        // checks the offsets for the second.
        unsafe {
            let launch = Launch::linear(split_blocks as u32, SPLIT_THREADS);
            stream.queue().launch(self.split, launch, &[bytes_of(&segments)])?;
            let launch = Launch::linear(tiles as u32, SELECT_THREADS);
            stream.queue().launch(
                self.segmented,
                launch,
                &[bytes_of(&params), nothing, conversion],
            )?;
        }
        if self.defers_checks { Ok(()) } else { fault::check(fault) }
    }
}
