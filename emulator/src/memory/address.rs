//! The address space.
//!
//! The bits of a generic address from 40 up choose a window: a state space, or one allocation.
//! An allocation starts in the middle of its window, and shared variables lie far apart in theirs,
//! so an access that strays from an object meets no other and is laid to the right one.

use std::ops::Range;

use crate::lanes::{Mask, WARP};
use crate::types::Space;

pub const WINDOW_BITS: u32 = 40;

pub const SHARED_WINDOW: u64 = 1 << WINDOW_BITS;
pub const LOCAL_WINDOW: u64 = 2 << WINDOW_BITS;
pub const PARAMETER_WINDOW: u64 = 3 << WINDOW_BITS;
pub const FUNCTION_WINDOW: u64 = 4 << WINDOW_BITS;
/// The window of the first allocation,
pub const FIRST_ALLOCATION: u64 = 16;
/// and the same where the windows below it are a process's 47 bits of address space.
pub const FIRST_ABOVE_HOST: u64 = 1 << (47 - WINDOW_BITS);

/// What fills memory that nothing has written, so that relying on it shows.
pub const UNINIT: u8 = 0xcd;

/// The start of the window that `address` lies in.
#[inline]
pub fn window(address: u64) -> u64 {
    address >> WINDOW_BITS << WINDOW_BITS
}

impl Space {
    /// What to add to an address of this space to make it generic.
    #[inline]
    pub fn base(self) -> u64 {
        match self {
            Self::Shared | Self::Cluster => SHARED_WINDOW,
            Self::Local => LOCAL_WINDOW,
            Self::Parameter => PARAMETER_WINDOW,
            Self::Register | Self::Generic | Self::Global | Self::Constant => 0,
        }
    }

    /// Shared, local and parameter addresses have 32 bits, whatever register holds them.
    #[inline]
    pub fn to_generic(self, address: u64) -> u64 {
        if self.base() == 0 { address } else { self.base() + u64::from(address as u32) }
    }

    /// The space of a generic address. Constants lie among the global allocations.
    #[inline]
    pub fn of(address: u64) -> Self {
        match window(address) {
            SHARED_WINDOW => Self::Shared,
            LOCAL_WINDOW => Self::Local,
            PARAMETER_WINDOW => Self::Parameter,
            _ => Self::Global,
        }
    }
}

/// An array in which bytes are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    /// An allocation, by its number.
    Global(u32),
    /// The shared memory of a block, by its rank in the cluster.
    Shared(u8),
    /// A thread's stack.
    Local,
    Parameter,
}

/// A buffer or a variable.
#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub region: Region,
    /// The generic address of its first byte.
    pub address: u64,
    /// Where in the region that byte is kept.
    pub start: usize,
    pub len: usize,
}

impl Object {
    /// Where in the region `bytes` bytes at `address` are kept, if the object holds them all.
    #[inline]
    pub fn find(&self, address: u64, bytes: usize) -> Option<usize> {
        let offset = address.wrapping_sub(self.address);
        (offset <= self.len as u64 && bytes <= self.len - offset as usize)
            .then(|| self.start + offset as usize)
    }

    /// The reverse of [`find`](Self::find).
    #[inline]
    pub fn address_of(&self, kept_at: usize) -> u64 {
        self.address.wrapping_add(kept_at.wrapping_sub(self.start) as u64)
    }
}

/// Some bytes of an object.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub object: Object,
    /// In the object's region.
    pub offset: usize,
    pub len: usize,
}

impl Span {
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.len
    }

    pub fn address(&self) -> u64 {
        self.object.address_of(self.offset)
    }

    pub fn part(self, skipped: usize, len: usize) -> Self {
        Self { offset: self.offset + skipped, len, ..self }
    }
}

/// Lanes that access one object, and where in its region each does.
pub struct Group {
    pub object: Object,
    pub lanes: Mask,
    pub offsets: [usize; WARP],
}
