//! On host slices, in one call.

use bytemuck::Pod;

use super::by_key::ReduceByKey;
use super::reduce::SegmentedReduce;
use super::scan::SegmentedScan;
use crate::error::Result;
use crate::kernels::{Element, SegmentedOperator};
use crate::memory::Buffer;
use crate::plans::offload::shared;
use crate::plans::one_call::{on_default_device, outputs, to_usize, upload_indices};
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// The first key of each run of equal ones, and the length of each.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn run_lengths<K: Element>(keys: &[K]) -> Result<(Vec<K>, Vec<usize>)> {
    let (firsts, lengths) = shared()?.run_lengths(keys)?;
    Ok((firsts, to_usize(lengths)))
}

/// The first key of each run of equal ones, and the values of each, combined.
///
/// # Errors
/// [`Error::LengthMismatch`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn reduce_by_key<K: Element, T: Pod, O: SegmentedOperator<T>>(
    keys: &[K],
    values: &[T],
    operator: O,
) -> Result<(Vec<K>, Vec<O::Output>)> {
    on_default_device(|stream| {
        let mut plan = ReduceByKey::new(stream, operator, keys.len())?;
        let (mut run_keys, mut results) = outputs(stream, keys.len())?;
        let (keys, values) =
            (Buffer::from_slice(stream, keys)?, Buffer::from_slice(stream, values)?);
        plan.run(&keys, &values, &mut run_keys, &mut results)?;
        let runs = ..plan.count()?;
        Ok((run_keys.slice(runs)?.to_vec()?, results.slice(runs)?.to_vec()?))
    })
}

/// Result `i` combines `items[offsets[i]..offsets[i + 1]]`.
///
/// # Errors
/// Those of [`SegmentedReduce::run`] and of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn segmented_reduce<T: Pod, O: SegmentedOperator<T>>(
    items: &[T],
    offsets: &[usize],
    operator: O,
) -> Result<Vec<O::Output>> {
    let segments = offsets.len().saturating_sub(1);
    on_default_device(|stream| {
        let mut plan = SegmentedReduce::new(stream, operator, items.len(), segments)?;
        let mut output = Buffer::uninitialized(stream, segments)?;
        plan.run(
            &Buffer::from_slice(stream, items)?,
            &upload_indices(stream, offsets)?,
            &mut output,
        )?;
        output.to_vec()
    })
}

/// An inclusive scan that starts afresh at each offset.
///
/// # Errors
/// Those of [`SegmentedScan::inclusive`] and of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn segmented_scan<T: Pod, O: SegmentedOperator<T>>(
    items: &[T],
    offsets: &[usize],
    operator: O,
) -> Result<Vec<O::Output>> {
    on_default_device(|stream| {
        let mut plan = SegmentedScan::new(stream, operator, items.len(), offsets.len())?;
        let mut output = Buffer::uninitialized(stream, items.len())?;
        let offsets = upload_indices(stream, offsets)?;
        plan.inclusive(&Buffer::from_slice(stream, items)?, &offsets, &mut output)?;
        output.to_vec()
    })
}
