//! The reduction pipeline: one launch.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of};
use warpwise_kernels::kernels::reduce as kernel;
use warpwise_kernels::tuning::{REDUCE_MAX_GRID, REDUCE_THREADS, Shape};

use crate::backend::Function;
use crate::operator::Recipe;
use crate::scratch::{Scratch, as_item};
use crate::span::Span;
use crate::{Error, Launch, Operator, Result, Slice, SliceMut, Stream};

/// A reusable plan that combines items of type `T` with the operator `O`.
///
/// ```
/// use warpwise::{Buffer, Device, Min, Reduce};
///
/// let stream = Device::auto()?.stream()?;
/// let values = Buffer::from_slice(&stream, &[2.5, -1.0, 4.0])?;
/// let mut least = Reduce::new(&stream, Min, values.len())?;
/// assert_eq!(least.run(&values)?, Some(-1.0));
/// assert_eq!(least.run(values.slice(..0)?)?, None);
/// # Ok::<(), warpwise::Error>(())
/// ```
pub struct Reduce<T, O: Operator<T>> {
    recipe: Recipe<O::Output>,
    function: Function,
    capacity: usize,
    /// The arrival counter, the result, and each block's partial result.
    scratch: Scratch<3>,
    items: PhantomData<T>,
}

impl<T: Pod, O: Operator<T>> Reduce<T, O> {
    const TILE: usize = Shape::reduce(size_of::<T>()).tile_len(REDUCE_THREADS);

    /// Loads the kernel, and allocates scratch for up to `capacity` items.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn new(stream: &Stream, operator: O, capacity: usize) -> Result<Self> {
        let recipe = operator.recipe();
        let function = stream.load(recipe.kernels.reduce)?;
        let blocks = capacity.div_ceil(Self::TILE).min(REDUCE_MAX_GRID);
        let result_bytes = size_of::<O::Output>();
        let scratch =
            Scratch::new(stream, [size_of::<u32>(), result_bytes, blocks * result_bytes])?;
        let [arrivals, ..] = scratch.regions();
        arrivals.zero()?;
        Ok(Self { recipe, function, capacity, scratch, items: PhantomData })
    }

    /// Combines the items, and waits for the result.
    ///
    /// # Errors
    /// [`Error::OverCapacity`] or [`Error::WrongStream`].
    pub fn run<'a>(&mut self, input: impl Into<Slice<'a, T>>) -> Result<O::Reduced> {
        let input = input.into();
        let result = as_item::<O::Output>(self.scratch.regions()[1]);
        self.queue(input.span, result.span)?;
        Ok(O::reduced(Some(result.read_one()?).filter(|_| !input.is_empty())))
    }

    /// Queues the reduction, whose result goes to the one item of `output`. If there is no input,
    /// that is 0 for a sum, and else the operator's identity.
    ///
    /// # Errors
    /// [`Error::OverCapacity`], [`Error::LengthMismatch`], [`Error::WrongStream`] or
    /// [`Error::Overlap`].
    pub fn run_into<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'a, O::Output>>,
    ) -> Result<()> {
        self.queue(input.into().span, output.into().span)
    }

    fn queue(&self, input: Span<'_>, output: Span<'_>) -> Result<()> {
        let (stream, len) = (self.scratch.stream(), input.len);
        Error::check_capacity(len, self.capacity)?;
        let input = input.argument("the input", stream, len)?;
        let output = output.argument("the output", stream, 1)?;
        input.check_apart_or_same(output)?;

        let span = len.div_ceil(Self::TILE * REDUCE_MAX_GRID).max(1) * Self::TILE;
        let [arrivals, _, partials] = self.scratch.regions();
        let params = kernel::Params {
            input: input.pointer(),
            len: len as u64,
            span: span as u64,
            partials: partials.pointer(),
            arrivals: arrivals.pointer(),
            output: output.pointer(),
        };
        let launch = Launch::linear(len.div_ceil(span).max(1) as u32, REDUCE_THREADS);
        let initial = if len == 0 { &self.recipe.nothing } else { &self.recipe.identity };
        // SAFETY: the arguments were checked, the scratch covers the capacity, and the stream keeps
        // all of them from other use until the kernel has run.
        unsafe {
            stream.queue().launch(
                self.function,
                launch,
                &[bytes_of(&params), bytes_of(initial), &self.recipe.conversion],
            )
        }
    }
}

impl<T, O: Operator<T>> fmt::Debug for Reduce<T, O> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Reduce").field("capacity", &self.capacity).finish_non_exhaustive()
    }
}
