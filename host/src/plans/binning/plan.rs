//! Binning's plan: an argsort by cell, and a search for where each cell starts.

use std::marker::PhantomData;

use warpwise_emulator::Launch;
use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::binning::Params;
use warpwise_kernels::__private::binning::entry::CellOffsets;
use warpwise_kernels::__private::binning::tuning::THREADS;
use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::sort::Items;

use crate::device::{Device, Stream};
use crate::error::{Error, Result};
use crate::kernels::{Index, shipped};
use crate::memory::{Extent, Region, Scratch, Slice, SliceMut};
use crate::plans::methods::deferrable_checks;
use crate::plans::order::Order;
use crate::plans::sort::{KeyOutput, Pipeline};
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that groups items by their cell: the cell list of a particle code, or the row
/// offsets of a sparse matrix.
///
/// ```
/// use warpwise::{Binning, Buffer, Device};
///
/// let stream = Device::auto()?.stream()?;
/// let cells = Buffer::from_slice(&stream, &[2, 0, 2, 0])?;
/// let mut offsets = Buffer::<u32>::zeroed(&stream, 3 + 1)?;
/// let mut order = Buffer::zeroed(&stream, cells.len())?;
/// Binning::new(&stream, cells.len())?.run(&cells, &mut offsets, &mut order)?;
/// assert_eq!(offsets.to_vec()?, [0, 2, 2, 4]);
/// assert_eq!(order.to_vec()?, [1, 3, 0, 2]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct Binning<I> {
    sort: Pipeline<u32>,
    workspace: Workspace,
    sorted_cells: Region<u32>,
    indices: PhantomData<I>,
}

impl<I: Index> Binning<I> {
    /// Loads the kernels, and allocates scratch for up to `capacity` items.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`], or [`Error::TooLong`] if `I` cannot count so many.
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        let bytes = Self::scratch_bytes(stream.device(), capacity)?;
        Self::new_in(Scratch::allocate(stream, bytes)?, capacity)
    }

    /// The size of the [`Scratch`] of such a plan.
    ///
    /// # Errors
    /// [`Error::TooLong`], as for [`Self::new`].
    pub fn scratch_bytes(device: &Device, capacity: usize) -> Result<usize> {
        Ok(Self::lay_out(device, capacity)?.1.bytes())
    }

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`] or [`Error::TooLong`].
    pub fn new_in(scratch: Scratch, capacity: usize) -> Result<Self> {
        let (sort, regions, sorted_cells) = Self::lay_out(scratch.device(), capacity)?;
        sort.load(scratch.device())?;
        shipped::<CellOffsets>().load(scratch.device())?;
        Ok(Self {
            sort,
            workspace: Workspace::new(scratch, regions)?,
            sorted_cells,
            indices: PhantomData,
        })
    }

    /// Given the cell of each item, makes `order[offsets[c]..offsets[c + 1]]` the indices of the
    /// items in cell `c`, ascending. `offsets` has one more entry than there are cells.
    ///
    /// # Errors
    /// [`Error::NoSuchCell`], or those of any plan's [arguments](Error#arguments).
    pub fn run<'a>(
        &mut self,
        cells: impl Into<Slice<'a, u32>>,
        offsets: impl Into<SliceMut<'a, I>>,
        order: impl Into<SliceMut<'a, I>>,
    ) -> Result<()> {
        let (cells, offsets) = (cells.into().span, offsets.into().span);
        let (workspace, len, count) = (&mut self.workspace, cells.len, offsets.len.max(1));
        Error::check_limit("the cells of a binning", count - 1, 1 << u32::BITS)?;
        let cells = workspace.operand("the cell input", cells, len)?;
        let offsets = workspace.operand("the offset output", offsets, count)?;
        let order = workspace.operand("the order output", order.into().span, len)?;
        let outputs = [Some(offsets.extent), Some(order.extent)];
        Extent::check_outputs([Some(cells.extent), None], outputs)?;

        let sorted: Global<u32> = workspace.get(self.sorted_cells).pointer();
        let input = Items { keys: cells.untyped(), values: Global::NULL };
        let output = Items { keys: sorted.cast(), values: order.untyped() };
        let params = Params {
            sorted,
            order: order.indices(),
            len: len as u64,
            offsets: offsets.indices(),
            cells: count as u64 - 1,
            fault: workspace.fault(),
        };
        let shape = Launch::linear(count.div_ceil(THREADS as usize) as u32, THREADS);
        // SAFETY: the operands were checked, and the sort refuses more items than the scratch holds.
        unsafe {
            self.sort.queue(
                workspace,
                (len, Count::ALL),
                [input, output],
                Order::Ascending.into(),
            )?;
            workspace
                .queue(|stream| shipped::<CellOffsets>().launch(stream, shape, (params, ())))?;
        }
        workspace.check_unless_deferred()
    }

    deferrable_checks!(workspace);

    fn lay_out(device: &Device, capacity: usize) -> Result<(Pipeline<u32>, Regions, Region<u32>)> {
        Error::check_limit("binning with 32-bit indices", capacity, I::MAX_LEN - 1)?;
        let (sort, mut regions) =
            Pipeline::new(device, capacity, size_of::<I>(), KeyOutput::Given)?;
        let sorted_cells = regions.room(capacity);
        Ok((sort, regions, sorted_cells))
    }
}
