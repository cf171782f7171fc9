//! Host memory for results.

use bytemuck::Pod;

use crate::error::{Error, Result};

/// Items whose bytes are 0. If they are many, their pages take no memory until they are written.
pub fn zeroed_vec<T: Pod>(len: usize) -> Result<Vec<T>> {
    let mut items = bytemuck::allocation::try_zeroed_vec(len).map_err(|()| no_room::<T>(len))?;
    ask_for_huge_pages(&mut items);
    Ok(items)
}

/// Room for `len` items. Up to 32 MiB, an allocator takes longer to zero it than a copy does to fill it.
pub fn empty_vec<T>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| no_room::<T>(len))?;
    ask_for_huge_pages(items.spare_capacity_mut());
    Ok(items)
}

fn no_room<T>(len: usize) -> Error {
    Error::OutOfHostMemory { needed: len.saturating_mul(size_of::<T>()) }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_: &mut [T]) {}

/// The first writes to small pages take longer than the copy that makes them.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(items: &mut [T]) {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    let start = items.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE_BYTES);
    let bytes = size_of_val(items).saturating_sub(skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    if bytes > 0 {
        // SAFETY: the range is within the items, and this advice changes none of them.
        unsafe { libc::madvise(start.add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}
