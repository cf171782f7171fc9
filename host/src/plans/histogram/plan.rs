//! The histogram's plan: clearing the counts, and one launch.

use std::fmt;
use std::marker::PhantomData;

use warpwise_emulator::Launch;
use warpwise_kernels::__private::histogram::tuning::{MIN_ITEMS, THREADS};
use warpwise_kernels::__private::histogram::{Bins, Params, entry};

use super::edges::{self, KeyEdges};
use crate::device::{Device, Stream};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::kernels::{Bits, Element, Ships, Typed};
use crate::memory::{Region, Scratch, Slice, SliceMut};
use crate::plans::convert;
use crate::plans::methods::with_len_method;
use crate::plans::workspace::{Regions, Workspace};

/// A block counts in 32 bits.
const BLOCK_LIMIT: usize = 1 << 31;

/// A reusable plan that counts the items in each of 1 to 2^20 bins. An item in no bin, such as a
/// NaN, is not counted. Making one waits for the stream only if its edges pass 64 KB.
///
/// ```
/// use warpwise::{Buffer, Device, Histogram};
///
/// let stream = Device::auto()?.stream()?;
/// let values = Buffer::from_slice(&stream, &[0.1, 0.5, 1.0, 7.0])?;
/// let mut histogram = Histogram::even(&stream, 0.0, 1.0, 2)?;
/// let mut counts = Buffer::zeroed(&stream, histogram.bins())?;
/// histogram.run(&values, &mut counts)?;
/// assert_eq!(counts.to_vec()?, [1, 2]);
/// # Ok::<(), warpwise::Error>(())
/// ```
pub struct Histogram<T> {
    count: usize,
    /// `None` if no item can fall in any.
    bins: Option<Bins>,
    workspace: Workspace,
    /// The edges, as [`KeyEdges::table`] gives them.
    table: Region<T>,
    items: PhantomData<T>,
}

impl<T: Element> Histogram<T> {
    /// A bin for each of the integers `first`, `first + 1`, …
    ///
    /// # Errors
    /// [`BadBins`](crate::Error::BadBins) or [`OutOfMemory`](crate::Error::OutOfMemory).
    pub fn integers(stream: &Stream, first: T, bins: usize) -> Result<Self>
    where
        T: Into<i128>,
    {
        Self::integers_in(Self::allocate(stream, bins)?, first, bins)
    }

    /// Equal bins from `low` to `high`, with the edges that `numpy.histogram` gives them.
    ///
    /// # Errors
    /// [`BadBins`](crate::Error::BadBins) or [`OutOfMemory`](crate::Error::OutOfMemory).
    pub fn even(stream: &Stream, low: f64, high: f64, bins: usize) -> Result<Self> {
        Self::even_in(Self::allocate(stream, bins)?, low, high, bins)
    }

    /// A bin between each two neighbouring edges. It has its lower edge, and the last bin also its
    /// upper one. Items are compared as `f64`. Even edges are fastest.
    ///
    /// # Errors
    /// [`BadBins`](crate::Error::BadBins) if an edge falls or is a NaN, or
    /// [`OutOfMemory`](crate::Error::OutOfMemory).
    pub fn with_edges(stream: &Stream, edges: &[f64]) -> Result<Self> {
        Self::with_edges_in(Self::allocate(stream, edges.len().saturating_sub(1))?, edges)
    }

    /// The size of the [`Scratch`] of a plan with so many bins.
    ///
    /// # Errors
    /// [`Error::BadBins`] if they are too many, or none.
    pub fn scratch_bytes(_device: &Device, bins: usize) -> Result<usize> {
        edges::check_count(bins)?;
        Ok(Self::regions(bins).0.bytes())
    }

    /// [`Self::integers`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::BadBins`] or [`Error::ScratchTooSmall`].
    pub fn integers_in(scratch: Scratch, first: T, bins: usize) -> Result<Self>
    where
        T: Into<i128>,
    {
        Self::new(scratch, &KeyEdges::integers(first, bins)?, bins)
    }

    /// [`Self::even`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::BadBins`] or [`Error::ScratchTooSmall`].
    pub fn even_in(scratch: Scratch, low: f64, high: f64, bins: usize) -> Result<Self> {
        Self::with_edges_in(scratch, &edges::even::<T>(low, high, bins)?)
    }

    /// [`Self::with_edges`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::BadBins`] or [`Error::ScratchTooSmall`].
    pub fn with_edges_in(scratch: Scratch, edges: &[f64]) -> Result<Self> {
        Self::new(scratch, &KeyEdges::between::<T>(edges)?, edges.len() - 1)
    }

    fn allocate(stream: &Stream, bins: usize) -> Result<Scratch> {
        Scratch::allocate(stream, Self::scratch_bytes(stream.device(), bins)?)
    }

    fn regions(bins: usize) -> (Regions, Region<T>) {
        let mut regions = Regions::new();
        let table = regions.room(bins);
        (regions, table)
    }

    fn kernel() -> Typed<entry::Histogram<Bits<T>>> {
        Bits::<T>::kernel()
    }

    fn new(scratch: Scratch, edges: &KeyEdges, count: usize) -> Result<Self> {
        Self::kernel().load(scratch.device())?;
        let ((regions, table), firsts) = (Self::regions(count), edges.table::<Bits<T>>());
        let workspace = Workspace::new(scratch, regions)?;
        let firsts: &[T] = bytemuck::must_cast_slice(&firsts);
        convert::write(SliceMut::new(workspace.get(table).part(..firsts.len())?), firsts)?;
        Ok(Self { count, bins: edges.bins::<T>(), workspace, table, items: PhantomData })
    }

    /// The number of bins.
    pub fn bins(&self) -> usize {
        self.count
    }

    with_len_method!(workspace);

    /// Queues setting each of `counts` to the number of items in its bin.
    ///
    /// # Errors
    /// Those of any plan's [arguments](crate::Error#arguments).
    pub fn run<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        counts: impl Into<SliceMut<'a, u64>>,
    ) -> Result<()> {
        let count = self.workspace.take_count();
        let (input, counts, workspace) = (input.into().span, counts.into().span, &self.workspace);
        let (stream, len) = (workspace.stream(), input.len);
        let input = workspace.operand("the input", input, len)?;
        input
            .extent
            .check_apart(workspace.operand("the count output", counts, self.count)?.extent)?;
        counts.zero()?;
        let Some(bins) = self.bins.filter(|_| len > 0) else { return Ok(()) };

        let device = stream.device().info();
        let parts =
            (bins.count as usize).div_ceil(device.shared_bytes_per_block / size_of::<u32>());
        let part_len = (bins.count as usize).div_ceil(parts);
        let readers = (len / MIN_ITEMS.max(part_len))
            .min(device.multiprocessors / parts)
            .max(len.div_ceil(BLOCK_LIMIT));
        let params = Params {
            input: input.pointer(),
            len: len as u64,
            count,
            counts: counts.pointer(),
            bins: Bins { edges: workspace.get(self.table).pointer::<Bits<T>>().cast(), ..bins },
            parts: parts as u32,
            part_len: part_len as u32,
        };
        let shape = Launch::linear((readers * parts) as u32, THREADS)
            .with_shared_bytes(part_len * size_of::<u32>());
        // SAFETY: the operands were checked, and the table has an edge for each bin.
        self.workspace.queue(|stream| unsafe { Self::kernel().launch(stream, shape, (params,)) })
    }
}

impl<T> fmt::Debug for Histogram<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Histogram").field("bins", &self.count).finish_non_exhaustive()
    }
}
