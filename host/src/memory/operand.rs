//! The checks that every call makes on the memory that it is given.

use warpwise_kernels::__private::{Global, Indices};

use super::span::Span;
use crate::device::Stream;
use crate::error::{Error, Result};

/// A span that has its call's stream and the right length.
pub struct Operand<'a, T> {
    span: Span<'a, T>,
    pub extent: Extent,
}

impl<T> Clone for Operand<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Operand<'_, T> {}

impl<'a, T> Operand<'a, T> {
    /// Errors call it `name`.
    pub fn new(name: &'static str, span: Span<'a, T>, stream: &Stream, len: usize) -> Result<Self> {
        if span.stream != stream {
            return Err(Error::WrongStream { argument: name });
        }
        Error::check_len(name, len, span.len)?;
        Ok(Self { span, extent: Extent::of(name, span) })
    }

    pub fn len(&self) -> usize {
        self.span.len
    }

    /// See [`Span::pointer`].
    pub fn pointer<U>(self) -> Global<U> {
        self.span.pointer()
    }

    /// See [`Span::untyped`].
    pub fn untyped(self) -> Global<()> {
        self.span.untyped()
    }

    /// For a kernel that learns their width at run time.
    pub fn indices(self) -> Indices {
        const { assert!(matches!(size_of::<T>(), 4 | 8), "an index is a `u32` or a `u64`") };
        Indices { start: Global::new(self.span.address), bytes: size_of::<T>() as u64 }
    }
}

/// The bytes that an operand covers, with the name that errors give it.
#[derive(Clone, Copy)]
pub struct Extent {
    name: &'static str,
    start: u64,
    end: u64,
}

impl Extent {
    pub fn of<T>(name: &'static str, span: Span<'_, T>) -> Self {
        Self { name, start: span.address, end: span.address + span.bytes() as u64 }
    }

    /// Fails if an output shares a byte with any other operand.
    pub fn check_outputs<const N: usize>(
        inputs: [Option<Self>; N],
        outputs: [Option<Self>; 2],
    ) -> Result<()> {
        let pairs = inputs.into_iter().flat_map(|input| outputs.map(|output| input.zip(output)));
        let mut pairs = pairs.chain([outputs[0].zip(outputs[1])]).flatten();
        pairs.try_for_each(|(first, second)| first.check_apart(second))
    }

    /// Fails if the two share any byte.
    pub fn check_apart(self, other: Self) -> Result<()> {
        if self.start.max(other.start) < self.end.min(other.end) {
            return Err(Error::Overlap { first: self.name, second: other.name });
        }
        Ok(())
    }

    /// Fails if the two share some bytes but not all.
    pub fn check_apart_or_same(self, other: Self) -> Result<()> {
        if (self.start, self.end) == (other.start, other.end) {
            return Ok(());
        }
        self.check_apart(other)
    }
}
