//! On host slices, in one call.

use bytemuck::Pod;

use super::axis::{AxisArgsort, AxisSort, AxisSortPairs};
use super::offloaded;
use super::segmented::{SegmentedArgsort, SegmentedSort, SegmentedSortPairs};
#[cfg(doc)]
use crate::device::Device;
use crate::device::Stream;
use crate::error::{Error, Result};
use crate::kernels::Element;
use crate::memory::Buffer;
use crate::plans::offload::shared;
use crate::plans::one_call::{mapped, on_default_device, to_usize, upload_indices};
use crate::plans::order::Order;
use crate::plans::shape::Axis;

/// Sorts the keys. If they do not fit the GPU, it takes as much host memory again.
///
/// # Errors
/// Those of [`Device::auto`], or a lack of memory, and the keys are then unchanged. If the GPU fails
/// during a sort in pieces, they are all there, but perhaps in another order.
pub fn sort<K: Element>(keys: &mut [K], order: Order) -> Result<()> {
    shared()?.sort(keys, order)
}

/// Sorts the keys stably, and moves each value along with its key.
///
/// # Errors
/// [`Error::LengthMismatch`], or as for [`sort`]. Each value is then still beside its key.
pub fn sort_pairs<K: Element, V: Pod>(
    keys: &mut [K],
    values: &mut [V],
    order: Order,
) -> Result<()> {
    Error::check_len("the value input", keys.len(), values.len())?;
    shared()?.sort_pairs(keys, values, order)
}

/// The indices that would sort the keys stably.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn argsort<K: Element>(keys: &[K], order: Order) -> Result<Vec<usize>> {
    shared()?.argsort(keys, order).map(to_usize)
}

/// Sorts the keys of each line along the axis.
///
/// # Errors
/// [`Error::LengthMismatch`], those of [`Device::auto`], or
/// [`Error::OutOfMemory`]. The keys are then unchanged.
pub fn axis_sort<K: Element>(keys: &mut [K], axis: Axis, order: Order) -> Result<()> {
    Error::check_len("the input", axis.items(), keys.len())?;
    in_place(keys, &mut [(); 0], |stream, keys, _| {
        AxisSort::new(stream, axis)?.run_in_place(keys, order)
    })
}

/// Sorts the keys of each line along the axis stably, and moves each value along with its key.
///
/// # Errors
/// [`Error::LengthMismatch`], those of [`Device::auto`], or
/// [`Error::OutOfMemory`]. The keys and values are then unchanged.
pub fn axis_sort_pairs<K: Element, V: Pod>(
    keys: &mut [K],
    values: &mut [V],
    axis: Axis,
    order: Order,
) -> Result<()> {
    Error::check_len("the input", axis.items(), keys.len())?;
    Error::check_len("the value input", keys.len(), values.len())?;
    in_place(keys, values, |stream, keys, values| {
        AxisSortPairs::new(stream, axis)?.run_in_place(keys, values, order)
    })
}

/// The indices that would sort the keys of each line along the axis stably.
///
/// # Errors
/// [`Error::LengthMismatch`], those of [`Device::auto`], or
/// [`Error::OutOfMemory`].
pub fn axis_argsort<K: Element>(keys: &[K], axis: Axis, order: Order) -> Result<Vec<usize>> {
    Error::check_len("the input", axis.items(), keys.len())?;
    mapped(keys, keys.len(), |stream, keys, indices| {
        AxisArgsort::new(stream, axis)?.run(keys, indices, order)
    })
    .map(to_usize)
}

/// Sorts the keys of each segment.
///
/// # Errors
/// [`Error::OffsetFalls`], [`Error::OffsetPastEnd`], those of [`Device::auto`], or
/// [`Error::OutOfMemory`]. The keys are then unchanged.
pub fn segmented_sort<K: Element>(keys: &mut [K], offsets: &[usize], order: Order) -> Result<()> {
    in_place(keys, &mut [(); 0], |stream, keys, _| {
        SegmentedSort::new(stream, keys.len(), offsets.len())?.run_in_place(
            keys,
            &upload_indices(stream, offsets)?,
            order,
        )
    })
}

/// Sorts the keys of each segment stably, and moves each value along with its key.
///
/// # Errors
/// [`Error::OffsetFalls`], [`Error::OffsetPastEnd`], [`Error::LengthMismatch`], those of [`Device::auto`], or
/// [`Error::OutOfMemory`]. The keys and values are then unchanged.
pub fn segmented_sort_pairs<K: Element, V: Pod>(
    keys: &mut [K],
    values: &mut [V],
    offsets: &[usize],
    order: Order,
) -> Result<()> {
    Error::check_len("the value input", keys.len(), values.len())?;
    in_place(keys, values, |stream, keys, values| {
        SegmentedSortPairs::new(stream, keys.len(), offsets.len())?.run_in_place(
            keys,
            values,
            &upload_indices(stream, offsets)?,
            order,
        )
    })
}

/// The indices that would sort the keys of each segment stably.
///
/// # Errors
/// [`Error::OffsetFalls`], [`Error::OffsetPastEnd`], those of [`Device::auto`], or
/// [`Error::OutOfMemory`].
pub fn segmented_argsort<K: Element>(
    keys: &[K],
    offsets: &[usize],
    order: Order,
) -> Result<Vec<usize>> {
    mapped(keys, keys.len(), |stream, keys, indices| {
        SegmentedArgsort::new(stream, keys.len(), offsets.len())?.run(
            keys,
            &upload_indices(stream, offsets)?,
            indices,
            order,
        )
    })
    .map(to_usize)
}

fn in_place<K: Pod, V: Pod>(
    keys: &mut [K],
    values: &mut [V],
    sort: impl FnOnce(&Stream, &mut Buffer<K>, &mut Buffer<V>) -> Result<()>,
) -> Result<()> {
    on_default_device(|stream| {
        offloaded::in_place(stream, (keys, values), |keys, values| sort(stream, keys, values))
    })?
}
