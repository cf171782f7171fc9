//! On host slices, in one call.

use super::plan::FlagIndices;
use crate::error::Result;
use crate::memory::Buffer;
use crate::plans::one_call::{download_indices, on_default_device};
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// The indices of the flags that are not 0, in order.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn flag_indices(flags: &[u8]) -> Result<Vec<usize>> {
    on_default_device(|stream| {
        let mut plan = FlagIndices::new(stream, flags.len())?;
        let mut indices = Buffer::uninitialized(stream, flags.len())?;
        plan.run(&Buffer::from_slice(stream, flags)?, &mut indices)?;
        download_indices(indices.slice(..plan.count()?)?)
    })
}
