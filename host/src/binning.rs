//! The binning pipeline: an argsort by cell, and a search for where each cell starts.

use std::marker::PhantomData;

use bytemuck::bytes_of;
use warpwise_kernels::kernels::Global;
use warpwise_kernels::kernels::cells::Params;
use warpwise_kernels::kernels::sort::Items;
use warpwise_kernels::tuning::CELL_THREADS;

use crate::backend::Function;
use crate::fault::{Faults, deferrable_checks};
use crate::sort::Pipeline;
use crate::span::Argument;
use crate::{Buffer, Error, Index, Launch, Order, Result, Slice, SliceMut, Stream, ptx};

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
    cell_offsets: Function,
    faults: Faults,
    sorted_cells: Buffer<u32>,
    indices: PhantomData<I>,
}

impl<I: Index> Binning<I> {
    /// Loads the kernels, and allocates scratch for up to `capacity` items.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`], or [`Error::TooLong`] if `I` cannot count so many.
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        Error::check_limit("binning with 32-bit indices", capacity, I::MAX_LEN - 1)?;
        Ok(Self {
            sort: Pipeline::new(stream, capacity, size_of::<I>(), 1)?,
            cell_offsets: stream.load(ptx::CELL_OFFSETS)?,
            faults: Faults::new(stream)?,
            sorted_cells: Buffer::uninitialized(stream, capacity)?,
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
        let sorted = self.sorted_cells.span();
        let (stream, len, count) = (sorted.stream, cells.len, offsets.len.max(1));
        Error::check_limit("the cells of a binning", count - 1, 1 << u32::BITS)?;
        let cells = cells.argument("the cell input", stream, len)?;
        let offsets = offsets.argument("the offset output", stream, count)?;
        let order = order.into().span.argument("the order output", stream, len)?;
        Argument::check_outputs([Some(cells), None], [Some(offsets), Some(order)])?;

        let input = Items { keys: cells.pointer(), values: Global::new(0) };
        let output = Items { keys: sorted.pointer(), values: order.pointer() };
        let params = Params {
            sorted: sorted.pointer(),
            order: order.indices(),
            len: len as u64,
            offsets: offsets.indices(),
            cells: count as u64 - 1,
            fault: self.faults.pointer(),
        };
        let launch = Launch::linear(count.div_ceil(CELL_THREADS as usize) as u32, CELL_THREADS);
        // SAFETY: the arguments were checked, and the sort refuses more items than the scratch holds.
        unsafe {
            self.sort.queue(len, input, output, Order::Ascending)?;
            stream.queue().launch(self.cell_offsets, launch, &[bytes_of(&params)])?;
        }
        self.faults.check_unless_deferred()
    }

    deferrable_checks!();
}
