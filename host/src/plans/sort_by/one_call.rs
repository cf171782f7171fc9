//! On host slices, in one call.

use warpwise_kernels::ComparatorKernels;

use super::custom::CustomComparator;
use super::plan::SortBy;
use crate::error::Result;
use crate::memory::Buffer;
use crate::plans::one_call::on_default_device;
#[cfg(doc)]
use crate::{device::Device, error::Error};

/// Sorts the items by a comparison of your own. It is stable.
///
/// # Errors
/// Those of [`Device::auto`], or [`Error::OutOfMemory`].
pub fn sort_by<C: ComparatorKernels>(
    items: &mut [C::Item],
    comparator: CustomComparator<C>,
) -> Result<()> {
    on_default_device(|stream| {
        let mut buffer = Buffer::from_slice(stream, items)?;
        SortBy::new(stream, comparator, items.len())?.run_in_place(&mut buffer)?;
        buffer.as_slice().copy_to_host(items)
    })
}
