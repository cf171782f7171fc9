//! Which items a thread has, and moving them between global memory and its registers.

use bytemuck::{Pod, Zeroable};

use super::tuning::{MAX_RUN, MIN_DIRECT_WIDTH, THREADS};
use crate::grid::chain::Chain;
use crate::grid::column_look_back::ColumnLookBack;
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, Shared};
use crate::intrinsics::thread::{block_idx_x, thread_idx_x};
use crate::{Block, Monoid};

/// How an array is cut into tiles. A tile has `THREADS / width` *groups* of runs, one below another.
///
/// - A tile has whole lines if they fit its rows.
/// - Else `parts` tiles are a *chain* down their lines.
/// - If `folds` is more than 1, a run is so many very short lines, `THREADS` columns apart.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[allow(missing_docs)]
pub struct Tiling {
    pub outer: u64,
    pub len: u64,
    pub inner: u64,
    /// A bit at each multiple of `len`.
    pub period: u64,
    /// The columns of a tile, or of one fold of it.
    pub width: u32,
    /// Its rows.
    pub height: u32,
    /// The tiles side by side.
    pub across: u32,
    pub parts: u32,
    /// The number of chains, if there are parts.
    pub chains: u32,
    pub folds: u32,
}

impl Tiling {
    /// Whether a tile passes through shared memory. It is then contiguous.
    #[inline(always)]
    pub const fn is_staged(&self) -> bool {
        self.inner < MIN_DIRECT_WIDTH as u64
    }
}

/// One thread's run, of up to `run` items.
pub(super) struct Run {
    run: usize,
    pub group: u32,
    pub column: u32,
    /// The tile's first item, and how many it has if it is staged.
    tile_start: u64,
    tile_len: u32,
    /// The first result of the column.
    pub results_start: u64,
    /// The lines that end in the column.
    pub lines: u32,
    /// The items of the run.
    count: u32,
    /// The rows of its first line that earlier runs of the tile have.
    pub behind: u32,
    /// Those that earlier tiles have.
    pub above: u64,
    /// The item that ends that line, which may be past the run.
    pub first_end: u32,
    /// A bit for each item that ends a line. A chain has none, and nor has padding.
    ends: u64,
}

impl Run {
    /// Takes a tile, with a look-back if it is in a chain.
    ///
    /// # Safety
    /// The whole grid calls this once. The scratch covers the chains.
    #[inline(always)]
    pub unsafe fn take<M: Monoid>(
        block: Block,
        tiling: &Tiling,
        chain: Chain,
        run: usize,
    ) -> (Self, Option<ColumnLookBack<M>>) {
        let Tiling { len, inner, height, .. } = *tiling;
        let (width, across) = (tiling.width.max(1), tiling.across.max(1));
        let (group, column) = (thread_idx_x() / width, thread_idx_x() % width);
        let first_row = group * run as u32;
        let (mut number, mut part, mut look_back) = (block_idx_x(), 0, None);
        if tiling.parts > 1 {
            // Chains take turns, so that a tile seldom waits for the one before it.
            let (ticket, chains) = (chain.begin::<M>(block), tiling.chains.max(1));
            (number, part) = (ticket.tile() as u32 % chains, ticket.tile() as u32 / chains);
            look_back = Some(ColumnLookBack::new(ticket, number, [part, tiling.parts], width));
        }
        let first_column = u64::from(number % across) * u64::from(width * tiling.folds);
        let columns_left = inner.saturating_sub(first_column + u64::from(column));
        let (down, above) = (u64::from(number / across), u64::from(part) * u64::from(height));

        let short_len = (len as u32).max(1);
        let (outer, lines, rows, behind, first_end, ends);
        if tiling.parts > 1 {
            (outer, lines, rows) = (down, 1, (len - above).min(height.into()) as u32);
            (behind, first_end, ends) = (first_row, u32::MAX, 0);
        } else {
            let most = height / short_len;
            (outer, lines) = match tiling.folds {
                1 => (
                    down * u64::from(most),
                    (tiling.outer - down * u64::from(most)).min(most.into()) as u32,
                ),
                _ => (down, columns_left.div_ceil(THREADS.into()).min(most.into()) as u32),
            };
            (rows, behind) = (lines * short_len, first_row % short_len);
            first_end = short_len - 1 - behind;
            ends = tiling.period.unbounded_shl(first_end);
        }
        let is_idle = columns_left == 0 || (group + 1) * width > THREADS;
        let count = if is_idle { 0 } else { rows.saturating_sub(first_row).min(run as u32) };
        let own = Self {
            run,
            group,
            column,
            tile_start: (outer * len + above) * inner + first_column,
            tile_len: rows * width,
            results_start: outer * inner + first_column + u64::from(column),
            lines: if is_idle { 0 } else { lines },
            count,
            behind,
            above,
            first_end,
            ends: ends & !(!0 << count),
        };
        (own, look_back)
    }

