//! The sort plans.

mod pipeline;
mod tiling;

use std::marker::PhantomData;
use std::ops::RangeBounds;

pub(crate) use pipeline::Pipeline;
use warpwise_kernels::kernels::Global;
use warpwise_kernels::kernels::sort::{Items, Route};

use crate::{Element, Error, Result, Slice, SliceMut, Stream};

const ABSENT: Global<()> = Global::new(0);

/// The direction of a sort.
///
/// Ascending, -0.0 comes before +0.0, and every NaN after +inf. Descending is the exact opposite.
/// Keys with the same bits keep their order either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// The least key first.
    #[default]
    Ascending,
    /// The greatest key first.
    Descending,
}

/// A type for indices, offsets and lengths: `u32` or `u64`.
pub trait Index: Element + Sealed {}

/// Not exported, which seals [`Index`].
pub trait Sealed {
    #[doc(hidden)]
    const MAX_LEN: u64;
    #[doc(hidden)]
    const ONE: Self;
}

impl Index for u32 {}
impl Sealed for u32 {
    const MAX_LEN: u64 = 1 << 32;
    const ONE: Self = 1;
}

impl Index for u64 {}
impl Sealed for u64 {
    const MAX_LEN: u64 = u64::MAX;
    const ONE: Self = 1;
}

/// The methods that every sort plan has.
macro_rules! sort_settings {
    () => {
        /// Makes later sorts compare only these bits of each key, counted from the least
        /// significant, as CUB's `begin_bit` and `end_bit` do. Keys that agree in them keep their
        /// order, and all keep their other bits. At first, and after `..`, every bit counts.
        ///
        /// The bits are those of the number, except that the sign bit is inverted, and so is every
        /// other bit of a negative float. There is no need to leave out bits that never vary.
        ///
        /// # Errors
        /// [`Error::BadBits`], which leaves the plan as it was.
        pub fn set_bits(&mut self, bits: impl RangeBounds<u32>) -> Result<()> {
            self.pipeline.set_bits(bits)
        }

        /// For warpwise's own tests; not a stable interface.
        #[doc(hidden)]
        pub fn route(&self) -> Result<Route> {
            self.pipeline.route()
        }

        /// For warpwise's own tests; not a stable interface.
        #[doc(hidden)]
        pub fn prefer_passes(&mut self, passes: u32) {
            self.pipeline.preferred_passes = passes;
        }
    };
}

/// A reusable plan that sorts keys.
///
/// ```
/// use warpwise::{Buffer, Device, Order, Sort};
///
/// let stream = Device::auto()?.stream()?;
/// let mut keys = Buffer::from_slice(&stream, &[3, -1, 2])?;
/// let mut sort = Sort::new(&stream, keys.len())?;
/// sort.run_in_place(&mut keys, Order::Descending)?;
/// assert_eq!(keys.to_vec()?, [3, 2, -1]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct Sort<K> {
    pipeline: Pipeline<K>,
}

impl<K: Element> Sort<K> {
    /// Loads the kernels, and allocates scratch for up to `capacity` keys.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        Ok(Self { pipeline: Pipeline::new(stream, capacity, 0, 1)? })
    }

    /// Queues a sort of `input` into `output`.
    ///
    /// # Errors
    /// [`Error::OverCapacity`], [`Error::LengthMismatch`], [`Error::WrongStream`] or
    /// [`Error::Overlap`].
    pub fn run<'a>(
        &mut self,
        input: impl Into<Slice<'a, K>>,
        output: impl Into<SliceMut<'a, K>>,
        order: Order,
    ) -> Result<()> {
        let (input, output) = (input.into().span, output.into().span);
        let (stream, len) = (self.pipeline.stream(), input.len);
        let input = input.argument("the input", stream, len)?;
        let output = output.argument("the output", stream, len)?;
        input.check_apart_or_same(output)?;
        let [input, output] =
            [input, output].map(|keys| Items { keys: keys.pointer(), values: ABSENT });
        // SAFETY: both hold `len` keys on this stream, and are the same or apart.
        unsafe { self.pipeline.queue(len, input, output, order) }
    }

    /// [`Self::run`], with the output in place of the input.
    ///
    /// # Errors
    /// [`Error::OverCapacity`] or [`Error::WrongStream`].
    pub fn run_in_place<'a>(
        &mut self,
        keys: impl Into<SliceMut<'a, K>>,
        order: Order,
    ) -> Result<()> {
        let keys = keys.into();
        self.run(Slice::new(keys.span), keys, order)
    }

    sort_settings!();
}

