//! One-line calls on host slices. Each copies to the default device, runs there, and copies back.

use std::sync::OnceLock;

use bytemuck::Pod;

use crate::{
    Argsort, Binning, Buffer, Condition, Device, Element, Error, Histogram, Operator, Order,
    Reduce, ReduceByKey, Result, RunLengths, Scan, SegmentedOperator, SegmentedReduce,
    SegmentedScan, Select, Slice, Sort, SortPairs, Stream, Unique,
};

/// A new stream of the default device, which stays open since opening one is slow.
fn stream() -> Result<Stream> {
    static DEFAULT: OnceLock<Device> = OnceLock::new();
    if let Some(device) = DEFAULT.get() {
        return device.stream();
    }
    let device = Device::auto()?;
    DEFAULT.get_or_init(|| device).stream()
}

/// Combines all the items. The least or greatest of none is `None`, and their sum is 0.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn reduce<T: Pod, O: Operator<T>>(items: &[T], operator: O) -> Result<O::Reduced> {
    let stream = stream()?;
    Reduce::new(&stream, operator, items.len())?.run(&Buffer::from_slice(&stream, items)?)
}

/// Item `i` of the result combines `items[..=i]`.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn inclusive_scan<T: Pod, O: Operator<T>>(items: &[T], operator: O) -> Result<Vec<O::Output>> {
    scan(items, operator, |plan, input, output| plan.inclusive(input, output))
}

/// Item `i` of the result combines `items[..i]`. The first is 0 for a sum, and else the operator's
/// identity.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn exclusive_scan<T: Pod, O: Operator<T>>(items: &[T], operator: O) -> Result<Vec<O::Output>> {
    scan(items, operator, |plan, input, output| plan.exclusive(input, output))
}

fn scan<T: Pod, O: Operator<T>>(
    items: &[T],
    operator: O,
    run: impl FnOnce(&mut Scan<T, O>, &Buffer<T>, &mut Buffer<O::Output>) -> Result<()>,
) -> Result<Vec<O::Output>> {
    let stream = stream()?;
    let mut plan = Scan::new(&stream, operator, items.len())?;
    let mut output = Buffer::uninitialized(&stream, items.len())?;
    run(&mut plan, &Buffer::from_slice(&stream, items)?, &mut output)?;
    output.to_vec()
}

/// Sorts the keys.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`]. The keys are then unchanged.
pub fn sort<K: Element>(keys: &mut [K], order: Order) -> Result<()> {
    let stream = stream()?;
    let mut plan = Sort::new(&stream, keys.len())?;
    let mut on_device = Buffer::from_slice(&stream, keys)?;
    plan.run_in_place(&mut on_device, order)?;
    on_device.as_slice().copy_to_host(keys)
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
    let stream = stream()?;
    let mut plan = SortPairs::new(&stream, keys.len())?;
    let mut device_keys = Buffer::from_slice(&stream, keys)?;
    let mut device_values = Buffer::from_slice(&stream, values)?;
    plan.run_in_place(&mut device_keys, &mut device_values, order)?;
    device_keys.as_slice().copy_to_host(keys)?;
    device_values.as_slice().copy_to_host(values)
}

/// The indices that would sort the keys stably.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn argsort<K: Element>(keys: &[K], order: Order) -> Result<Vec<usize>> {
    let stream = stream()?;
    let mut plan = Argsort::<K, u64>::new(&stream, keys.len())?;
    let mut indices = Buffer::uninitialized(&stream, keys.len())?;
    plan.run(&Buffer::from_slice(&stream, keys)?, &mut indices, order)?;
    download_indices(indices.as_slice())
}

/// The items for which `condition` holds, in their order.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn select<T: Pod>(items: &[T], condition: impl Condition<T>) -> Result<Vec<T>> {
    let stream = stream()?;
    let mut plan = Select::new(&stream, condition, items.len())?;
    let mut output = Buffer::uninitialized(&stream, items.len())?;
    plan.run(&Buffer::from_slice(&stream, items)?, &mut output)?;
    output.slice(..plan.count()?)?.to_vec()
}

/// The items for which `condition` holds, and the others, both in their order.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn partition<T: Pod>(items: &[T], condition: impl Condition<T>) -> Result<(Vec<T>, Vec<T>)> {
    let (stream, len) = (stream()?, items.len());
    let mut plan = Select::new(&stream, condition, len)?;
    let (mut selected, mut rejected) = outputs(&stream, len)?;
    plan.partition(&Buffer::from_slice(&stream, items)?, &mut selected, &mut rejected)?;
    let count = plan.count()?;
    Ok((selected.slice(..count)?.to_vec()?, rejected.slice(..len - count)?.to_vec()?))
}

