//! On host slices, in one call.

use bytemuck::Pod;

use super::condition::Condition;
#[cfg(doc)]
use super::plan::Unique;
use crate::error::Result;
use crate::kernels::Element;
use crate::plans::offload::shared;
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// The items for which `condition` holds, in their order.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn select<T: Pod>(items: &[T], condition: impl Condition<T>) -> Result<Vec<T>> {
    Ok(shared()?.select(items, &condition, false)?.0)
}

/// The items for which `condition` holds, and the others, both in their order.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn partition<T: Pod>(items: &[T], condition: impl Condition<T>) -> Result<(Vec<T>, Vec<T>)> {
    shared()?.select(items, &condition, true)
}

/// The first of each run of equal items, as [`Unique`] finds them.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn unique<T: Element>(items: &[T]) -> Result<Vec<T>> {
    shared()?.unique(items)
}
