//! What the entry point of a safe kernel is made of.

use core::slice;

use bytemuck::{CheckedBitPattern, Pod};

use crate::intrinsics::thread::{block_dim_x, block_idx_x, thread_idx_x};

/// As the parameter of a safe [`kernel`](crate::kernel), the index of this thread's items. The host
/// passes nothing for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ItemIndex(pub usize);

/// This thread's, in a grid with one axis.
#[inline(always)]
pub fn item_index() -> ItemIndex {
    ItemIndex(block_idx_x() as usize * block_dim_x() as usize + thread_idx_x() as usize)
}

/// Only plain data, which holds no way to shared state, may be passed by value.
#[inline(always)]
pub fn plain<T: CheckedBitPattern>(value: T) -> T {
    value
}

/// A buffer, as the host passes it.
#[repr(C)]
pub struct Items<T: Pod> {
    start: *mut T,
    len: usize,
}

impl<T: Pod> Items<T> {
    /// Whether it is in bounds.
    #[inline(always)]
    pub fn has(&self, ItemIndex(index): ItemIndex) -> bool {
        index < self.len
    }

    /// # Safety
    /// Nothing writes the items during the launch.
    #[inline(always)]
    pub unsafe fn all(&self) -> &[T] {
        slice::from_raw_parts(self.start, self.len)
    }

    /// # Safety
    /// As for `all`, and it has this item.
    #[inline(always)]
    pub unsafe fn item(&self, ItemIndex(index): ItemIndex) -> &T {
        self.all().get_unchecked(index)
    }

    /// # Safety
    /// It has this item, which no other thread uses during the launch.
    #[inline(always)]
    pub unsafe fn item_mut(&mut self, ItemIndex(index): ItemIndex) -> &mut T {
        &mut *self.start.add(index)
    }
}