    /// The row of the tile at which it starts.
    #[inline(always)]
    pub fn first_row(&self) -> u32 {
        self.group * self.run as u32
    }

    #[inline(always)]
    pub fn has(&self, item: u32) -> bool {
        item < self.count
    }

    /// Tells whether an item ends a line. Each loop asks for this anew, or LLVM would keep all the
    /// answers in registers.
    #[inline(always)]
    pub fn ends(&self) -> impl Fn(usize) -> bool {
        let words = [self.ends as u32, (self.ends >> 32) as u32].map(opaque);
        move |item| opaque(words[item / 32] & 1 << (item % 32)) != 0
    }

    /// Loads the run, and pads it.
    ///
    /// # Safety
    /// The whole block calls this, and may read its tile. If that is staged, `stage` has room for it
    /// and is free again after the next barrier.
    #[inline(always)]
    pub unsafe fn load<T: Pod>(
        &self,
        block: Block,
        tiling: &Tiling,
        (items, stage): (Global<T>, Shared<T>),
        padding: T,
    ) -> [T; MAX_RUN] {
        let mut run = [padding; MAX_RUN];
        if !tiling.is_staged() {
            self.walk(tiling, items, |item, place| run[item] = place.read());
            return run;
        }
        self.sweep(items, |row, place| run[row] = place.read());
        for row in 0..self.run {
            stage.at(thread_idx_x()).at(row as u32 * THREADS).write(run[row]);
        }
        block.sync();
        self.walk_stage(tiling, stage, |item, place| run[item] = place.read());
        run
    }

    /// Stores the run.
    ///
    /// # Safety
    /// The whole block calls this, and may write its tile. If that is staged, `stage` is free.
    #[inline(always)]
    pub unsafe fn store<T: Pod>(
        &self,
        block: Block,
        tiling: &Tiling,
        (items, stage): (Global<T>, Shared<T>),
        run: [T; MAX_RUN],
    ) {
        if !tiling.is_staged() {
            return self.walk(tiling, items, |item, place| place.write(run[item]));
        }
        if self.lines > 0 {
            self.walk_stage(tiling, stage, |item, place| place.write(run[item]));
        }
        block.sync();
        let staged = stage.at(opaque(thread_idx_x()));
        self.sweep(items, |row, place| place.write(staged.at(row as u32 * THREADS).read()));
    }

    /// Visits each item of the run where it lies in global memory.
    #[inline(always)]
    fn walk<T: Pod>(
        &self,
        tiling: &Tiling,
        items: Global<T>,
        mut visit: impl FnMut(usize, Global<T>),
    ) {
        let Tiling { len, inner, .. } = *tiling;
        let first = self.tile_start + u64::from(self.first_row()) * inner + u64::from(self.column);
        let mut walk_by = |step: &dyn Fn(usize) -> u64| {
            let (mut place, count) = (items.at(first).cast::<u8>(), opaque(self.count));
            for item in 0..self.run {
                if (item as u32) < count {
                    visit(item, place.cast());
                }
                place = place.at(step(item)).opaque();
            }
        };
        let bytes = |items: u64| items.wrapping_mul(size_of::<T>() as u64);
        if tiling.folds == 1 {
            return walk_by(&|_| bytes(inner));
        }
        let (ends, jump) = (self.ends(), bytes(u64::from(THREADS).wrapping_sub((len - 1) * inner)));
        walk_by(&|item| if ends(item) { jump } else { bytes(inner) });
    }

    /// The same in the stage, padding included. An idle thread gets the run of another.
    #[inline(always)]
    fn walk_stage<T>(
        &self,
        tiling: &Tiling,
        stage: Shared<T>,
        mut visit: impl FnMut(usize, Shared<T>),
    ) {
        let first = if self.lines > 0 { self.first_row() * tiling.width + self.column } else { 0 };
        let (first, step) = (stage.at(opaque(first)), opaque(tiling.width));
        for item in 0..self.run {
            visit(item, first.at(item as u32 * step));
        }
    }

    /// Visits this thread's share of a staged tile, when threads take turns.
    #[inline(always)]
    fn sweep<T>(&self, items: Global<T>, mut visit: impl FnMut(usize, Global<T>)) {
        let items = items.at(self.tile_start + u64::from(thread_idx_x()));
        let left = opaque(self.tile_len.saturating_sub(thread_idx_x()));
        for row in 0..self.run {
            if let offset = row as u32 * THREADS
                && offset < left
            {
                visit(row, items.at(offset.into()));
            }
        }
    }
}
