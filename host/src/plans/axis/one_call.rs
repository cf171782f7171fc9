//! On host slices, in one call.

use bytemuck::Pod;

use super::arg::ArgReduce;
use super::plan::{AxisReduce, AxisScan};
#[cfg(doc)]
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::{AxisOperator, Element};
use crate::plans::one_call::{mapped, to_usize};
use crate::plans::shape::Axis;

/// [`inclusive_scan`](crate::inclusive_scan) of each line along the axis.
///
/// # Errors
/// [`Error::LengthMismatch`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn axis_inclusive_scan<T: Pod, O: AxisOperator<T>>(
    items: &[T],
    axis: Axis,
    operator: O,
) -> Result<Vec<O::Output>> {
    Error::check_len("the input", axis.items(), items.len())?;
    mapped(items, items.len(), |stream, input, output| {
        AxisScan::new(stream, operator, axis)?.inclusive(input, output)
    })
}

/// [`exclusive_scan`](crate::exclusive_scan) of each line along the axis.
///
/// # Errors
/// [`Error::LengthMismatch`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn axis_exclusive_scan<T: Pod, O: AxisOperator<T>>(
    items: &[T],
    axis: Axis,
    operator: O,
) -> Result<Vec<O::Output>> {
    Error::check_len("the input", axis.items(), items.len())?;
    mapped(items, items.len(), |stream, input, output| {
        AxisScan::new(stream, operator, axis)?.exclusive(input, output)
    })
}

/// The items of each line along the axis, combined, as [`AxisReduce::run`] gives them.
///
/// # Errors
/// [`Error::LengthMismatch`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn axis_reduce<T: Pod, O: AxisOperator<T>>(
    items: &[T],
    axis: Axis,
    operator: O,
) -> Result<Vec<O::Output>> {
    Error::check_len("the input", axis.items(), items.len())?;
    mapped(items, axis.lines(), |stream, input, output| {
        AxisReduce::new(stream, operator, axis)?.run(input, output)
    })
}

/// The index of the first least item of each line along the axis, or of its first NaN.
///
/// # Errors
/// [`Error::NoItems`], [`Error::LengthMismatch`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn axis_argmin<K: Element>(items: &[K], axis: Axis) -> Result<Vec<usize>> {
    Error::check_len("the input", axis.items(), items.len())?;
    mapped(items, axis.lines(), |stream, input, output| {
        ArgReduce::new(stream, axis)?.argmin(input, output)
    })
    .map(to_usize)
}

/// The index of the first least item, or of the first NaN. That of no items is `None`.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn argmin<K: Element>(items: &[K]) -> Result<Option<usize>> {
    match items.len() {
        0 => Ok(None),
        len => Ok(axis_argmin(items, Axis::rows(1, len)?)?.pop()),
    }
}

/// The index of the first greatest item of each line along the axis, or of its first NaN.
///
/// # Errors
/// [`Error::NoItems`], [`Error::LengthMismatch`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn axis_argmax<K: Element>(items: &[K], axis: Axis) -> Result<Vec<usize>> {
    Error::check_len("the input", axis.items(), items.len())?;
    mapped(items, axis.lines(), |stream, input, output| {
        ArgReduce::new(stream, axis)?.argmax(input, output)
    })
    .map(to_usize)
}

/// The index of the first greatest item, or of the first NaN. That of no items is `None`.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn argmax<K: Element>(items: &[K]) -> Result<Option<usize>> {
    match items.len() {
        0 => Ok(None),
        len => Ok(axis_argmax(items, Axis::rows(1, len)?)?.pop()),
    }
}