/// A reusable plan that sorts keys, and moves a value along with each. It is stable.
#[derive(Debug)]
pub struct SortPairs<K, V> {
    pipeline: Pipeline<K>,
    values: PhantomData<V>,
}

impl<K: Element, V: Element> SortPairs<K, V> {
    /// Loads the kernels, and allocates scratch for up to `capacity` pairs.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        Ok(Self {
            pipeline: Pipeline::new(stream, capacity, size_of::<V>(), 1)?,
            values: PhantomData,
        })
    }

    /// Queues a sort of `keys` and `values` into `sorted_keys` and `sorted_values`.
    ///
    /// # Errors
    /// [`Error::OverCapacity`], [`Error::LengthMismatch`], [`Error::WrongStream`] or
    /// [`Error::Overlap`].
    pub fn run<'a>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        values: impl Into<Slice<'a, V>>,
        sorted_keys: impl Into<SliceMut<'a, K>>,
        sorted_values: impl Into<SliceMut<'a, V>>,
        order: Order,
    ) -> Result<()> {
        let keys = keys.into().span;
        let (stream, len) = (self.pipeline.stream(), keys.len);
        let keys = keys.argument("the key input", stream, len)?;
        let values = values.into().span.argument("the value input", stream, len)?;
        let sorted_keys = sorted_keys.into().span.argument("the key output", stream, len)?;
        let sorted_values = sorted_values.into().span.argument("the value output", stream, len)?;
        keys.check_apart_or_same(sorted_keys)?;
        values.check_apart_or_same(sorted_values)?;
        keys.check_apart(sorted_values)?;
        values.check_apart(sorted_keys)?;
        sorted_keys.check_apart(sorted_values)?;
        let input = Items { keys: keys.pointer(), values: values.pointer() };
        let output = Items { keys: sorted_keys.pointer(), values: sorted_values.pointer() };
        // SAFETY: all hold `len` items on this stream, and an output meets only its own input.
        unsafe { self.pipeline.queue(len, input, output, order) }
    }

    /// [`Self::run`], with the outputs in place of the inputs.
    ///
    /// # Errors
    /// As for [`Self::run`].
    pub fn run_in_place<'a>(
        &mut self,
        keys: impl Into<SliceMut<'a, K>>,
        values: impl Into<SliceMut<'a, V>>,
        order: Order,
    ) -> Result<()> {
        let (keys, values) = (keys.into(), values.into());
        self.run(Slice::new(keys.span), Slice::new(values.span), keys, values, order)
    }

    sort_settings!();
}

/// A reusable plan that finds the indices which would sort some keys. It is stable.
#[derive(Debug)]
pub struct Argsort<K, I> {
    pipeline: Pipeline<K>,
    indices: PhantomData<I>,
}

impl<K: Element, I: Index> Argsort<K, I> {
    /// Loads the kernels, and allocates scratch for up to `capacity` keys.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`], or [`Error::TooLong`] if `I` cannot index so many.
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        Error::check_limit("an argsort with 32-bit indices", capacity, I::MAX_LEN)?;
        Ok(Self {
            pipeline: Pipeline::new(stream, capacity, size_of::<I>(), 2)?,
            indices: PhantomData,
        })
    }

    /// Queues filling `indices` so that `keys[indices[0]]`, `keys[indices[1]]`, … are in order.
    ///
    /// # Errors
    /// [`Error::OverCapacity`], [`Error::LengthMismatch`], [`Error::WrongStream`] or
    /// [`Error::Overlap`].
    pub fn run<'a>(
        &mut self,
        keys: impl Into<Slice<'a, K>>,
        indices: impl Into<SliceMut<'a, I>>,
        order: Order,
    ) -> Result<()> {
        let keys = keys.into().span;
        let (stream, len) = (self.pipeline.stream(), keys.len);
        let keys = keys.argument("the key input", stream, len)?;
        let indices = indices.into().span.argument("the index output", stream, len)?;
        keys.check_apart(indices)?;
        let input = Items { keys: keys.pointer(), values: ABSENT };
        let output = Items { keys: ABSENT, values: indices.pointer() };
        // SAFETY: both hold `len` items on this stream and are apart; there are two copies of keys.
        unsafe { self.pipeline.queue(len, input, output, order) }
    }

    sort_settings!();
}
