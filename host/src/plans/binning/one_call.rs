//! On host slices, in one call.

use super::plan::Binning;
use crate::error::Result;
use crate::memory::Buffer;
use crate::plans::one_call::{download_indices, on_default_device};
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// The offsets and the order that [`Binning::run`] makes of items in so many cells.
///
/// # Errors
/// [`Error::NoSuchCell`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn bin(item_cells: &[u32], cells: usize) -> Result<(Vec<usize>, Vec<usize>)> {
    on_default_device(|stream| {
        let mut plan = Binning::new(stream, item_cells.len())?;
        let mut offsets = Buffer::uninitialized(stream, cells.saturating_add(1))?;
        let mut order = Buffer::uninitialized(stream, item_cells.len())?;
        plan.run(&Buffer::from_slice(stream, item_cells)?, &mut offsets, &mut order)?;
        Ok((download_indices(offsets.as_slice())?, download_indices(order.as_slice())?))
    })
}
