//! Which items of its tile a thread has, and moving them between global memory and its registers.

use bytemuck::Pod;

use super::tile::{Place, Tiling};
use super::tuning::{MAX_RUN, THREADS};
use crate::Block;
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, Shared};
use crate::intrinsics::thread::thread_idx_x;
use crate::intrinsics::warp::WARP_SIZE;

/// Rows that are more than any tile has.
const FAR: u64 = 1 << 30;

/// Where the lines of a tile end.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    /// Those of its first line that earlier tiles have.
    pub above: u64,
    /// Those that it has left, and those of any other, as far as they count within a tile.
    first_len: u32,
    len: u32,
}

impl Rows {
    /// How many lines end before this row of the tile, and how many rows of its own line the tile
    /// has before it.
    #[inline(always)]
    pub fn locate(self, row: u32) -> (u32, u32) {
        match row.checked_sub(self.first_len) {
            Some(later) => (1 + later / self.len.max(1), later % self.len.max(1)),
            None => (0, row),
        }
    }

    /// What turns a row of the tile into a position in one of its lines, wrapping.
    #[inline(always)]
    pub fn offset(self, line: u32) -> u64 {
        if line == 0 {
            self.above
        } else {
            u64::from(self.first_len + (line - 1) * self.len).wrapping_neg()
        }
    }
}

/// One thread's run, of up to `run` items.
pub(super) struct Run {
    run: usize,
    pub group: u32,
    pub column: u32,
    /// Whether its column is past the array's or its group past the tile's.
    pub is_idle: bool,
    pub rows: Rows,
    /// The rows that the tile has, in this column.
    pub height: u32,
    /// The tile's first item.
    tile_start: u64,
    /// The result of the first line of the tile, in this column.
    pub results_start: u64,
    /// The lines of the tile that end before the run.
    pub line: u32,
    /// The rows of its first line that earlier runs of the tile have.
    pub behind: u32,
    /// The item that ends that line, which may be past the run.
    pub first_end: u32,
    /// A bit for each item that ends a line. Padding has none.
    ends: u64,
}

impl Run {
    #[inline(always)]
    pub fn at(place: Place, tiling: &Tiling, run: usize) -> Self {
        let Tiling { len, inner, width, .. } = *tiling;
        let Place { outer, first_column, part, group, column } = place;
        let columns_left = inner.saturating_sub(first_column + u64::from(column));
        let lines = match tiling.folds {
            1 => tiling.lines.min(tiling.outer - outer),
            folds => columns_left.div_ceil(THREADS.into()).min(folds.into()),
        };

        let (in_chain, short_len) =
            (u64::from(part) * u64::from(tiling.height), len.min(FAR) as u32);
        let ended =
            if tiling.lines > 1 && part > 0 { in_chain as u32 / short_len.max(1) } else { 0 };
        let above = in_chain - u64::from(ended * short_len);
        let rows = Rows { above, first_len: (len - above).min(FAR) as u32, len: short_len };
        let (line, behind) = rows.locate(group * run as u32);
        let mut own = Self {
            run,
            group,
            column,
            is_idle: columns_left == 0 || (group + 1) * width > THREADS,
            rows,
            height: (lines * len).saturating_sub(in_chain).min(tiling.height.into()) as u32,
            tile_start: (outer * len + in_chain) * inner + first_column,
            results_start: (outer + u64::from(ended)) * inner + first_column + u64::from(column),
            line,
            behind,
            first_end: if line == 0 { rows.first_len } else { rows.len } - 1 - behind,
            ends: 0,
        };
        own.ends = tiling.period.unbounded_shl(own.first_end) & !(!0 << own.count());
        own
    }

    /// The items of the run.
    #[inline(always)]
    pub fn count(&self) -> u32 {
        if self.is_idle {
            0
        } else {
            self.height.saturating_sub(self.first_row()).min(self.run as u32)
        }
    }

    /// For [`Carries::scan`](super::carry::Carries::scan): the rows of its last line that the tile has
    /// above its last row, the most that a line can have there, and its own.
    #[inline(always)]
    pub fn reach(&self, tiling: &Tiling) -> [u32; 3] {
        let (_, above) = self.rows.locate(self.first_row() + self.run as u32 - 1);
        [above, tiling.len.min(tiling.height.into()) as u32, self.run as u32]
    }

    /// For [`Carries::look_back`](super::carry::Carries::look_back): the earlier tiles that have any of
    /// the tile's last line, and of its first.
    #[inline(always)]
    pub fn earlier(&self, tiling: &Tiling) -> [u32; 2] {
        let earlier = match self.rows.above.try_into() {
            Ok(above) => u32::div_ceil(above, tiling.height.max(1)),
            Err(_) => u32::MAX,
        };
        let (last, _) = self.rows.locate(tiling.height - 1);
        [if last == 0 { earlier } else { 0 }, earlier]
    }

    /// Whether no item ends a line.
    #[inline(always)]
    pub fn is_unbroken(&self) -> bool {
        self.ends == 0
    }

    /// The row of the tile at which it starts.
    #[inline(always)]
    pub fn first_row(&self) -> u32 {
        self.group * self.run as u32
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
        self.sweep(tiling, items, (0, self.run), |row, place| run[row] = place.read());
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
        if !self.is_idle {
            self.walk_stage(tiling, stage, |item, place| place.write(run[item]));
        }
        block.sync();
        // Each store of a warp keeps to the cache lines of the output.
        let skew = items.at(self.tile_start).address() as u32 / size_of::<T>() as u32 % WARP_SIZE;
        let staged = stage.at(opaque(thread_idx_x().wrapping_sub(skew)));
        self.sweep(tiling, items, (skew, self.run + 1), |row, place| {
            place.write(staged.at(row as u32 * THREADS).read())
        });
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
            let (mut place, count) = (items.at(first).cast::<u8>(), opaque(self.count()));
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
        let first = if self.is_idle { 0 } else { self.first_row() * tiling.width + self.column };
        let (first, step) = (stage.at(opaque(first)), opaque(tiling.width));
        for item in 0..self.run {
            visit(item, first.at(item as u32 * step));
        }
    }

    /// Visits this thread's share of a staged tile, when threads take so many turns, starting `skew`
    /// items before it.
    #[inline(always)]
    fn sweep<T>(
        &self,
        tiling: &Tiling,
        items: Global<T>,
        (skew, turns): (u32, usize),
        mut visit: impl FnMut(usize, Global<T>),
    ) {
        let first = thread_idx_x() as i32 - skew as i32;
        let items = items.at(self.tile_start.wrapping_add_signed(first.into()));
        let left = opaque((self.height * tiling.width).wrapping_sub(first as u32)) as i32;
        for turn in 0..turns {
            let offset = turn as u32 * THREADS;
            if (offset as i32) < left && (turn > 0 || first >= 0) {
                visit(turn, items.at(offset.into()));
            }
        }
    }
}
