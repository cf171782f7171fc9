//! What the calls on host slices share. Each copies to the default device, runs there, and copies
//! back.

use bytemuck::Pod;

use super::offload::shared;
use crate::device::Stream;
use crate::error::Result;
use crate::memory::{Buffer, Slice};

/// For a call whose data has to fit the device.
pub fn on_default_device<R>(work: impl FnOnce(&Stream) -> Result<R>) -> Result<R> {
    shared()?.whole(work)
}

pub fn outputs<A: Pod, B: Pod>(stream: &Stream, len: usize) -> Result<(Buffer<A>, Buffer<B>)> {
    Ok((Buffer::uninitialized(stream, len)?, Buffer::uninitialized(stream, len)?))
}

/// Uploads `items`, and downloads the `len` results that `work` makes of them.
pub fn mapped<T: Pod, U: Pod>(
    items: &[T],
    len: usize,
    work: impl FnOnce(&Stream, &Buffer<T>, &mut Buffer<U>) -> Result<()>,
) -> Result<Vec<U>> {
    on_default_device(|stream| {
        let mut output = Buffer::uninitialized(stream, len)?;
        work(stream, &Buffer::from_slice(stream, items)?, &mut output)?;
        output.to_vec()
    })
}

pub fn to_usize(indices: Vec<u64>) -> Vec<usize> {
    bytemuck::try_cast_vec(indices)
        .unwrap_or_else(|(_, wider)| wider.into_iter().map(|index| index as usize).collect())
}

pub fn upload_indices(stream: &Stream, indices: &[usize]) -> Result<Buffer<u64>> {
    if usize::BITS == u64::BITS {
        return Buffer::from_slice(stream, bytemuck::cast_slice(indices));
    }
    Buffer::from_slice(stream, &indices.iter().map(|&index| index as u64).collect::<Vec<_>>())
}

pub fn download_indices(indices: Slice<'_, u64>) -> Result<Vec<usize>> {
    indices.to_vec().map(to_usize)
}
