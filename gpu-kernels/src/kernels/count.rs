//! A length that is known only on the device.

use bytemuck::{Pod, Zeroable};

use crate::intrinsics::memory::Global;

/// Where a call finds how many of its items count. If it is null, all do.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Count(pub Global<u64>);

impl Count {
    /// Every item counts.
    pub const ALL: Self = Self(Global::NULL);

    /// How many of `len` items count.
    ///
    /// # Safety
    /// Nothing writes the count meanwhile.
    #[inline(always)]
    pub unsafe fn of(self, len: u64) -> u64 {
        if self.0.is_null() { len } else { self.0.read().min(len) }
    }
}
