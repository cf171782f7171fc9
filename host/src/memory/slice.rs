//! Borrowed device memory.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::Pod;

use super::batch::Batch;
use super::host::empty_vec;
use super::operand::Operand;
use super::span::Span;
use crate::device::{Argument, Passed, Stream};
use crate::error::{Error, Result};

/// Items in device memory, borrowed for reading.
#[derive(Clone, Copy, Debug)]
pub struct Slice<'a, T> {
    pub(crate) span: Span<'a, T>,
    items: PhantomData<&'a [T]>,
}

/// Items in device memory, borrowed for writing.
#[derive(Debug)]
pub struct SliceMut<'a, T> {
    pub(crate) span: Span<'a, T>,
    items: PhantomData<&'a mut [T]>,
}

impl<'a, T: Pod> Slice<'a, T> {
    pub(crate) fn new(span: Span<'a, T>) -> Self {
        Self { span, items: PhantomData }
    }

    /// Borrows memory that another CUDA library owns, for use on `stream`.
    ///
    /// # Errors
    /// [`Error::BadAddress`].
    ///
    /// # Safety
    /// `len` items at `address` are allocated in the primary context of the stream's device. Until
    /// all work queued with the slice has run, they stay so, and only `stream` writes to them.
    pub unsafe fn from_raw_parts(stream: &'a Stream, address: u64, len: usize) -> Result<Self> {
        let (item_bytes, align) = (size_of::<T>(), align_of::<T>());
        let end = (len as u64)
            .checked_mul(item_bytes as u64)
            .and_then(|bytes| address.checked_add(bytes));
        if end.is_none() || !address.is_multiple_of(align as u64) || (address == 0 && len > 0) {
            return Err(Error::BadAddress { address, len, align });
        }
        Ok(Self::new(Span::new(stream, address, len)))
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.span.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.span.len == 0
    }

    /// The device address of the first item: a `CUdeviceptr`.
    pub fn address(&self) -> u64 {
        self.span.address
    }

    /// Some of the items.
    ///
    /// # Errors
    /// [`Error::OutOfRange`].
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.span.part(range).map(Self::new)
    }

    /// Waits for the stream, and copies the items to `target`.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`], or [`Error::Driver`] if queued work failed.
    pub fn copy_to_host(&self, target: &mut [T]) -> Result<()> {
        let mut batch = Batch::new(self.span.stream);
        batch.download(self.span, target)?;
        batch.run()
    }

    /// Waits for the stream, and copies the items to the host.
    ///
    /// # Errors
    /// [`Error::OutOfHostMemory`], or [`Error::Driver`] if queued work failed.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut items = empty_vec(self.len())?;
        let mut batch = Batch::new(self.span.stream);
        batch.download_uninit(self.span, &mut items.spare_capacity_mut()[..self.len()])?;
        batch.run()?;
        // SAFETY: the copy has written so many.
        unsafe { items.set_len(self.len()) };
        Ok(items)
    }

    /// Waits for the stream, and returns the only item.
    pub(crate) fn read_one(&self) -> Result<T> {
        let mut item = [T::zeroed()];
        self.copy_to_host(&mut item)?;
        Ok(item[0])
    }
}

impl<'a, T: Pod> SliceMut<'a, T> {
    pub(crate) fn new(span: Span<'a, T>) -> Self {
        Self { span, items: PhantomData }
    }

    /// Borrows memory that another CUDA library owns, for writing on `stream`.
    ///
    /// # Errors
    /// [`Error::BadAddress`].
    ///
    /// # Safety
    /// As for [`Slice::from_raw_parts`], and only `stream` reads the items meanwhile.
    pub unsafe fn from_raw_parts(stream: &'a Stream, address: u64, len: usize) -> Result<Self> {
        // SAFETY: this function's contract includes that one's.
        Ok(Self::new(unsafe { Slice::<T>::from_raw_parts(stream, address, len) }?.span))
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.span.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.span.len == 0
    }

    /// The device address of the first item: a `CUdeviceptr`.
    pub fn address(&self) -> u64 {
        self.span.address
    }

    /// Borrows the items for reading.
    pub fn as_slice(&self) -> Slice<'_, T> {
        Slice::new(self.span)
    }

    /// Borrows some of the items.
    ///
    /// # Errors
    /// [`Error::OutOfRange`].
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        self.span.part(range).map(SliceMut::new)
    }

    /// Divides the items into those before `index` and the rest.
    ///
    /// # Errors
    /// [`Error::OutOfRange`].
    pub fn split_at(self, index: usize) -> Result<(Self, Self)> {
        Ok((Self::new(self.span.part(..index)?), Self::new(self.span.part(index..)?)))
    }

    /// Waits for the stream, and replaces the items with those of `source`.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`], or [`Error::Driver`] if queued work failed.
    pub fn copy_from_host(&mut self, source: &[T]) -> Result<()> {
        let mut batch = Batch::new(self.span.stream);
        batch.upload([source], self.span)?;
        batch.run()
    }

    /// Queues a copy of `source` over the items.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`], [`Error::WrongStream`] or [`Error::Overlap`].
    pub fn copy_from<'b>(&mut self, source: impl Into<Slice<'b, T>>) -> Result<()> {
        let (source, Span { stream, len, .. }) = (source.into().span, self.span);
        let target = Operand::new("the target", self.span, stream, len)?;
        Operand::new("the source", source, stream, len)?.extent.check_apart(target.extent)?;
        if source.bytes() == 0 {
            return Ok(());
        }
        // SAFETY: both spans are in bounds for this stream, equally long, and apart.
        unsafe { stream.queue().copy(source.address, self.address(), source.bytes()) }
    }
}

impl<'a, T: Pod> From<&'a SliceMut<'_, T>> for Slice<'a, T> {
    fn from(slice: &'a SliceMut<'_, T>) -> Self {
        slice.as_slice()
    }
}

impl<'a, T: Pod> From<&'a mut SliceMut<'_, T>> for SliceMut<'a, T> {
    fn from(slice: &'a mut SliceMut<'_, T>) -> Self {
        Self::new(slice.span)
    }
}

impl<T> Argument for Slice<'_, T> {
    fn passed(&self) -> Passed<'_> {
        self.span.passed()
    }
}

impl<T> Argument for SliceMut<'_, T> {
    fn passed(&self) -> Passed<'_> {
        self.span.passed()
    }
}
