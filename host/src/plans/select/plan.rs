//! The plans that keep some items, in their order.

use bytemuck::Pod;
use warpwise_kernels::__private::select::{Flags, RunHeads};

use super::condition::Condition;
use super::pipeline::{Kernel, Pipeline, kernel};
use crate::device::{Device, Stream};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::kernels::Element;
use crate::memory::{Scratch, Slice, SliceMut, Span};
use crate::plans::methods::{count_methods, with_len_method};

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
    pipeline: Pipeline<T>,
    kernel: Kernel<T>,
}

impl<T: Pod> Select<T> {
    /// Loads the kernel, and allocates scratch for up to `capacity` items.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, condition: impl Condition<T>, capacity: usize) -> Result<Self> {
        let bytes = Self::scratch_bytes(stream.device(), capacity)?;
        Self::new_in(Scratch::allocate(stream, bytes)?, condition, capacity)
    }

    /// The size of the [`Scratch`] of such a plan.
    ///
    /// # Errors
    /// [`Error::TooLong`], as for [`Self::new`].
    pub fn scratch_bytes(_device: &Device, capacity: usize) -> Result<usize> {
        Ok(Pipeline::<T>::regions(capacity)?.bytes())
    }

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`] or [`Error::TooLong`].
    pub fn new_in(scratch: Scratch, condition: impl Condition<T>, capacity: usize) -> Result<Self> {
        Self::with_kernel(scratch, condition.recipe(), capacity)
    }

    pub(super) fn with_kernel(
        scratch: Scratch,
        kernel: Kernel<T>,
        capacity: usize,
    ) -> Result<Self> {
        kernel.load(scratch.device())?;
        Ok(Self { pipeline: Pipeline::new(scratch, capacity)?, kernel })
    }

    /// Sets the condition of later calls.
    ///
    /// # Errors
    /// [`Driver`](crate::Error::Driver) if it has another kernel, and that does not load.
    pub fn set_condition(&mut self, condition: impl Condition<T>) -> Result<()> {
        let kernel = condition.recipe();
        kernel.load(self.pipeline.workspace.stream().device())?;
        self.kernel = kernel;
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

    with_len_method!(pipeline.workspace);
    count_methods!(pipeline.workspace, "selected items");

    pub(super) fn queue(
        &mut self,
        input: Span<'_, T>,
        selected: Span<'_, T>,
        rejected: Option<Span<'_, T>>,
    ) -> Result<()> {
        // SAFETY: a condition reads no memory.
        unsafe { self.pipeline.queue((&self.kernel, None), input, selected, rejected) }
    }
}

/// A reusable plan that keeps the items whose flag is not 0. Its outputs are as for [`Select`].
#[derive(Debug)]
pub struct SelectFlagged<T> {
    pipeline: Pipeline<T>,
}

impl<T: Element> SelectFlagged<T> {
    /// Loads the kernel, and allocates scratch for up to `capacity` items.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        let bytes = Self::scratch_bytes(stream.device(), capacity)?;
        Self::new_in(Scratch::allocate(stream, bytes)?, capacity)
    }

    /// The size of the [`Scratch`] of such a plan.
    ///
    /// # Errors
    /// [`Error::TooLong`], as for [`Self::new`].
    pub fn scratch_bytes(_device: &Device, capacity: usize) -> Result<usize> {
        Ok(Pipeline::<T>::regions(capacity)?.bytes())
    }

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`] or [`Error::TooLong`].
    pub fn new_in(scratch: Scratch, capacity: usize) -> Result<Self> {
        kernel::<T, Flags>().load(scratch.device())?;
        Ok(Self { pipeline: Pipeline::new(scratch, capacity)? })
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

    with_len_method!(pipeline.workspace);
    count_methods!(pipeline.workspace, "selected items");

    fn queue(
        &mut self,
        input: Span<'_, T>,
        flags: Span<'_, u8>,
        selected: Span<'_, T>,
        rejected: Option<Span<'_, T>>,
    ) -> Result<()> {
        let kernel = kernel::<T, Flags>().bind_counted(Flags(flags.pointer()));
        // SAFETY: the chooser reads only the flags.
        unsafe { self.pipeline.queue((&kernel, Some(flags)), input, selected, rejected) }
    }
}

/// A reusable plan that keeps the first of each run of equal items. Sort them first to get the
/// distinct ones. The two zeros are equal, and so are all NaNs. Its output is as for [`Select`].
#[derive(Debug)]
pub struct Unique<T> {
    pipeline: Pipeline<T>,
}

impl<T: Element> Unique<T> {
    /// Loads the kernel, and allocates scratch for up to `capacity` items.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] or [`Error::TooLong`].
    pub fn new(stream: &Stream, capacity: usize) -> Result<Self> {
        let bytes = Self::scratch_bytes(stream.device(), capacity)?;
        Self::new_in(Scratch::allocate(stream, bytes)?, capacity)
    }

    /// The size of the [`Scratch`] of such a plan.
    ///
    /// # Errors
    /// [`Error::TooLong`], as for [`Self::new`].
    pub fn scratch_bytes(_device: &Device, capacity: usize) -> Result<usize> {
        Ok(Pipeline::<T>::regions(capacity)?.bytes())
    }

    /// [`Self::new`], in lent scratch and on its stream.
    ///
    /// # Errors
    /// [`Error::ScratchTooSmall`] or [`Error::TooLong`].
    pub fn new_in(scratch: Scratch, capacity: usize) -> Result<Self> {
        kernel::<T, RunHeads>().load(scratch.device())?;
        Ok(Self { pipeline: Pipeline::new(scratch, capacity)? })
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
        let kernel =
            kernel::<T, RunHeads>().bind_counted(RunHeads { float: T::DESCRIPTION.format.float });
        // SAFETY: the chooser reads only the input.
        unsafe { self.pipeline.queue((&kernel, None), input.into().span, output.into().span, None) }
    }

    with_len_method!(pipeline.workspace);
    count_methods!(pipeline.workspace, "runs");
}
