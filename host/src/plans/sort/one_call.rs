//! On host slices, in one call.

use super::pipeline::Order;
use super::plan::{Argsort, Sort, SortPairs};
#[cfg(doc)]
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::Element;
use crate::memory::Buffer;
use crate::plans::one_call::{download_indices, on_default_device};

/// Sorts the keys.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`]. The keys are then unchanged.
pub fn sort<K: Element>(keys: &mut [K], order: Order) -> Result<()> {
    on_default_device(|stream| {
        let mut plan = Sort::new(stream, keys.len())?;
        let mut on_device = Buffer::from_slice(stream, keys)?;
        plan.run_in_place(&mut on_device, order)?;
        on_device.as_slice().copy_to_host(keys)
    })
}

/// Sorts the keys stably, and moves each value along with its key.
///
/// # Errors
/// [`Error::LengthMismatch`], those of [`Device::auto`], or [`Error::OutOfMemory`]. The keys and
/// values are then unchanged.
pub fn sort_pairs<K: Element, V: Element>(
    keys: &mut [K],
    values: &mut [V],
    order: Order,
) -> Result<()> {
    Error::check_len("the value input", keys.len(), values.len())?;
    on_default_device(|stream| {
        let mut plan = SortPairs::new(stream, keys.len())?;
        let mut device_keys = Buffer::from_slice(stream, keys)?;
        let mut device_values = Buffer::from_slice(stream, values)?;
        plan.run_in_place(&mut device_keys, &mut device_values, order)?;
        device_keys.as_slice().copy_to_host(keys)?;
        device_values.as_slice().copy_to_host(values)
    })
}

/// The indices that would sort the keys stably.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn argsort<K: Element>(keys: &[K], order: Order) -> Result<Vec<usize>> {
    on_default_device(|stream| {
        let mut plan = Argsort::<K, u64>::new(stream, keys.len())?;
        let mut indices = Buffer::uninitialized(stream, keys.len())?;
        plan.run(&Buffer::from_slice(stream, keys)?, &mut indices, order)?;
        download_indices(indices.as_slice())
    })
}
