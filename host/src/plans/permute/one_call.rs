//! On host slices, in one call.

use bytemuck::Pod;

use super::plan::{Gather, Scatter};
use crate::error::Result;
use crate::memory::Buffer;
use crate::plans::one_call::{mapped, on_default_device, upload_indices};
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// Item `i` of the result is `items[indices[i]]`.
///
/// # Errors
/// [`Error::IndexPastEnd`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn gather<T: Pod>(items: &[T], indices: &[usize]) -> Result<Vec<T>> {
    mapped(items, indices.len(), |stream, input, output| {
        Gather::new(stream)?.run(input, &upload_indices(stream, indices)?, output)
    })
}

/// Makes `output[indices[i]]` the item `items[i]`. Of several with one index, one is written.
///
/// # Errors
/// [`Error::IndexPastEnd`], [`Error::LengthMismatch`], those of [`Device::auto`], or
/// [`Error::OutOfMemory`]. The output is then unchanged.
pub fn scatter<T: Pod>(items: &[T], indices: &[usize], output: &mut [T]) -> Result<()> {
    on_default_device(|stream| {
        let (input, mut target) =
            (Buffer::from_slice(stream, items)?, Buffer::from_slice(stream, output)?);
        Scatter::new(stream, output.len())?.run(
            &input,
            &upload_indices(stream, indices)?,
            &mut target,
        )?;
        target.as_slice().copy_to_host(output)
    })
}
