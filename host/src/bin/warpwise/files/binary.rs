//! Items as raw bytes.

use anyhow::{Context, Result, ensure};
use bytemuck::Pod;
use rayon::prelude::*;

use super::input::Bytes;
use super::memory::TOO_LARGE;
use crate::progress::Progress;
use crate::values::{Dtype, Values, with_items};

/// What a thread reads at once.
const CHUNK_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum ByteOrder {
    Little,
    Big,
}

// GPUs are little-endian, and so is every host that CUDA runs on.
const _: () = assert!(cfg!(target_endian = "little"));

pub fn read(bytes: Bytes, dtype: Dtype, order: ByteOrder) -> Result<Values> {
    let mut values = Values::empty(dtype);
    with_items!(&mut values, |items| *items = read_items(bytes, order)?);
    Ok(values)
}

pub fn read_items<T: Pod>(bytes: Bytes, order: ByteOrder) -> Result<Vec<T>> {
    let (len, width) = (bytes.len as usize, size_of::<T>());
    ensure!(
        len.is_multiple_of(width),
        "the file is truncated: its {len} bytes of data are not a whole number of {width}-byte values"
    );
    let mut items = bytemuck::allocation::try_zeroed_vec(len / width).ok().context(TOO_LARGE)?;
    let progress = Progress::new("reading", Some(bytes.len));
    // Most of the time goes to touching new pages, which threads do side by side.
    let memory = bytemuck::cast_slice_mut(&mut items);
    #[cfg(target_os = "linux")]
    prefer_huge_pages(memory);
    memory.par_chunks_mut(CHUNK_BYTES).enumerate().try_for_each(|(index, chunk)| {
        bytes.read_at(index * CHUNK_BYTES, chunk)?;
        if order == ByteOrder::Big {
            chunk.chunks_exact_mut(size_of::<T>()).for_each(<[u8]>::reverse);
        }
        progress.advance(chunk.len());
        anyhow::Ok(())
    })?;
    Ok(items)
}

/// Touching, copying and freeing a GiB then takes 0.1 s less.
#[cfg(target_os = "linux")]
fn prefer_huge_pages(memory: &mut [u8]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = memory.as_ptr().align_offset(HUGE_PAGE);
    if let Some(pages) = memory.get_mut(start..) {
        // SAFETY: this advice changes no contents, and a refusal does no harm.
        unsafe { libc::madvise(pages.as_mut_ptr().cast(), pages.len(), libc::MADV_HUGEPAGE) };
    }
}
