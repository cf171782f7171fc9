//! The plans that keep some items, in their order.

mod condition;
mod pipeline;

use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of};
pub use condition::{Comparison, Condition, CustomCondition};
use pipeline::Pipeline;
pub(crate) use pipeline::count_methods;
use warpwise_kernels::kernels::select::{Flags, RunHeads};

use crate::span::Span;
use crate::{Element, Result, Slice, SliceMut, Stream};

/// A reusable plan that keeps the items for which a [`Condition`] holds.
///
/// Each output is as long as the input and apart from it. Its items past the count stay as they were.
///
/// ```
/// use warpwise::{Buffer, Comparison, Device, Select};
///
/// let stream = Device::auto()?.stream()?;
/// let values = Buffer::from_slice(&stream, &[3, -1, 4, -1, 5])?;
/// let mut kept = Buffer::zeroed(&stream, values.len())?;
/// let mut select = Select::new(&stream, Comparison::Greater(0), values.len())?;
/// select.run(&values, &mut kept)?;
/// assert_eq!(kept.slice(..select.count()?)?.to_vec()?, [3, 4, 5]);
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct Select<T> {
    pipeline: Pipeline,
    chooser: Vec<u8>,
    items: PhantomData<T>,
}

impl<T: Pod> Select<T> {
    /// Loads the kernel, and allocates scratch for up to `capacity` items.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) or [`TooLong`](crate::Error::TooLong).
    pub fn new(stream: &Stream, condition: impl Condition<T>, capacity: usize) -> Result<Self> {
        let (kernel, chooser) = condition.recipe();
        let pipeline = Pipeline::new::<T>(stream, kernel, capacity)?;
        Ok(Self { pipeline, chooser, items: PhantomData })
    }

    /// Sets the condition of later calls.
    ///
    /// # Errors
    /// [`Driver`](crate::Error::Driver) if it has another kernel, and that does not load.
    pub fn set_condition(&mut self, condition: impl Condition<T>) -> Result<()> {
        let (kernel, chooser) = condition.recipe();
        (self.pipeline.function, self.chooser) = (self.pipeline.stream().load(kernel)?, chooser);
        Ok(())
    }

    /// Queues copying the items that pass to the front of `output`.
    ///
    /// # Errors
    /// Those of any plan's [arguments](crate::Error#arguments).
    pub fn run<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        self.queue(input.into().span, output.into().span, None)
    }

    /// [`Self::run`], but the other items go to the front of `rejected`, also in their order.
    ///
    /// # Errors
    /// Those of any plan's [arguments](crate::Error#arguments).
    pub fn partition<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        selected: impl Into<SliceMut<'a, T>>,
        rejected: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        self.queue(input.into().span, selected.into().span, Some(rejected.into().span))
    }

    count_methods!("selected items");

    fn queue(&self, input: Span<'_>, selected: Span<'_>, rejected: Option<Span<'_>>) -> Result<()> {
        // SAFETY: the chooser came with the kernel, from a condition on these items.
        unsafe { self.pipeline.queue((&self.chooser, None), input, selected, rejected) }
    }
}

/// A reusable plan that keeps the items whose flag is not 0. Its outputs are as for [`Select`].
#[derive(Debug)]
pub struct SelectFlagged<T> {
    pipeline: Pipeline,
    items: PhantomData<T>,
}

impl<T: Element> SelectFlagged<T> {
    /// Loads the kernel, and allocates scratch for up to `capacity` items.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) or [`TooLong`](crate::Error::TooLong).
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        let kernel = T::DESCRIPTION.width.select_flagged;
        Ok(Self { pipeline: Pipeline::new::<T>(stream, kernel, capacity)?, items: PhantomData })
    }

    /// Queues copying the flagged items to the front of `output`.
    ///
    /// # Errors
    /// Those of any plan's [arguments](crate::Error#arguments).
    pub fn run<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        flags: impl Into<Slice<'a, u8>>,
        output: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        self.queue(input.into().span, flags.into().span, output.into().span, None)
    }

    /// [`Self::run`], but the other items go to the front of `rejected`, also in their order.
    ///
    /// # Errors
    /// Those of any plan's [arguments](crate::Error#arguments).
    pub fn partition<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        flags: impl Into<Slice<'a, u8>>,
        selected: impl Into<SliceMut<'a, T>>,
        rejected: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        let rejected = Some(rejected.into().span);
        self.queue(input.into().span, flags.into().span, selected.into().span, rejected)
    }

    count_methods!("selected items");

    fn queue(
        &self,
        input: Span<'_>,
        flags: Span<'_>,
        selected: Span<'_>,
        rejected: Option<Span<'_>>,
    ) -> Result<()> {
        let flags = flags.argument("the flag input", self.pipeline.stream(), input.len)?;
        let chooser = Flags(flags.pointer());
        // SAFETY: this is the kernel's chooser, and it has a flag for each item.
        unsafe { self.pipeline.queue((bytes_of(&chooser), Some(flags)), input, selected, rejected) }
    }
}

/// A reusable plan that keeps the first of each run of equal items. Sort them first to get the
/// distinct ones. The two zeros are equal, and so are all NaNs. Its output is as for [`Select`].
#[derive(Debug)]
pub struct Unique<T> {
    pipeline: Pipeline,
    items: PhantomData<T>,
}

impl<T: Element> Unique<T> {
    /// Loads the kernel, and allocates scratch for up to `capacity` items.
    ///
    /// # Errors
    /// [`OutOfMemory`](crate::Error::OutOfMemory) or [`TooLong`](crate::Error::TooLong).
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        let kernel = T::DESCRIPTION.width.select_unique;
        Ok(Self { pipeline: Pipeline::new::<T>(stream, kernel, capacity)?, items: PhantomData })
    }

    /// Queues copying the first item of each run to the front of `output`.
    ///
    /// # Errors
    /// Those of any plan's [arguments](crate::Error#arguments).
    pub fn run<'a>(
        &mut self,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'a, T>>,
    ) -> Result<()> {
        let chooser = RunHeads { is_float: T::DESCRIPTION.is_float.into() };
        let (input, output) = (input.into().span, output.into().span);
        // SAFETY: this is the kernel's chooser.
        unsafe { self.pipeline.queue((bytes_of(&chooser), None), input, output, None) }
    }

    count_methods!("runs");
}
