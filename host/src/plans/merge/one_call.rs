//! On host slices, in one call.

use bytemuck::Pod;

use super::plan::Merge;
use crate::error::Result;
use crate::kernels::Element;
use crate::memory::Buffer;
use crate::plans::one_call::{mapped, on_default_device, outputs};
use crate::plans::order::Order;
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// The keys of two sorted inputs, in order.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn merge<K: Element>([first, second]: [&[K]; 2], order: Order) -> Result<Vec<K>> {
    let len = first.len() + second.len();
    mapped(first, len, |stream, first, output| {
        Merge::new(stream, len)?.run([first, &Buffer::from_slice(stream, second)?], output, order)
    })
}

/// The same with a value for each key. Of equal keys, those of the first input come first.
///
/// # Errors
/// [`Error::LengthMismatch`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn merge_pairs<K: Element, V: Pod>(
    keys: [&[K]; 2],
    values: [&[V]; 2],
    order: Order,
) -> Result<(Vec<K>, Vec<V>)> {
    let len = keys[0].len() + keys[1].len();
    on_default_device(|stream| {
        let keys = [&Buffer::from_slice(stream, keys[0])?, &Buffer::from_slice(stream, keys[1])?];
        let values =
            [&Buffer::from_slice(stream, values[0])?, &Buffer::from_slice(stream, values[1])?];
        let (mut merged_keys, mut merged_values) = outputs(stream, len)?;
        Merge::new(stream, len)?.pairs(
            keys,
            values,
            &mut merged_keys,
            &mut merged_values,
            order,
        )?;
        Ok((merged_keys.to_vec()?, merged_values.to_vec()?))
    })
}
