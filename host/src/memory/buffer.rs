//! Owned device memory.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::Pod;

use super::slice::{Slice, SliceMut};
use super::span::Span;
use crate::device::{Argument, Passed, Stream};
use crate::error::{Error, Result};

/// An array in device memory. It belongs to one [`Stream`], and is freed only once the work queued
/// there has run. The stream's kind decides whether dropping it waits for that.
///
/// So safe code cannot free memory under a queued kernel:
///
/// ```
/// # use warpwise::{Buffer, Device, Scan, Sum};
/// # let stream = Device::auto()?.stream()?;
/// # let mut scan = Scan::new(&stream, Sum, 3)?;
/// # let mut items = Buffer::from_slice(&stream, &[1, 2, 3])?;
/// let mut sums = Buffer::zeroed(&stream, 3)?;
/// scan.inclusive(&items, &mut sums)?;
/// drop(items);
/// assert_eq!(sums.to_vec()?, [1, 3, 6]);
/// # Ok::<(), warpwise::Error>(())
/// ```
///
/// A slice cannot outlive its buffer:
///
/// ```compile_fail,E0505
/// # use warpwise::{Buffer, Device, Scan, Sum};
/// # let stream = Device::auto()?.stream()?;
/// # let mut scan = Scan::new(&stream, Sum, 3)?;
/// # let mut items = Buffer::from_slice(&stream, &[1, 2, 3])?;
/// let slice = items.as_slice_mut();
/// drop(items);
/// scan.inclusive_in_place(slice)?;
/// # Ok::<(), warpwise::Error>(())
/// ```
///
/// An output cannot alias an input:
///
/// ```compile_fail,E0502
/// # use warpwise::{Buffer, Device, Scan, Sum};
/// # let stream = Device::auto()?.stream()?;
/// # let mut scan = Scan::new(&stream, Sum, 3)?;
/// # let mut items = Buffer::from_slice(&stream, &[1, 2, 3])?;
/// scan.inclusive(items.slice(..2)?, items.slice_mut(1..)?)?;
/// # Ok::<(), warpwise::Error>(())
/// ```
#[derive(Debug)]
pub struct Buffer<T> {
    stream: Stream,
    /// 0 if there are no bytes.
    address: u64,
    len: usize,
    items: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// Allocates `len` items whose bytes are 0.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn zeroed(stream: &Stream, len: usize) -> Result<Self> {
        let buffer = Self::uninitialized(stream, len)?;
        buffer.span().zero()?;
        Ok(buffer)
    }

    /// Copies `items` to the device.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn from_slice(stream: &Stream, items: &[T]) -> Result<Self> {
        let mut buffer = Self::uninitialized(stream, items.len())?;
        buffer.as_slice_mut().copy_from_host(items)?;
        Ok(buffer)
    }

    /// Allocates `len` items that hold whatever the memory held. A [checking](crate::Device::checking)
    /// device reports a kernel that uses one before it is written.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn uninitialized(stream: &Stream, len: usize) -> Result<Self> {
        let address = match len.saturating_mul(size_of::<T>()) {
            0 => 0,
            bytes => stream.queue().allocate(bytes)?,
        };
        Ok(Self { stream: stream.clone(), address, len, items: PhantomData })
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Borrows all the items.
    pub fn as_slice(&self) -> Slice<'_, T> {
        Slice::new(self.span())
    }

    /// Borrows all the items for writing.
    pub fn as_slice_mut(&mut self) -> SliceMut<'_, T> {
        SliceMut::new(self.span())
    }

    /// Borrows some of the items.
    ///
    /// # Errors
    /// [`Error::OutOfRange`].
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
        self.span().part(range).map(Slice::new)
    }

    /// Borrows some of the items for writing.
    ///
    /// # Errors
    /// [`Error::OutOfRange`].
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        self.span().part(range).map(SliceMut::new)
    }

    /// Waits for the stream, and copies the items to the host.
    ///
    /// # Errors
    /// As for [`Slice::to_vec`].
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.as_slice().to_vec()
    }

    /// Waits for the buffer's stream, and hands the buffer to `stream`.
    ///
    /// # Errors
    /// [`Error::WrongDevice`] unless both streams come from one [`Device`](crate::Device).
    pub fn move_to(&mut self, stream: &Stream) -> Result<()> {
        if !self.stream.device().is(stream.device()) {
            return Err(Error::WrongDevice);
        }
        self.stream.synchronize()?;
        self.stream = stream.clone();
        Ok(())
    }

    pub(crate) fn span(&self) -> Span<'_, T> {
        Span::new(&self.stream, self.address, self.len)
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if self.address != 0 {
            // SAFETY: any earlier stream of the buffer has finished with it.
            unsafe { self.stream.queue().free(self.address) };
        }
    }
}

impl<T: Pod> Argument for Buffer<T> {
    fn passed(&self) -> Passed<'_> {
        self.span().passed()
    }
}

impl<'a, T: Pod> From<&'a Buffer<T>> for Slice<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        buffer.as_slice()
    }
}

impl<'a, T: Pod> From<&'a mut Buffer<T>> for SliceMut<'a, T> {
    fn from(buffer: &'a mut Buffer<T>) -> Self {
        buffer.as_slice_mut()
    }
}
