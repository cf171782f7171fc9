//! On host slices, in one call.

use bytemuck::Pod;

use crate::error::Result;
use crate::kernels::Operator;
use crate::plans::offload::shared;
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// Combines all the items. The least or greatest of none is `None`, and their sum is 0.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn reduce<T: Pod, O: Operator<T>>(items: &[T], operator: O) -> Result<O::Reduced> {
    shared()?.reduce(items, operator).map(O::reduced)
}
