//! The segmented scan: a launch that checks the offsets, and one that does the work.

use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of};
use warpwise_kernels::kernels::segments::scan::Params;
use warpwise_kernels::kernels::segments::split::Split;
use warpwise_kernels::tuning::{SEGMENT_THREADS, SPLIT_BLOCKS, WARP_SIZE};

use super::offsets::{Capacity, tile_len};
#[cfg(doc)]
use crate::Error;
use crate::backend::Function;
use crate::fault::{Faults, deferrable_checks};
use crate::scratch::{Scratch, as_chain, chain_bytes};
use crate::{Index, Launch, Result, SegmentedOperator, Slice, SliceMut, Stream, ptx};

/// A reusable plan for a scan that starts afresh at each offset.
///
/// Segments are as for [`SegmentedReduce`](crate::SegmentedReduce). Any items before the first
/// offset, and any from the last on, are scanned as segments of their own.
#[derive(Debug)]
pub struct SegmentedScan<T, O> {
    split: Function,
    scan: Function,
    /// The scan's arguments after its first.
    arguments: [Vec<u8>; 2],
    capacity: Capacity,
    faults: Faults,
    /// The splits, and the look-back's slots.
    scratch: Scratch<2>,
    types: PhantomData<(T, O)>,
}

impl<T: Pod, O: SegmentedOperator<T>> SegmentedScan<T, O> {
    /// Loads the kernels, and allocates scratch for up to `capacity` items in so many `segments`.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, operator: O, capacity: usize, segments: usize) -> Result<Self> {
        let (capacity, recipe) = (Capacity { items: capacity, segments }, operator.recipe());
        let tiles = capacity.merged::<O::Output>()?.div_ceil(tile_len::<O::Output>());
        Ok(Self {
            scratch: Scratch::zeroed(stream, [(tiles + 1) * size_of::<u64>(), chain_bytes(tiles)])?,
            split: stream.load(ptx::SPLIT_SEGMENTS)?,
            scan: stream.load(operator.segment_kernels().scan)?,
            arguments: [bytes_of(&recipe.nothing).to_vec(), recipe.conversion],
            capacity,
            faults: Faults::new(stream)?,
            types: PhantomData,
        })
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
        self.run(input.into(), offsets.into(), output.into(), false)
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
        self.run(input.into(), offsets.into(), output.into(), true)
    }

    deferrable_checks!();

    fn run<I: Index>(
        &self,
        input: Slice<'_, T>,
        offsets: Slice<'_, I>,
        output: SliceMut<'_, O::Output>,
        is_exclusive: bool,
    ) -> Result<()> {
        let (stream, len, count) = (self.scratch.stream(), input.len(), offsets.len());
        let input = input.span.argument("the input", stream, len)?;
        let offsets = offsets.span.argument("the offset input", stream, count)?;
        let output = output.span.argument("the output", stream, len)?;
        let segments = self.capacity.admit(len, offsets, &self.faults)?;
        offsets.check_apart(output)?;
        input.check_apart_or_same(output)?;

        let ([splits, slots], tile_len) = (self.scratch.regions(), tile_len::<O::Output>());
        let tiles = (len + count).div_ceil(tile_len).max(1);
        let split = Split {
            segments,
            splits: splits.pointer(),
            tiles: tiles as u32,
            tile_len: tile_len as u32,
        };
        let params = Params {
            input: input.pointer(),
            output: output.pointer(),
            split,
            chain: as_chain(slots),
            exclusive: is_exclusive.into(),
        };
        let split_blocks = (count.max((tiles + 1) * WARP_SIZE as usize))
            .div_ceil(SEGMENT_THREADS as usize)
            .min(stream.device().info().multiprocessors * SPLIT_BLOCKS as usize);
        let (queue, [nothing, conversion]) = (stream.queue(), &self.arguments);
        let launch = |blocks: usize| Launch::linear(blocks as u32, SEGMENT_THREADS);
        // SAFETY: the arguments were checked, and the scratch covers the capacity. The first kernel
        // checks the offsets for the second.
        unsafe {
            queue.launch(self.split, launch(split_blocks), &[bytes_of(&split)])?;
            queue.launch(self.scan, launch(tiles), &[bytes_of(&params), nothing, conversion])?;
        }
        self.faults.check_unless_deferred()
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
