//! On host slices, in one call.

use bytemuck::Pod;

use super::plan::Scan;
use crate::error::Result;
use crate::kernels::Operator;
use crate::memory::Buffer;
use crate::plans::one_call::on_default_device;
#[cfg(doc)]
use crate::{device::Device, error::Error};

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
    on_default_device(|stream| {
        let mut plan = Scan::new(stream, operator, items.len())?;
        let mut output = Buffer::uninitialized(stream, items.len())?;
        run(&mut plan, &Buffer::from_slice(stream, items)?, &mut output)?;
        output.to_vec()
    })
}
