//! What the plans for offsets share.

use warpwise_kernels::__private::MAX_TILES;
use warpwise_kernels::__private::segments::Segments;
use warpwise_kernels::__private::segments::tuning::{THREADS, shape};

use crate::error::{Error, Result};
use crate::kernels::Index;
use crate::memory::Operand;
use crate::plans::workspace::Workspace;

/// The offsets and items in a block's tile, for an operator with items `U`.
pub const fn tile_len<U>() -> usize {
    shape(size_of::<U>()).tile_len(THREADS)
}

/// The most that one call may have.
#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    pub items: usize,
    pub segments: usize,
}

impl Capacity {
    /// The most items and offsets together, unless that is too many for an operator with items `U`.
    pub fn merged<U>(self) -> Result<usize> {
        let merged = self.items.saturating_add(self.segments);
        Error::check_limit("a plan for segments", merged, MAX_TILES * tile_len::<U>() as u64 - 1)?;
        Ok(merged + 1)
    }

    /// Fails unless so many items and offsets fit.
    pub fn check(self, len: usize, offsets: usize) -> Result<()> {
        Error::check_capacity(len, self.items)?;
        match offsets.saturating_sub(1) {
            segments if segments <= self.segments => Ok(()),
            segments => Err(Error::TooManySegments { segments, capacity: self.segments }),
        }
    }

    /// Describes `len` items and their offsets to a kernel, if they fit.
    pub fn admit(
        self,
        len: usize,
        offsets: Operand<'_, impl Index>,
        workspace: &Workspace,
    ) -> Result<Segments> {
        let count = offsets.len();
        self.check(len, count)?;
        Ok(Segments {
            offsets: offsets.indices(),
            count: count as u64,
            len: len as u64,
            share: count as f64 / (len + count).max(1) as f64,
            fault: workspace.fault(),
        })
    }
}
