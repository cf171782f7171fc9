//! The plan of a sort by comparison: a launch that sorts tiles, and one or two for each pass.

use std::fmt;
use std::mem::swap;

use warpwise_kernels::__private::sort_by::Params;
use warpwise_kernels::__private::sort_by::tuning::merge_tile_len;
use warpwise_kernels::__private::{Global, MAX_TILES};
use warpwise_kernels::ComparatorKernels;

use super::custom::CustomComparator;
use super::tiling::Tiling;
use crate::error::{Error, Result};
use crate::memory::{Region, Scratch, Slice, SliceMut, Span};
use crate::plans::methods::{custom_constructors, with_len_method};
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that sorts items by the [`Comparator`](warpwise_kernels::Comparator) `C`. It is
/// stable, and its scratch holds a copy of the items.
pub struct SortBy<C: ComparatorKernels> {
    custom: CustomComparator<C>,
    capacity: usize,
    rooms: Rooms<C::Item>,
    workspace: Workspace,
}

struct Rooms<T> {
    /// Where each tile of a pass starts.
    splits: Region<u64>,
    /// Passes move the items between this and the output.
    alternate: Region<T>,
}

impl<C: ComparatorKernels> SortBy<C> {
    custom_constructors!(comparator: CustomComparator<C>);

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`], [`Error::TooLong`] or [`Error::NewerPtx`].
    pub fn new_in(
        scratch: Scratch,
        comparator: CustomComparator<C>,
        capacity: usize,
    ) -> Result<Self> {
        let ((rooms, regions), kernels) = (Self::lay_out(capacity)?, comparator.kernels());
        kernels.tiles.load(scratch.device())?;
        kernels.split.load(scratch.device())?;
        kernels.merge.load(scratch.device())?;
        let workspace = Workspace::new(scratch, regions)?;
        Ok(Self { custom: comparator, capacity, rooms, workspace })
    }

    /// Sets the comparator's parameters for later calls.
    pub fn set_comparator(&mut self, comparator: C) {
        self.custom.comparator = comparator;
    }

    /// Queues a sort of `input` into `output`.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn run<'a>(
        &mut self,
        input: impl Into<Slice<'a, C::Item>>,
        output: impl Into<SliceMut<'a, C::Item>>,
    ) -> Result<()> {
        self.queue(input.into().span, output.into().span)
    }

    /// [`Self::run`], with the output in place of the input.
    ///
    /// # Errors
    /// As for that.
    pub fn run_in_place<'a>(&mut self, items: impl Into<SliceMut<'a, C::Item>>) -> Result<()> {
        let items = items.into().span;
        self.queue(items, items)
    }

    with_len_method!(workspace);

    fn lay_out(capacity: usize) -> Result<(Rooms<C::Item>, Regions)> {
        let tile_len = merge_tile_len(size_of::<C::Item>());
        Error::check_limit("a sort by comparison", capacity, MAX_TILES * tile_len as u64)?;
        let mut regions = Regions::new();
        let splits = regions.room(capacity.div_ceil(tile_len));
        Ok((Rooms { splits, alternate: regions.room(capacity) }, regions))
    }

    fn regions(capacity: usize) -> Result<Regions> {
        Ok(Self::lay_out(capacity)?.1)
    }

    fn queue(&mut self, input: Span<'_, C::Item>, output: Span<'_, C::Item>) -> Result<()> {
        let (workspace, len) = (&mut self.workspace, input.len);
        let count = workspace.take_count();
        Error::check_capacity(len, self.capacity)?;
        let input = workspace.operand("the input", input, len)?;
        let output = workspace.operand("the output", output, len)?;
        input.extent.check_apart_or_same(output.extent)?;
        if len == 0 {
            return Ok(());
        }

        let tiling = Tiling::new(workspace.stream().device().info(), size_of::<C::Item>(), len);
        let (mut sorted, mut spare) =
            (output.pointer(), workspace.get(self.rooms.alternate).pointer());
        // So that the last pass writes the output.
        if tiling.passes % 2 == 1 {
            swap(&mut sorted, &mut spare);
        }
        let splits = workspace.get(self.rooms.splits).pointer();
        let first = Params {
            input: input.pointer(),
            output: sorted,
            len: len as u64,
            splits: if tiling.split.is_some() { splits } else { Global::NULL },
            pair_tiles: tiling.pair_tiles,
            is_backward: 0,
        };
        let (kernels, comparator) = (self.custom.kernels(), self.custom.comparator);
        // SAFETY: the operands were checked, the scratch covers the capacity, and each pass reads
        // one of the output and the alternate and writes the other.
        workspace.queue(|stream| unsafe {
            kernels.tiles.launch(stream, tiling.tiles, (first, comparator, count))?;
            for pass in 0..tiling.passes {
                let params = Params {
                    input: sorted,
                    output: spare,
                    pair_tiles: tiling.pair_tiles << pass,
                    // Each starts where the last ended, since L2 still has those items.
                    is_backward: (pass % 2 == 0).into(),
                    ..first
                };
                if let Some(split) = tiling.split {
                    kernels.split.launch(stream, split, (params, comparator, count))?;
                }
                kernels.merge.launch(stream, tiling.merge, (params, comparator, count))?;
                swap(&mut sorted, &mut spare);
            }
            Ok(())
        })
    }
}

impl<C: ComparatorKernels> fmt::Debug for SortBy<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SortBy").field("capacity", &self.capacity).finish_non_exhaustive()
    }
}
