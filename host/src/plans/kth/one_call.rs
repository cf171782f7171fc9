//! On host slices, in one call.

use super::plan::Kth;
use crate::error::Result;
use crate::kernels::Element;
use crate::plans::one_call::mapped;
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// What an ascending sort would put at each of `places`, counted from 0.
///
/// # Errors
/// [`Error::NoSuchPlace`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn kth<K: Element>(items: &[K], places: &[usize]) -> Result<Vec<K>> {
    mapped(items, places.len(), |stream, input, output| {
        Kth::new(stream, items.len())?.run(input, places, output)
    })
}

/// The quantile of each of `fractions`, as [`Kth::quantiles`] finds them.
///
/// # Errors
/// [`Error::BadQuantile`], [`Error::NoItems`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn quantiles<K: Element>(items: &[K], fractions: &[f64]) -> Result<Vec<f64>> {
    mapped(items, fractions.len(), |stream, input, output| {
        Kth::new(stream, items.len())?.quantiles(input, fractions, output)
    })
}
