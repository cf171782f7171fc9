//! The segmented scan: a launch that checks the offsets, and one that does the work. With few offsets,
//! the second does both.

use std::marker::PhantomData;

use bytemuck::{Pod, must_cast};
use warpwise_emulator::Launch;
use warpwise_kernels::__private::segments::entry::Split;
use warpwise_kernels::__private::segments::tuning::{
    SPLIT_BLOCKS, THREADS, TINY_MAX_THREADS, TINY_OFFSETS, TINY_RUN, UNSPLIT_OFFSETS, UNSPLIT_TILES,
};
use warpwise_kernels::__private::segments::{scan, split};
use warpwise_kernels::__private::{Global, WARP_SIZE};

use super::offsets::{Capacity, tile_len};
use crate::device::{Device, Stream};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::kernels::{Index, Item, SegmentedOperator, shipped};
use crate::memory::{Region, Scratch, Slice, SliceMut};
use crate::plans::methods::deferrable_checks;
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan for a scan that starts afresh at each offset.
///
/// Segments are as for [`SegmentedReduce`](crate::SegmentedReduce). Any items before the first
/// offset, and any from the last on, are scanned as segments of their own.
#[derive(Debug)]
pub struct SegmentedScan<T, O> {
    operator: O,
    capacity: Capacity,
    workspace: Workspace,
    /// For each tile and one more, the offsets in earlier tiles.
    splits: Region<u64>,
    items: PhantomData<T>,
}

impl<T: Pod, O: SegmentedOperator<T>> SegmentedScan<T, O> {
    /// Loads the kernels, and allocates scratch for up to `capacity` items in so many `segments`.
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
    pub fn scratch_bytes(_device: &Device, capacity: usize, segments: usize) -> Result<usize> {
        Ok(Self::regions(Capacity { items: capacity, segments })?.0.bytes())
    }

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`] or [`Error::TooLong`].
    pub fn new_in(scratch: Scratch, operator: O, capacity: usize, segments: usize) -> Result<Self> {
        let capacity = Capacity { items: capacity, segments };
        let (regions, splits) = Self::regions(capacity)?;
        shipped::<Split>().load(scratch.device())?;
        let kernels = operator.segment_kernels();
        kernels.scan.load(scratch.device())?;
        kernels.tiny_scan.map_or(Ok(()), |tiny| tiny.load(scratch.device()))?;
        let workspace = Workspace::new(scratch, regions)?;
        Ok(Self { operator, capacity, workspace, splits, items: PhantomData })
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

    deferrable_checks!(workspace);

    fn regions(capacity: Capacity) -> Result<(Regions, Region<u64>)> {
        let tiles = capacity.merged::<Item<T, O>>()?.div_ceil(tile_len::<Item<T, O>>());
        let mut regions = Regions::chained(tiles);
        let splits = regions.room(tiles + 1);
        Ok((regions, splits))
    }

    fn run<I: Index>(
        &mut self,
        input: Slice<'_, T>,
        offsets: Slice<'_, I>,
        output: SliceMut<'_, O::Output>,
        is_exclusive: bool,
    ) -> Result<()> {
        let (workspace, len, count) = (&mut self.workspace, input.len(), offsets.len());
        let input = workspace.operand("the input", input.span, len)?;
        let offsets = workspace.operand("the offset input", offsets.span, count)?;
        let output = workspace.operand("the output", output.span, len)?;
        let segments = self.capacity.admit(len, offsets, workspace)?;
        offsets.extent.check_apart(output.extent)?;
        input.extent.check_apart_or_same(output.extent)?;

        let tile_len = tile_len::<Item<T, O>>();
        let (kernels, recipe) = (self.operator.segment_kernels(), self.operator.recipe());
        let is_split = count > UNSPLIT_OFFSETS
            || len > UNSPLIT_TILES * tile_len
            || kernels.scan.is_version_1(workspace.stream().device())?;
        let tiles = (len + if is_split { count } else { 0 }).div_ceil(tile_len).max(1);
        let split = split::Params {
            segments,
            splits: if is_split { workspace.get(self.splits).pointer() } else { Global::NULL },
            tiles: tiles as u32,
            tile_len: tile_len as u32,
        };
        let params = scan::Params {
            input: input.pointer(),
            output: output.pointer(),
            split,
            chain: workspace.chain(),
            exclusive: is_exclusive.into(),
        };
        let split_blocks = (count.max((tiles + 1) * WARP_SIZE as usize))
            .div_ceil(THREADS as usize)
            .min(workspace.stream().device().info().multiprocessors * SPLIT_BLOCKS as usize);
        let shape = |blocks: usize| Launch::linear(blocks as u32, THREADS);
        let arguments = (params, must_cast(recipe.nothing), recipe.conversion);
        let tiny_threads = len.div_ceil(TINY_RUN).max(count.div_ceil(TINY_OFFSETS)).max(1);
        let tiny = kernels.tiny_scan.filter(|_| tiny_threads <= TINY_MAX_THREADS as usize);
        // SAFETY: the operands were checked, and the scratch covers the capacity. The offsets are
        // checked before they are used.
        workspace.queue(|stream| unsafe {
            if let Some(tiny) = tiny {
                let threads = (tiny_threads as u32).next_multiple_of(WARP_SIZE);
                return tiny.launch(stream, Launch::linear(1, threads), arguments);
            } else if is_split {
                shipped::<Split>().launch(stream, shape(split_blocks), (split,))?;
            }
            kernels.scan.launch(stream, shape(tiles), arguments)
        })?;
        workspace.check_unless_deferred()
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
