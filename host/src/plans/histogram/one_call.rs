//! On host slices, in one call.

use super::plan::Histogram;
use crate::error::Result;
use crate::kernels::Element;
use crate::plans::offload::shared;
use crate::plans::one_call::to_usize;
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// The number of items in each of `bins` equal bins from `low` to `high`, as [`Histogram::even`]
/// draws them.
///
/// # Errors
/// [`Error::BadBins`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn histogram<T: Element>(items: &[T], low: f64, high: f64, bins: usize) -> Result<Vec<usize>> {
    shared()?.histogram(items, |stream| Histogram::even(stream, low, high, bins)).map(to_usize)
}
