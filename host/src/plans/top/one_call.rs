//! On host slices, in one call.

use super::plan::{AxisTopK, SegmentedTopK};
#[cfg(doc)]
use crate::device::Device;
use crate::error::{Error, Result};
use crate::kernels::Element;
use crate::memory::Buffer;
use crate::plans::offload::shared;
use crate::plans::one_call::{
    download_indices, on_default_device, outputs, to_usize, upload_indices,
};
use crate::plans::order::Order;
use crate::plans::shape::Axis;

/// The first `k` items of a stable sort, and their indices. [`Order::Descending`] gives the greatest.
///
/// # Errors
/// [`Error::KTooLarge`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn top_k<K: Element>(items: &[K], k: usize, order: Order) -> Result<(Vec<K>, Vec<usize>)> {
    let (values, indices) = shared()?.top_k(items, k, order.into())?;
    Ok((values, to_usize(indices)))
}

/// [`top_k`] of each line along the axis. Both results are arrays whose axis has `k` items.
///
/// # Errors
/// [`Error::KTooLarge`], [`Error::LengthMismatch`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn axis_top_k<K: Element>(
    items: &[K],
    axis: Axis,
    k: usize,
    order: Order,
) -> Result<(Vec<K>, Vec<usize>)> {
    Error::check_len("the input", axis.items(), items.len())?;
    on_default_device(|stream| {
        let mut plan = AxisTopK::new(stream, axis, k)?;
        let (mut values, mut indices) = outputs(stream, axis.lines() * k)?;
        plan.run(&Buffer::from_slice(stream, items)?, &mut values, &mut indices, order)?;
        Ok((values.to_vec()?, download_indices(indices.as_slice())?))
    })
}

/// [`top_k`] of each segment, one after another. A segment with fewer than `k` items gives what it
/// has, and indices count from its start.
///
/// # Errors
/// [`Error::OffsetFalls`], [`Error::OffsetPastEnd`], those of [`Device::auto`], or
/// [`Error::OutOfMemory`].
pub fn segmented_top_k<K: Element>(
    items: &[K],
    offsets: &[usize],
    k: usize,
    order: Order,
) -> Result<(Vec<K>, Vec<usize>)> {
    let lens = || offsets.windows(2).map(|pair| pair[1].min(items.len()).saturating_sub(pair[0]));
    let (segments, k) = (lens().len(), k.min(lens().max().unwrap_or(0)));
    let (values, indices) = on_default_device(|stream| {
        let mut plan = SegmentedTopK::new(stream, items.len(), segments, k)?;
        let (mut values, mut indices) = outputs(stream, segments * k)?;
        plan.run(
            &Buffer::from_slice(stream, items)?,
            &upload_indices(stream, offsets)?,
            &mut values,
            &mut indices,
            order,
        )?;
        Ok((values.to_vec()?, download_indices(indices.as_slice())?))
    })?;
    let filled =
        lens().enumerate().flat_map(|(segment, len)| segment * k..segment * k + len.min(k));
    Ok(filled.map(|place| (values[place], indices[place])).unzip())
}
