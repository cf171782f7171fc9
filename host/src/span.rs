//! An untyped range of device memory, and the checks that every call makes on its arguments.

use std::ops::{Bound, Range, RangeBounds};

use warpwise_kernels::kernels::{Global, Indices};

use crate::{Error, Result, Stream};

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
#[derive(Clone, Copy, Debug)]
pub struct Span<'a> {
    pub stream: &'a Stream,
    pub address: u64,
    pub len: usize,
    pub item_bytes: usize,
}

impl<'a> Span<'a> {
    pub fn bytes(self) -> usize {
        self.len * self.item_bytes
    }

    pub fn pointer<T>(self) -> Global<T> {
        Global::new(self.address)
    }

    pub fn part(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let Range { start, end } = within(range, self.len, usize::saturating_add)
            .map_err(|Range { start, end }| Error::OutOfRange { start, end, len: self.len })?;
        Ok(Self {
            address: self.address + (start * self.item_bytes) as u64,
            len: end - start,
            ..self
        })
    }

    /// Queues setting every byte to 0.
    pub fn zero(self) -> Result<()> {
        if self.bytes() == 0 {
            return Ok(());
        }
        // SAFETY: a span is in bounds for its stream.
        unsafe { self.stream.queue().fill(self.address, 0, self.bytes()) }
    }

    /// Checks that this is fit to be an argument of `len` items in a call on `stream`.
    pub fn argument(self, name: &'static str, stream: &Stream, len: usize) -> Result<Argument<'a>> {
        if self.stream != stream {
            return Err(Error::WrongStream { argument: name });
        }
        Error::check_len(name, len, self.len)?;
        Ok(Argument { name, span: self })
    }
}

/// A span with the name that errors give it.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    name: &'static str,
    span: Span<'a>,
}

impl Argument<'_> {
    pub fn len(self) -> usize {
        self.span.len
    }

    pub fn pointer<T>(self) -> Global<T> {
        self.span.pointer()
    }

    /// Its items are `u32` or `u64`.
    pub fn indices(self) -> Indices {
        Indices { start: self.pointer(), bytes: self.span.item_bytes as u64 }
    }

    /// Fails if an output shares a byte with any other argument.
    pub fn check_outputs(inputs: [Option<Self>; 2], outputs: [Option<Self>; 2]) -> Result<()> {
        let pairs = inputs.into_iter().flat_map(|input| outputs.map(|output| input.zip(output)));
        let mut pairs = pairs.chain([outputs[0].zip(outputs[1])]).flatten();
        pairs.try_for_each(|(first, second)| first.check_apart(second))
    }

    /// Fails if the two share any byte.
    pub fn check_apart(self, other: Self) -> Result<()> {
        let end = |span: Span<'_>| span.address + span.bytes() as u64;
        if self.span.address.max(other.span.address) < end(self.span).min(end(other.span)) {
            return Err(Error::Overlap { first: self.name, second: other.name });
        }
        Ok(())
    }

    /// Fails if the two share some bytes but not all.
    pub fn check_apart_or_same(self, other: Self) -> Result<()> {
        if (self.span.address, self.span.bytes()) == (other.span.address, other.span.bytes()) {
            return Ok(());
        }
        self.check_apart(other)
    }
}
