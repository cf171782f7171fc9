//! The histogram pipeline: clearing the counts, and one launch.

mod edges;

use std::fmt;
use std::marker::PhantomData;

use bytemuck::bytes_of;
use edges::KeyEdges;
use warpwise_kernels::kernels::histogram::{Bins, Params};
use warpwise_kernels::tuning::{COUNT_MIN_ITEMS, COUNT_THREADS};

use crate::backend::Function;
use crate::{Buffer, Element, Launch, Result, Slice, SliceMut, Stream};

/// A block counts in 32 bits.
const BLOCK_LIMIT: usize = 1 << 31;

/// A reusable plan that counts the items in each of 1 to 2^20 bins. An item in no bin, such as a
/// NaN, is not counted.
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
    stream: Stream,
    function: Function,
    count: usize,
    /// `None` if no item can fall in any.
    bins: Option<Bins>,
    table: Buffer<u8>,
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
        Self::new(stream, &KeyEdges::integers(first, bins)?, bins)
    }

    /// Equal bins from `low` to `high`, with the edges that `numpy.histogram` gives them.
    ///
    /// # Errors
    /// [`BadBins`](crate::Error::BadBins) or [`OutOfMemory`](crate::Error::OutOfMemory).
    pub fn even(stream: &Stream, low: f64, high: f64, bins: usize) -> Result<Self> {
        Self::with_edges(stream, &edges::even::<T>(low, high, bins)?)
    }

    /// A bin between each two neighbouring edges. It has its lower edge, and the last bin also its
    /// upper one. Items are compared as `f64`. Even edges are fastest.
    ///
    /// # Errors
    /// [`BadBins`](crate::Error::BadBins) if an edge falls or is a NaN, or
    /// [`OutOfMemory`](crate::Error::OutOfMemory).
    pub fn with_edges(stream: &Stream, edges: &[f64]) -> Result<Self> {
        Self::new(stream, &KeyEdges::between::<T>(edges)?, edges.len() - 1)
    }

    fn new(stream: &Stream, edges: &KeyEdges, count: usize) -> Result<Self> {
        Ok(Self {
            table: Buffer::from_slice(stream, &edges.table::<T>())?,
            stream: stream.clone(),
            function: stream.load(T::DESCRIPTION.width.histogram)?,
            count,
            bins: edges.bins::<T>(),
            items: PhantomData,
        })
    }

    /// The number of bins.
    pub fn bins(&self) -> usize {
        self.count
    }

    /// Queues setting each of `counts` to the number of items in its bin.
    ///
    /// # Errors
    /// Those of any plan's [arguments](crate::Error#arguments).
    pub fn run<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        counts: impl Into<SliceMut<'a, u64>>,
    ) -> Result<()> {
        let (input, counts, stream) = (input.into().span, counts.into().span, &self.stream);
        let len = input.len;
        let input = input.argument("the input", stream, len)?;
        input.check_apart(counts.argument("the count output", stream, self.count)?)?;
        counts.zero()?;
        let Some(bins) = self.bins.filter(|_| len > 0) else { return Ok(()) };

        let device = stream.device().info();
        let parts =
            (bins.count as usize).div_ceil(device.shared_bytes_per_block / size_of::<u32>());
        let part_len = (bins.count as usize).div_ceil(parts);
        let readers = (len / COUNT_MIN_ITEMS.max(part_len))
            .min(device.multiprocessors / parts)
            .max(len.div_ceil(BLOCK_LIMIT));
        let params = Params {
            input: input.pointer(),
            len: len as u64,
            counts: counts.pointer(),
            bins: Bins { edges: self.table.span().pointer(), ..bins },
            parts: parts as u32,
            part_len: part_len as u32,
        };
        let launch = Launch::linear((readers * parts) as u32, COUNT_THREADS)
            .with_shared_bytes(part_len * size_of::<u32>());
        // SAFETY: the arguments were checked, and the table has an edge for each bin.
        unsafe { stream.queue().launch(self.function, launch, &[bytes_of(&params)]) }
    }
}

impl<T> fmt::Debug for Histogram<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Histogram").field("bins", &self.count).finish_non_exhaustive()
    }
}
