//! On the device. The first such call on a device compiles one kernel.

use bytemuck::must_cast;
use warpwise_kernels::__private::count::Count;
use warpwise_kernels::__private::key::Key;

use super::launch;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::kernels::{Bits, Element};
use crate::memory::{Operand, Slice, SliceMut, Span};

impl<T: Element> SliceMut<'_, T> {
    /// Queues setting every item to `value`.
    ///
    /// # Errors
    /// [`Error::Driver`].
    pub fn fill(&mut self, value: T) -> Result<()> {
        let (span, bits) = (self.span, must_cast::<T, Bits<T>>(value).widen());
        // SAFETY: a span is in bounds for its stream.
        unsafe { launch::fill(span.stream, span.untyped(), (size_of::<T>(), bits), span.len) }
    }

    /// Queues setting each item to its index, as `index as T` gives it.
    ///
    /// # Errors
    /// [`Error::Driver`].
    pub fn iota(&mut self) -> Result<()> {
        self.count_from(0)
    }

    pub(crate) fn count_from(&mut self, first: usize) -> Result<()> {
        let (span, format) = (self.span, T::DESCRIPTION.format);
        // SAFETY: a span is in bounds for its stream.
        unsafe { launch::iota(span.stream, (span.untyped(), format), first as u64, span.len) }
    }

    /// Queues converting `source` over the items, as Rust's `as` does: integers wrap, floats round to
    /// the nearest, and a float becomes the integer towards zero, saturating, with 0 for a NaN.
    ///
    /// ```
    /// use warpwise::{Buffer, Device, bf16};
    ///
    /// let stream = Device::auto()?.stream()?;
    /// let logits = Buffer::from_slice(&stream, &[0.5f32, 257.0])?;
    /// let mut halves = Buffer::<bf16>::uninitialized(&stream, 2)?;
    /// halves.as_slice_mut().cast_from(&logits)?;
    /// assert_eq!(halves.to_vec()?, [0.5, 256.0].map(bf16::from_f32));
    /// # Ok::<(), warpwise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::LengthMismatch`], [`Error::WrongStream`] or [`Error::Overlap`].
    pub fn cast_from<'b, U: Element>(&mut self, source: impl Into<Slice<'b, U>>) -> Result<()> {
        let Span { stream, len, .. } = self.span;
        let target = Operand::new("the target", self.span, stream, len)?;
        let source = Operand::new("the source", source.into().span, stream, len)?;
        source.extent.check_apart_or_same(target.extent)?;
        let input = (source.untyped(), U::DESCRIPTION.format);
        // SAFETY: both are in bounds for this stream, equally long, and the same or apart.
        unsafe {
            launch::cast(
                stream,
                input,
                (target.untyped(), T::DESCRIPTION.format),
                (len, Count::ALL),
            )
        }
    }
}
