//! On host slices, in one call.

use super::plan::Histogram;
use crate::error::Result;
use crate::kernels::Element;
use crate::memory::Buffer;
use crate::plans::one_call::{download_indices, on_default_device};
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// The number of items in each of `bins` equal bins from `low` to `high`, as [`Histogram::even`]
/// draws them.
///
/// # Errors
/// [`Error::BadBins`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn histogram<T: Element>(items: &[T], low: f64, high: f64, bins: usize) -> Result<Vec<usize>> {
    on_default_device(|stream| {
        let mut plan = Histogram::even(stream, low, high, bins)?;
        let mut counts = Buffer::uninitialized(stream, bins)?;
        plan.run(&Buffer::from_slice(stream, items)?, &mut counts)?;
        download_indices(counts.as_slice())
    })
}
