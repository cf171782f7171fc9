//! Host memory for results.

use bytemuck::Pod;

use crate::error::{Error, Result};

/// Items whose bytes are 0. Their pages take no memory until they are written.
pub fn zeroed_vec<T: Pod>(len: usize) -> Result<Vec<T>> {
    let needed = len.saturating_mul(size_of::<T>());
    #[cfg_attr(not(target_os = "linux"), expect(unused_mut))]
    let mut items = bytemuck::allocation::try_zeroed_vec(len)
        .map_err(|()| Error::OutOfHostMemory { needed })?;
    #[cfg(target_os = "linux")]
    ask_for_huge_pages(&mut items);
    Ok(items)
}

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