/// The first of each run of equal items, as [`Unique`] finds them.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn unique<T: Element>(items: &[T]) -> Result<Vec<T>> {
    let stream = stream()?;
    let mut plan = Unique::new(&stream, items.len())?;
    let mut output = Buffer::uninitialized(&stream, items.len())?;
    plan.run(&Buffer::from_slice(&stream, items)?, &mut output)?;
    output.slice(..plan.count()?)?.to_vec()
}

/// The first key of each run of equal ones, and the length of each.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn run_lengths<K: Element>(keys: &[K]) -> Result<(Vec<K>, Vec<usize>)> {
    let stream = stream()?;
    let mut plan = RunLengths::new(&stream, keys.len())?;
    let (mut run_keys, mut lengths) = outputs(&stream, keys.len())?;
    plan.run(&Buffer::from_slice(&stream, keys)?, &mut run_keys, &mut lengths)?;
    let runs = ..plan.count()?;
    Ok((run_keys.slice(runs)?.to_vec()?, download_indices(lengths.slice(runs)?)?))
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
    let stream = stream()?;
    let mut plan = ReduceByKey::new(&stream, operator, keys.len())?;
    let (mut run_keys, mut results) = outputs(&stream, keys.len())?;
    let (keys, values) = (Buffer::from_slice(&stream, keys)?, Buffer::from_slice(&stream, values)?);
    plan.run(&keys, &values, &mut run_keys, &mut results)?;
    let runs = ..plan.count()?;
    Ok((run_keys.slice(runs)?.to_vec()?, results.slice(runs)?.to_vec()?))
}

/// The number of items in each of `bins` equal bins from `low` to `high`, as [`Histogram::even`]
/// draws them.
///
/// # Errors
/// [`Error::BadBins`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn histogram<T: Element>(items: &[T], low: f64, high: f64, bins: usize) -> Result<Vec<usize>> {
    let stream = stream()?;
    let mut plan = Histogram::even(&stream, low, high, bins)?;
    let mut counts = Buffer::uninitialized(&stream, bins)?;
    plan.run(&Buffer::from_slice(&stream, items)?, &mut counts)?;
    download_indices(counts.as_slice())
}

/// The offsets and the order that [`Binning::run`] makes of items in so many cells.
///
/// # Errors
/// [`Error::NoSuchCell`], those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn bin(item_cells: &[u32], cells: usize) -> Result<(Vec<usize>, Vec<usize>)> {
    let stream = stream()?;
    let mut plan = Binning::new(&stream, item_cells.len())?;
    let mut offsets = Buffer::uninitialized(&stream, cells.saturating_add(1))?;
    let mut order = Buffer::uninitialized(&stream, item_cells.len())?;
    plan.run(&Buffer::from_slice(&stream, item_cells)?, &mut offsets, &mut order)?;
    Ok((download_indices(offsets.as_slice())?, download_indices(order.as_slice())?))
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
    let (stream, segments) = (stream()?, offsets.len().saturating_sub(1));
    let mut plan = SegmentedReduce::new(&stream, operator, items.len(), segments)?;
    let mut output = Buffer::uninitialized(&stream, segments)?;
    plan.run(
        &Buffer::from_slice(&stream, items)?,
        &upload_indices(&stream, offsets)?,
        &mut output,
    )?;
    output.to_vec()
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
    let stream = stream()?;
    let mut plan = SegmentedScan::new(&stream, operator, items.len(), offsets.len())?;
    let mut output = Buffer::uninitialized(&stream, items.len())?;
    let offsets = upload_indices(&stream, offsets)?;
    plan.inclusive(&Buffer::from_slice(&stream, items)?, &offsets, &mut output)?;
    output.to_vec()
}

fn outputs<A: Pod, B: Pod>(stream: &Stream, len: usize) -> Result<(Buffer<A>, Buffer<B>)> {
    Ok((Buffer::uninitialized(stream, len)?, Buffer::uninitialized(stream, len)?))
}

fn upload_indices(stream: &Stream, indices: &[usize]) -> Result<Buffer<u64>> {
    Buffer::from_slice(stream, &indices.iter().map(|&index| index as u64).collect::<Vec<_>>())
}

fn download_indices(indices: Slice<'_, u64>) -> Result<Vec<usize>> {
    Ok(indices.to_vec()?.into_iter().map(|index| index as usize).collect())
}
