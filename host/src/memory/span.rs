//! A range of device memory, which may be read or written.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};

use warpwise_kernels::__private::Global;

use crate::device::{Passed, Stream};
use crate::error::{Error, Result};

/// `range` with both of its ends, which is an error unless it runs forwards within `0..len`.
pub fn within<T: Copy + Ord + From<u8>>(
    range: impl RangeBounds<T>,
    len: T,
    saturating_add: fn(T, T) -> T,
) -> Result<Range<T>, Range<T>> {
    let start = match range.start_bound() {
        Bound::Included(&first) => first,
        Bound::Excluded(&before) => saturating_add(before, 1.into()),
        Bound::Unbounded => 0.into(),
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => saturating_add(last, 1.into()),
        Bound::Excluded(&after) => after,
        Bound::Unbounded => len,
    };
    if start > end || end > len { Err(start..end) } else { Ok(start..end) }
}

/// Items that stay allocated until the work queued on `stream` during `'a` has run.
pub struct Span<'a, T> {
    pub stream: &'a Stream,
    pub address: u64,
    pub len: usize,
    items: PhantomData<fn() -> T>,
}

impl<'a, T> Span<'a, T> {
    pub(super) fn new(stream: &'a Stream, address: u64, len: usize) -> Self {
        Self { stream, address, len, items: PhantomData }
    }

    pub fn bytes(self) -> usize {
        self.len * size_of::<T>()
    }

    /// For a kernel that takes the items as `U`, as it takes an `i32` as a `u32`.
    pub fn pointer<U>(self) -> Global<U> {
        const { assert!(size_of::<T>() == size_of::<U>(), "the kernel's items have another width") };
        Global::new(self.address)
    }

    /// For a kernel whose arguments do not name its items.
    pub fn untyped(self) -> Global<()> {
        Global::new(self.address)
    }

    pub fn part(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let Range { start, end } = within(range, self.len, usize::saturating_add)
            .map_err(|Range { start, end }| Error::OutOfRange { start, end, len: self.len })?;
        Ok(Self::new(self.stream, self.address + (start * size_of::<T>()) as u64, end - start))
    }

    /// Queues setting every byte to 0.
    pub fn zero(self) -> Result<()> {
        if self.bytes() == 0 {
            return Ok(());
        }
        // SAFETY: a span is in bounds for its stream.
        unsafe { self.stream.queue().fill(self.address, 0, self.bytes()) }
    }

    pub(super) fn passed(self) -> Passed<'a> {
        Passed::Memory { stream: self.stream, address: self.address, len: self.len }
    }
}

impl<T> Clone for Span<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Span<'_, T> {}

impl<T> fmt::Debug for Span<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stream, address, len, .. } = self;
        let mut span = formatter.debug_struct("Span");
        span.field("stream", stream).field("address", address).field("len", len).finish()
    }
}
