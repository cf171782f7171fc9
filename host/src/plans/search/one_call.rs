//! On host slices, in one call.

use super::plan::Search;
use crate::error::Result;
use crate::kernels::Element;
use crate::memory::Buffer;
use crate::plans::one_call::{mapped, to_usize};
use crate::plans::order::Order;
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// For each query, how many of the sorted `keys` come before it.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn lower_bound<K: Element>(keys: &[K], queries: &[K], order: Order) -> Result<Vec<usize>> {
    let places = mapped(queries, queries.len(), |stream, queries, output| {
        Search::new(stream, keys.len())?.lower_bound(
            &Buffer::from_slice(stream, keys)?,
            queries,
            output,
            order,
        )
    });
    places.map(to_usize)
}

/// For each query, how many of the sorted `keys` do not come after it.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn upper_bound<K: Element>(keys: &[K], queries: &[K], order: Order) -> Result<Vec<usize>> {
    let places = mapped(queries, queries.len(), |stream, queries, output| {
        Search::new(stream, keys.len())?.upper_bound(
            &Buffer::from_slice(stream, keys)?,
            queries,
            output,
            order,
        )
    });
    places.map(to_usize)
}
