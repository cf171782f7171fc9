//! Segments that are runs of equal keys: one launch.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, must_cast};
use warpwise_emulator::Launch;
use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::segments::by_key::Params;
use warpwise_kernels::__private::segments::tuning::{THREADS, by_key_shape};
use warpwise_kernels::__private::select::RunHeads;
use warpwise_kernels::__private::{Global, MAX_TILES};

use crate::device::{Device, Stream};
use crate::error::{Error, Result};
use crate::kernels::{Bits, Describe, Element, Index, Item, RunKey, SegmentedOperator, Sum, Width};
use crate::memory::{Extent, Operand, Region, Scratch, Slice, SliceMut, Span};
use crate::plans::convert;
use crate::plans::methods::{count_methods, with_len_method};
use crate::plans::workspace::{Regions, Workspace};

/// A reusable plan that combines the values of each run of equal keys.
///
/// Keys are equal as for [`Unique`](crate::Unique). Each output is as long as the input and apart
/// from it. Its items past the count stay as they were.
///
/// ```
/// use warpwise::{Buffer, Device, ReduceByKey, Sum};
///
/// let stream = Device::auto()?.stream()?;
/// let days = Buffer::from_slice(&stream, &[1u32, 1, 4])?;
/// let sales = Buffer::from_slice(&stream, &[2.5, 1.0, 7.0])?;
/// let (mut day, mut total) = (Buffer::zeroed(&stream, 3)?, Buffer::zeroed(&stream, 3)?);
/// let mut by_day = ReduceByKey::new(&stream, Sum, 3)?;
/// by_day.run(&days, &sales, &mut day, &mut total)?;
/// assert_eq!(total.slice(..by_day.count()?)?.to_vec()?, [3.5, 7.0]);
/// # Ok::<(), warpwise::Error>(())
/// ```
pub struct ReduceByKey<K, T, O> {
    pipeline: Pipeline<K, T, O>,
}

impl<K: Element, T: Pod, O: SegmentedOperator<T>> ReduceByKey<K, T, O> {
    /// Loads the kernel, and allocates scratch for up to `capacity` pairs.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, operator: O, capacity: usize) -> Result<Self> {
        let bytes = Self::scratch_bytes(stream.device(), capacity)?;
        Self::new_in(Scratch::allocate(stream, bytes)?, operator, capacity)
    }

    /// The size of the [`Scratch`] of such a plan.
    ///
    /// # Errors
    /// [`Error::TooLong`], as for [`Self::new`].
    pub fn scratch_bytes(_device: &Device, capacity: usize) -> Result<usize> {
        Ok(Pipeline::<K, T, O>::regions(capacity)?.0.bytes())
    }

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`] or [`Error::TooLong`].
    pub fn new_in(scratch: Scratch, operator: O, capacity: usize) -> Result<Self> {
        Ok(Self { pipeline: Pipeline::new(scratch, operator, capacity)? })
    }

    /// Queues writing the first key of each run to the front of `run_keys`, and its values,
    /// combined, to the front of `results`.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn run<'a>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        values: impl Into<Slice<'a, T>>,
        run_keys: impl Into<SliceMut<'a, K>>,
        results: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        let (keys, values) = (keys.into().span, Values::Given(values.into().span));
        self.pipeline.queue(keys, values, run_keys.into().span, results.into().span)
    }

    with_len_method!(pipeline.workspace);
    count_methods!(pipeline.workspace, "runs");
}

impl<K, T, O> fmt::Debug for ReduceByKey<K, T, O> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut plan = formatter.debug_struct("ReduceByKey");
        plan.field("capacity", &self.pipeline.capacity).finish_non_exhaustive()
    }
}

/// A reusable plan for run-length encoding. Keys and outputs are as for [`ReduceByKey`].
#[derive(Debug)]
pub struct RunLengths<K, I> {
    pipeline: Pipeline<K, I, Sum>,
}

impl<K: Element, I: Index> RunLengths<K, I> {
    /// Loads the kernel, and allocates scratch for up to `capacity` keys.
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
    pub fn scratch_bytes(_device: &Device, capacity: usize) -> Result<usize> {
        Ok(Pipeline::<K, I, Sum>::regions(Self::countable(capacity)?)?.0.bytes())
    }

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`] or [`Error::TooLong`].
    pub fn new_in(scratch: Scratch, capacity: usize) -> Result<Self> {
        Ok(Self { pipeline: Pipeline::new(scratch, Sum, Self::countable(capacity)?)? })
    }

    /// Queues writing the first key of each run to the front of `run_keys`, and its length to the
    /// front of `lengths`.
    ///
    /// # Errors
    /// Those of any plan's [arguments](Error#arguments).
    pub fn run<'a>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        run_keys: impl Into<SliceMut<'a, K>>,
        lengths: impl Into<SliceMut<'a, I>>,
    ) -> Result<()> {
        let (keys, ones) = (keys.into().span, Values::All(I::ONE));
        self.pipeline.queue(keys, ones, run_keys.into().span, lengths.into().span)
    }

    with_len_method!(pipeline.workspace);
    count_methods!(pipeline.workspace, "runs");

    fn countable(capacity: usize) -> Result<usize> {
        Error::check_limit("run lengths of 32 bits", capacity, I::MAX_LEN - 1).map(|()| capacity)
    }
}

