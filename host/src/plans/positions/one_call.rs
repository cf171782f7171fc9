//! On host slices, in one call.

use crate::error::Result;
use crate::plans::offload::shared;
use crate::plans::one_call::to_usize;
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// The indices of the flags that are not 0, in order.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn flag_indices(flags: &[u8]) -> Result<Vec<usize>> {
    shared()?.flag_indices(flags).map(to_usize)
}
