//! What the calls on host slices share. Each copies to the default device, runs there, and copies
//! back.

use std::sync::OnceLock;

use bytemuck::Pod;

use crate::device::{Device, Stream};
use crate::error::Result;
use crate::memory::{Buffer, Slice};

/// Does `work` on a new stream, which holds up no other work of the process.
pub fn on_default_device<R>(work: impl FnOnce(&Stream) -> Result<R>) -> Result<R> {
    // It stays open, since opening one is slow.
    static DEFAULT: OnceLock<Device> = OnceLock::new();
    let device = match DEFAULT.get() {
        Some(device) => device,
        None => {
            let opened = Device::auto()?;
            DEFAULT.get_or_init(|| opened)
        }
    };
    let stream = device.non_blocking_stream()?;
    let outcome = work(&stream);
    // Only a wait makes the pool give up the memory that the work has freed.
    let waited = stream.synchronize();
    outcome.and_then(|result| waited.map(|()| result))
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
    indices.into_iter().map(|index| index as usize).collect()
}

pub fn upload_indices(stream: &Stream, indices: &[usize]) -> Result<Buffer<u64>> {
    Buffer::from_slice(stream, &indices.iter().map(|&index| index as u64).collect::<Vec<_>>())
}

pub fn download_indices(indices: Slice<'_, u64>) -> Result<Vec<usize>> {
    indices.to_vec().map(to_usize)
}
