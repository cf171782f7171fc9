//! How an array is cut into tiles, and which of them a block has.

use bytemuck::{Pod, Zeroable};

use super::tuning::MIN_DIRECT_WIDTH;
use crate::grid::chain::Chain;
use crate::grid::column_look_back::ColumnLookBack;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, thread_idx_x};
use crate::{Block, Monoid};

/// How an array is cut into tiles. A tile has `THREADS / width` *groups* of runs, one below another.
///
/// Some whole lines of each of `width` columns are a *chain* of `parts` tiles, of which all but the
/// last are full. If `folds` is more than 1, a run is so many very short lines, `THREADS` columns apart.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[allow(missing_docs)]
pub struct Tiling {
    pub outer: u64,
    pub len: u64,
    pub inner: u64,
    /// A bit at each multiple of `len`.
    pub period: u64,
    /// The lines of a chain in each column. Unless it is 1, their rows are fewer than 2^30.
    pub lines: u64,
    /// The columns of a tile, or of one fold of it.
    pub width: u32,
    /// The rows of its runs.
    pub height: u32,
    /// The chains side by side.
    pub across: u32,
    pub parts: u32,
    pub chains: u32,
    pub folds: u32,
    /// In a reduction of long lines, the groups that take turns down each. Otherwise 0.
    pub turns: u32,
    pub padding: u32,
}

impl Tiling {
    /// Whether a tile passes through shared memory. It is then contiguous.
    #[inline(always)]
    pub const fn is_staged(&self) -> bool {
        self.inner < MIN_DIRECT_WIDTH as u64
    }

    /// Starts moving a contiguous tile into L2 before its ticket arrives. Tickets follow the blocks'
    /// indices closely enough.
    ///
    /// # Safety
    /// The `items` are those of the array.
    #[inline(always)]
    pub(super) unsafe fn prefetch<T>(&self, block: Block, items: Global<T>) {
        if self.parts > 1 && self.across == 1 {
            let (number, part) = self.chain_and_part(block_idx_x());
            let row = u64::from(number) * self.lines * self.len
                + u64::from(part) * u64::from(self.height);
            let len = self.outer * self.len * self.inner;
            block.prefetch(items, len, row * self.inner, self.height * self.width);
        }
    }

    /// Chains take turns, so that a tile seldom waits for the one before it.
    #[inline(always)]
    fn chain_and_part(&self, tile: u32) -> (u32, u32) {
        (tile % self.chains.max(1), tile / self.chains.max(1))
    }
}

/// Which tile a block has, and where in it a thread is.
pub(super) struct Place {
    /// The outer index of the chain's first line.
    pub outer: u64,
    pub first_column: u64,
    pub part: u32,
    pub group: u32,
    pub column: u32,
}

impl Place {
    /// Takes a tile, with a look-back if its chain has others.
    ///
    /// # Safety
    /// The whole grid calls this once. The scratch covers the chains.
    #[inline(always)]
    pub unsafe fn take<M: Monoid>(
        block: Block,
        tiling: &Tiling,
        chain: Chain,
    ) -> (Self, Option<ColumnLookBack<M>>) {
        let (mut number, mut part, mut look_back) = (block_idx_x(), 0, None);
        if tiling.parts > 1 {
            let ticket = chain.begin::<M>(block);
            (number, part) = tiling.chain_and_part(ticket.tile() as u32);
            look_back =
                Some(ColumnLookBack::new(ticket, number, [part, tiling.parts], tiling.width));
        }
        (Self::of(tiling, number, part), look_back)
    }

    /// In this `part` of the chain with this `number`.
    #[inline(always)]
    pub fn of(tiling: &Tiling, number: u32, part: u32) -> Self {
        let (width, across) = (tiling.width.max(1), tiling.across.max(1));
        Self {
            outer: u64::from(number / across) * tiling.lines,
            first_column: u64::from(number % across) * u64::from(width * tiling.folds),
            part,
            group: thread_idx_x() / width,
            column: thread_idx_x() % width,
        }
    }
}
