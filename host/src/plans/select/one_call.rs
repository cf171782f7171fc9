//! On host slices, in one call.

use bytemuck::Pod;

use super::condition::Condition;
use super::plan::{Select, Unique};
use crate::error::Result;
use crate::kernels::Element;
use crate::memory::Buffer;
use crate::plans::one_call::{on_default_device, outputs};
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// The items for which `condition` holds, in their order.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn select<T: Pod>(items: &[T], condition: impl Condition<T>) -> Result<Vec<T>> {
    on_default_device(|stream| {
        let mut plan = Select::new(stream, condition, items.len())?;
        let mut output = Buffer::uninitialized(stream, items.len())?;
        plan.run(&Buffer::from_slice(stream, items)?, &mut output)?;
        output.slice(..plan.count()?)?.to_vec()
    })
}

/// The items for which `condition` holds, and the others, both in their order.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn partition<T: Pod>(items: &[T], condition: impl Condition<T>) -> Result<(Vec<T>, Vec<T>)> {
    let len = items.len();
    on_default_device(|stream| {
        let mut plan = Select::new(stream, condition, len)?;
        let (mut selected, mut rejected) = outputs(stream, len)?;
        plan.partition(&Buffer::from_slice(stream, items)?, &mut selected, &mut rejected)?;
        let count = plan.count()?;
        Ok((selected.slice(..count)?.to_vec()?, rejected.slice(..len - count)?.to_vec()?))
    })
}

/// The first of each run of equal items, as [`Unique`] finds them.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn unique<T: Element>(items: &[T]) -> Result<Vec<T>> {
    on_default_device(|stream| {
        let mut plan = Unique::new(stream, items.len())?;
        let mut output = Buffer::uninitialized(stream, items.len())?;
        plan.run(&Buffer::from_slice(stream, items)?, &mut output)?;
        output.slice(..plan.count()?)?.to_vec()
    })
}