/// What is combined into results of type `U`.
enum Values<'a, T, U> {
    Given(Span<'a, T>),
    /// The same for every key.
    All(U),
}

/// As what the kernel takes keys `K`.
type Wide<K> = <Bits<K> as Width>::RunKey;

#[derive(Debug)]
struct Pipeline<K, T, O> {
    operator: O,
    capacity: usize,
    workspace: Workspace,
    /// The keys and those of the runs, if they are too narrow for the kernel.
    widened: [Region<u32>; 2],
    items: PhantomData<(K, T)>,
}

impl<K: Element, T: Pod, O: SegmentedOperator<T>> Pipeline<K, T, O> {
    const TILE: usize =
        by_key_shape(size_of::<Wide<K>>(), size_of::<Item<T, O>>()).tile_len(THREADS);
    const IS_NARROW: bool = size_of::<K>() < size_of::<Wide<K>>();

    /// One more run starts after the last key.
    fn tiles(len: usize) -> usize {
        len / Self::TILE + 1
    }

    fn regions(capacity: usize) -> Result<(Regions, [Region<u32>; 2])> {
        Error::check_limit("a reduction by key", capacity, MAX_TILES * Self::TILE as u64 - 1)?;
        let mut regions = Regions::chained(Self::tiles(capacity));
        let widened = [(); 2].map(|()| regions.room(if Self::IS_NARROW { capacity } else { 0 }));
        Ok((regions, widened))
    }

    fn new(scratch: Scratch, operator: O, capacity: usize) -> Result<Self> {
        let (regions, widened) = Self::regions(capacity)?;
        if Self::IS_NARROW {
            convert::load(scratch.device())?;
        }
        Wide::<K>::by_key(operator.segment_kernels()).load(scratch.device())?;
        let workspace = Workspace::new(scratch, regions)?;
        Ok(Self { operator, capacity, workspace, widened, items: PhantomData })
    }

    fn queue(
        &mut self,
        keys: Span<'_, K>,
        values: Values<'_, T, O::Output>,
        run_keys: Span<'_, K>,
        results: Span<'_, O::Output>,
    ) -> Result<()> {
        let (workspace, recipe, len) = (&mut self.workspace, self.operator.recipe(), keys.len);
        let count = workspace.take_count();
        Error::check_capacity(len, self.capacity)?;
        let keys = workspace.operand("the key input", keys, len)?;
        let (values, filler) = match values {
            Values::Given(span) => {
                (Some(workspace.operand("the value input", span, len)?), recipe.identity)
            }
            Values::All(value) => (None, value),
        };
        let run_keys = workspace.operand("the key output", run_keys, len)?;
        let results = workspace.operand("the result output", results, len)?;
        let inputs = [Some(keys.extent), values.map(|values| values.extent)];
        Extent::check_outputs(inputs, [Some(run_keys.extent), Some(results.extent)])?;

        let narrow = K::DESCRIPTION.format;
        let wide =
            if K::DESCRIPTION.is_float { f32::DESCRIPTION.format } else { u32::DESCRIPTION.format };
        let (given, widened) = ([keys.untyped(), run_keys.untyped()], self.widened);
        let taken =
            if Self::IS_NARROW { widened.map(|keys| workspace.get(keys).untyped()) } else { given };
        let params = Params {
            keys: taken[0].cast(),
            values: values.map_or(Global::NULL, Operand::pointer),
            run_keys: taken[1].cast(),
            results: results.pointer(),
            len: len as u64,
            count: workspace.result::<u64>().span.pointer(),
            chain: workspace.chain(),
        };
        let kernel = Wide::<K>::by_key(self.operator.segment_kernels());
        let shape = Launch::linear(Self::tiles(len) as u32, THREADS);
        let heads = RunHeads { float: narrow.float };
        let arguments = (params, heads, must_cast(filler), recipe.conversion, count);
        // SAFETY: the operands were checked, and the scratch covers the capacity.
        workspace.queue(|stream| unsafe {
            if !Self::IS_NARROW {
                return kernel.launch(stream, shape, arguments);
            }
            convert::cast(stream, (given[0], narrow), (taken[0], wide), (len, count))?;
            kernel.launch(stream, shape, arguments)?;
            convert::cast(stream, (taken[1], wide), (given[1], narrow), (len, Count(params.count)))
        })
    }
}
