//! On host slices, in one call.

use crate::error::Result;
use crate::kernels::Element;
use crate::plans::one_call::mapped;
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// Each item as a `U`, as [`SliceMut::cast_from`](crate::SliceMut::cast_from) converts it.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn cast<T: Element, U: Element>(items: &[T]) -> Result<Vec<U>> {
    mapped(items, items.len(), |_, input, output| output.as_slice_mut().cast_from(input))
}
