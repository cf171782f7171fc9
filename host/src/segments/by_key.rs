//! Segments that are runs of equal keys: one launch.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of};
use warpwise_kernels::kernels::Global;
use warpwise_kernels::kernels::scan::MAX_TILES;
use warpwise_kernels::kernels::segments::by_key::Params;
use warpwise_kernels::kernels::select::RunHeads;
use warpwise_kernels::tuning::{SELECT_THREADS, Shape};

use crate::backend::Function;
use crate::scratch::{Scratch, as_chain, as_item, chain_bytes};
use crate::select::count_methods;
use crate::span::{Argument, Span};
use crate::{
    Element, Error, Index, Launch, Result, SegmentedOperator, Slice, SliceMut, Stream, Sum,
};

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
    pipeline: Pipeline,
    types: PhantomData<(K, T, O)>,
}

impl<K: Element, T: Pod, O: SegmentedOperator<T>> ReduceByKey<K, T, O> {
    /// Loads the kernel, and allocates scratch for up to `capacity` pairs.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, operator: O, capacity: usize) -> Result<Self> {
        let pipeline = Pipeline::new::<K, T, O>(stream, operator, None, capacity)?;
        Ok(Self { pipeline, types: PhantomData })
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
        let (keys, values) = (keys.into().span, Some(values.into().span));
        // SAFETY: the types are those that the pipeline was made for.
        unsafe { self.pipeline.queue(keys, values, run_keys.into().span, results.into().span) }
    }

    count_methods!("runs");
}

impl<K, T, O> fmt::Debug for ReduceByKey<K, T, O> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("ReduceByKey").field(&self.pipeline).finish()
    }
}

/// A reusable plan for run-length encoding. Keys and outputs are as for [`ReduceByKey`].
#[derive(Debug)]
pub struct RunLengths<K, I> {
    pipeline: Pipeline,
    types: PhantomData<(K, I)>,
}

impl<K: Element, I: Index> RunLengths<K, I> {
    /// Loads the kernel, and allocates scratch for up to `capacity` keys.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`], or [`Error::TooLong`] if `I` cannot count so many.
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        Error::check_limit("run lengths of 32 bits", capacity, I::MAX_LEN - 1)?;
        let pipeline = Pipeline::new::<K, I, _>(stream, Sum, Some(I::ONE), capacity)?;
        Ok(Self { pipeline, types: PhantomData })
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
        let keys = keys.into().span;
        // SAFETY: the types are those that the pipeline was made for.
        unsafe { self.pipeline.queue(keys, None, run_keys.into().span, lengths.into().span) }
    }

    count_methods!("runs");
}

#[derive(Debug)]
struct Pipeline {
    function: Function,
    /// The kernel's arguments after its first.
    arguments: [Vec<u8>; 3],
    capacity: usize,
    tile: usize,
    /// The count, and the look-back's slots.
    scratch: Scratch<2>,
}

impl Pipeline {
    /// `constant` stands for every value, in a plan whose calls have none.
    fn new<K: Element, T, O: SegmentedOperator<T>>(
        stream: &Stream,
        operator: O,
        constant: Option<O::Output>,
        capacity: usize,
    ) -> Result<Self> {
        let tile = Shape::by_key(size_of::<K>(), size_of::<O::Output>()).tile_len(SELECT_THREADS);
        Error::check_limit("a reduction by key", capacity, MAX_TILES * tile as u64 - 1)?;
        let scratch =
            Scratch::zeroed(stream, [size_of::<u64>(), chain_bytes(capacity / tile + 1)])?;
        let function = stream.load(operator.segment_kernels().by_key[size_of::<K>() / 8])?;
        let (recipe, heads) =
            (operator.recipe(), RunHeads { is_float: K::DESCRIPTION.is_float.into() });
        let filler = constant.unwrap_or(recipe.identity);
        let arguments = [bytes_of(&heads).to_vec(), bytes_of(&filler).to_vec(), recipe.conversion];
        Ok(Self { function, arguments, capacity, tile, scratch })
    }

    fn count(&self) -> Slice<'_, u64> {
        as_item(self.scratch.regions()[0])
    }

    /// # Safety
    /// The spans have the types that the pipeline was made for.
    unsafe fn queue(
        &self,
        keys: Span<'_>,
        values: Option<Span<'_>>,
        run_keys: Span<'_>,
        results: Span<'_>,
    ) -> Result<()> {
        let (stream, len) = (self.scratch.stream(), keys.len);
        Error::check_capacity(len, self.capacity)?;
        let keys = keys.argument("the key input", stream, len)?;
        let values =
            values.map(|span| span.argument("the value input", stream, len)).transpose()?;
        let run_keys = run_keys.argument("the key output", stream, len)?;
        let results = results.argument("the result output", stream, len)?;
        Argument::check_outputs([Some(keys), values], [Some(run_keys), Some(results)])?;

        let [count, slots] = self.scratch.regions();
        let params = Params {
            keys: keys.pointer(),
            values: values.map_or(Global::new(0), Argument::pointer),
            run_keys: run_keys.pointer(),
            results: results.pointer(),
            len: len as u64,
            count: count.pointer(),
            chain: as_chain(slots),
        };
        let launch = Launch::linear((len / self.tile + 1) as u32, SELECT_THREADS);
        let [heads, filler, conversion] = &self.arguments;
        let arguments = [bytes_of(&params), heads, filler, conversion];
        // SAFETY: the arguments were checked, and the scratch covers the capacity.
        unsafe { stream.queue().launch(self.function, launch, &arguments) }
    }
}
