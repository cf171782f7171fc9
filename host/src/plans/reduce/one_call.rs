//! On host slices, in one call.

use bytemuck::Pod;

use super::plan::Reduce;
use crate::error::Result;
use crate::kernels::Operator;
use crate::memory::Buffer;
use crate::plans::one_call::on_default_device;
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// Combines all the items. The least or greatest of none is `None`, and their sum is 0.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn reduce<T: Pod, O: Operator<T>>(items: &[T], operator: O) -> Result<O::Reduced> {
    on_default_device(|stream| {
        Reduce::new(stream, operator, items.len())?.run(&Buffer::from_slice(stream, items)?)
    })
}
