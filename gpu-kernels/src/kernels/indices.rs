//! Indices whose width is chosen at run time.

use bytemuck::{Pod, Zeroable};

use crate::intrinsics::memory::Global;

/// An array of `u32` or of `u64`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Indices {
    /// The first of them.
    pub start: Global<()>,
    /// The size of one: 4 or 8.
    pub bytes: u64,
}

impl Indices {
    /// What parameters use for "none".
    pub const NULL: Self = Self { start: Global::NULL, bytes: 0 };

    /// # Safety
    /// The entry may be read.
    #[inline(always)]
    pub(super) unsafe fn read(self, at: u64) -> u64 {
        match self.bytes {
            4 => self.start.cast::<u32>().at(at).read().into(),
            _ => self.start.cast::<u64>().at(at).read(),
        }
    }

    /// # Safety
    /// The entry may be written.
    #[inline(always)]
    pub(super) unsafe fn write(self, at: u64, index: u64) {
        match self.bytes {
            4 => self.start.cast::<u32>().at(at).write(index as u32),
            _ => self.start.cast::<u64>().at(at).write(index),
        }
    }
}
