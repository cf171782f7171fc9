//! One-line calls on host slices. Each copies to the default device, runs there, and copies back.

use std::sync::OnceLock;

use bytemuck::Pod;

use crate::{
    Argsort, Buffer, Device, Element, Error, Operator, Order, Reduce, Result, Scan, Sort,
    SortPairs, Stream,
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
    Ok(indices.to_vec()?.into_iter().map(|index| index as usize).collect())
}
