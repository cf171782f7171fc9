//! On host slices, in one call.

use bytemuck::Pod;

use super::plan::Kind;
use crate::error::Result;
use crate::kernels::Operator;
use crate::plans::offload::shared;
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// Item `i` of the result combines `items[..=i]`.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn inclusive_scan<T: Pod, O: Operator<T>>(items: &[T], operator: O) -> Result<Vec<O::Output>> {
    shared()?.scan(items, operator, Kind::Inclusive)
}

/// Item `i` of the result combines `items[..i]`. The first is 0 for a sum, and else the operator's
/// identity.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn exclusive_scan<T: Pod, O: Operator<T>>(items: &[T], operator: O) -> Result<Vec<O::Output>> {
    shared()?.scan(items, operator, Kind::Exclusive)
}
