//! The sort plans.

use std::ops::RangeBounds;

use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::sort::Route;

use super::pipeline::{Items, KeyOutput, Order, Pipeline};
use crate::device::{Device, Stream};
use crate::error::{Error, Result};
use crate::kernels::{Element, Index};
use crate::memory::{Scratch, Slice, SliceMut};
use crate::plans::workspace::{Regions, Workspace};

/// The methods that every sort plan has.
macro_rules! sort_methods {
    () => {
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
            let (pipeline, regions) = Self::lay_out(scratch.device(), capacity)?;
            pipeline.load(scratch.device())?;
            Ok(Self { pipeline, workspace: Workspace::new(scratch, regions)? })
        }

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
            self.pipeline.route(&self.workspace)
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
    pipeline: Pipeline<K, ()>,
    workspace: Workspace,
}

impl<K: Element> Sort<K> {
    /// Loads the kernels, and allocates scratch for up to `capacity` keys.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        let bytes = Self::scratch_bytes(stream.device(), capacity)?;
        Self::new_in(Scratch::allocate(stream, bytes)?, capacity)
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
        let (workspace, len) = (&mut self.workspace, input.len);
        let input = workspace.operand("the input", input, len)?;
        let output = workspace.operand("the output", output, len)?;
        input.extent.check_apart_or_same(output.extent)?;
        let [input, output] =
            [input, output].map(|keys| Items { keys: keys.pointer(), values: Global::NULL });
        // SAFETY: both hold `len` keys on this stream, and are the same or apart.
        unsafe { self.pipeline.queue(workspace, len, [input, output], order) }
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

    sort_methods!();

    fn lay_out(device: &Device, capacity: usize) -> Result<(Pipeline<K, ()>, Regions)> {
        Pipeline::new(device, capacity, KeyOutput::Given)
    }
}

/// A reusable plan that sorts keys, and moves a value along with each. It is stable.
#[derive(Debug)]
pub struct SortPairs<K, V> {
    pipeline: Pipeline<K, V>,
    workspace: Workspace,
}

impl<K: Element, V: Element> SortPairs<K, V> {
    /// Loads the kernels, and allocates scratch for up to `capacity` pairs.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        let bytes = Self::scratch_bytes(stream.device(), capacity)?;
        Self::new_in(Scratch::allocate(stream, bytes)?, capacity)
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
        let (workspace, len) = (&mut self.workspace, keys.len);
        let keys = workspace.operand("the key input", keys, len)?;
        let values = workspace.operand("the value input", values.into().span, len)?;
        let sorted_keys = workspace.operand("the key output", sorted_keys.into().span, len)?;
        let sorted_values =
            workspace.operand("the value output", sorted_values.into().span, len)?;
        keys.extent.check_apart_or_same(sorted_keys.extent)?;
        values.extent.check_apart_or_same(sorted_values.extent)?;
        keys.extent.check_apart(sorted_values.extent)?;
        values.extent.check_apart(sorted_keys.extent)?;
        sorted_keys.extent.check_apart(sorted_values.extent)?;
        let input = Items { keys: keys.pointer(), values: values.pointer() };
        let output = Items { keys: sorted_keys.pointer(), values: sorted_values.pointer() };
        // SAFETY: all hold `len` items on this stream, and an output meets only its own input.
        unsafe { self.pipeline.queue(workspace, len, [input, output], order) }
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

    sort_methods!();

    fn lay_out(device: &Device, capacity: usize) -> Result<(Pipeline<K, V>, Regions)> {
        Pipeline::new(device, capacity, KeyOutput::Given)
    }
}

/// A reusable plan that finds the indices which would sort some keys. It is stable.
#[derive(Debug)]
pub struct Argsort<K, I> {
    pipeline: Pipeline<K, I>,
    workspace: Workspace,
}

impl<K: Element, I: Index> Argsort<K, I> {
    /// Loads the kernels, and allocates scratch for up to `capacity` keys.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`], or [`Error::TooLong`] if `I` cannot index so many.
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        let bytes = Self::scratch_bytes(stream.device(), capacity)?;
        Self::new_in(Scratch::allocate(stream, bytes)?, capacity)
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
        let (workspace, len) = (&mut self.workspace, keys.len);
        let keys = workspace.operand("the key input", keys, len)?;
        let indices = workspace.operand("the index output", indices.into().span, len)?;
        keys.extent.check_apart(indices.extent)?;
        let input = Items { keys: keys.pointer(), values: Global::NULL };
        let output = Items { keys: Global::NULL, values: indices.pointer() };
        // SAFETY: both hold `len` items on this stream and are apart; the keys need no output.
        unsafe { self.pipeline.queue(workspace, len, [input, output], order) }
    }

    sort_methods!();

    fn lay_out(device: &Device, capacity: usize) -> Result<(Pipeline<K, I>, Regions)> {
        Error::check_limit("an argsort with 32-bit indices", capacity, I::MAX_LEN)?;
        Pipeline::new(device, capacity, KeyOutput::None)
    }
}
