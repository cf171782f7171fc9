//! Items as raw bytes.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use bytemuck::Pod;

use crate::values::{Dtype, Values, with_items};

const CHUNK_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum ByteOrder {
    Little,
    Big,
}

// GPUs are little-endian, and so is every host that CUDA runs on.
const _: () = assert!(cfg!(target_endian = "little"));

/// Reads items to the end.
pub fn read(reader: impl Read, dtype: Dtype, order: ByteOrder) -> Result<Values> {
    let mut values = Values::empty(dtype);
    with_items!(&mut values, |items| *items = read_items(reader, order)?);
    Ok(values)
}

/// Reads items to the end. Memory grows with what is there, whatever a header has claimed.
pub fn read_items<T: Pod>(mut reader: impl Read, order: ByteOrder) -> Result<Vec<T>> {
    let mut items: Vec<T> = Vec::new();
    let mut chunk = Vec::with_capacity(CHUNK_BYTES);
    loop {
        chunk.clear();
        if reader.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk)? == 0 {
            return Ok(items);
        }
        ensure!(
            chunk.len().is_multiple_of(size_of::<T>()),
            "the file is truncated: its {} bytes of data are not a whole number of {}-byte values",
            size_of_val(&items[..]) + chunk.len(),
            size_of::<T>()
        );
        if order == ByteOrder::Big {
            chunk.chunks_exact_mut(size_of::<T>()).for_each(<[u8]>::reverse);
        }
        items
            .try_reserve(chunk.len() / size_of::<T>())
            .context("the file does not fit in memory")?;
        items.extend(chunk.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>));
    }
}
