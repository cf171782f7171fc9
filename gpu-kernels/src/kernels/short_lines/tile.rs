//! Which lines a block has, and moving their items between global memory and slots.

use bytemuck::Pod;

use super::network::padded;
use super::tuning::{BATCH, DENSE_STORE_BATCH, RUN, RUN_BITS, STORE_BATCH};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, Shared};
use crate::intrinsics::thread::{block_dim_x, block_idx_x, no_unroll, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::kernels::lines::{CLASSES, Lines, class_of};
use crate::{Sum, Warp, unrolled};

/// A line in a [`Table`] is its length, above this many bits for where it starts.
const START_BITS: u32 = 48;

/// Lines of one class, each padded to the slots of that class.
#[derive(Clone, Copy)]
pub struct Tile {
    /// The class.
    pub bits: u32,
    /// The place of the first in the list.
    first: u64,
    /// The end of the class there.
    end: u64,
}

/// The bits that count the slots of a block.
#[inline(always)]
fn slot_bits() -> u32 {
    RUN_BITS + block_dim_x().trailing_zeros()
}

impl Tile {
    /// That of this block, if there are so many.
    ///
    /// # Safety
    /// The whole warp calls this, and any segments are listed.
    #[inline(always)]
    pub unsafe fn of_block(warp: Warp, lines: &Lines) -> Option<Self> {
        let number = u64::from(block_idx_x());
        if lines.are_even() {
            let bits = class_of(lines.len);
            return Some(Self { bits, first: number << (slot_bits() - bits), end: lines.count });
        }
        let bits = CLASSES as u32 - 1 - lane_id();
        let (count, row_bits) =
            (lines.classes.item(bits.into()).read(), slot_bits().wrapping_sub(bits));
        let tiles =
            if u64::from(bits) < lines.long_class { count.div_ceil(1 << row_bits) } else { 0 };
        let start = warp.scan::<Sum<u64>>(count).prefix;
        let own = number.wrapping_sub(warp.scan::<Sum<u64>>(tiles).prefix);
        let lane = warp.ballot(own < tiles).trailing_zeros();
        let [first, end] = warp.shuffle([start + (own << row_bits), start + count], lane as usize);
        (lane < CLASSES as u32).then(|| Self { bits: CLASSES as u32 - 1 - lane, first, end })
    }

    #[inline(always)]
    fn rows(self) -> u32 {
        1 << (slot_bits() - self.bits)
    }
}

/// For each line of a tile, where some of its items start and how many they are.
#[derive(Clone, Copy)]
pub struct Table {
    rows: Shared<u64>,
    tile: Tile,
    inner: u64,
    /// Where the items start, if they fill the slots and lie in their order. There are no rows then.
    dense: Option<u64>,
}

impl Table {
    /// That of the first `k` items of each line, as results are laid out; or, if `k` is 0, of the
    /// lines themselves.
    ///
    /// # Safety
    /// The whole block calls this, and passes a barrier before it uses the table. `rows` has half a
    /// word for each slot.
    #[inline(always)]
    pub unsafe fn write(rows: Shared<u64>, tile: Tile, lines: &Lines, k: u64) -> Self {
        let is_full =
            lines.len == 1 << tile.bits && tile.first + u64::from(tile.rows()) <= tile.end;
        let is_dense = lines.are_even() && lines.inner == 1 && k == 0 && is_full;
        let mut row = thread_idx_x();
        while row < tile.rows() && !is_dense {
            no_unroll();
            let (place, mut entry) = (tile.first + u64::from(row), 0);
            if place < tile.end {
                let line = lines.listed(place);
                entry = match k {
                    0 => line.len << START_BITS | line.start,
                    _ => line.len.min(k) << START_BITS | line.results_start(k, lines.inner),
                };
            }
            rows.at(row).write(entry);
            row += block_dim_x();
        }
        Self { rows, tile, inner: lines.inner, dense: is_dense.then_some(tile.first << tile.bits) }
    }

    /// The index in global memory of a line's item in this column, and whether it has one.
    ///
    /// # Safety
    /// The table is written, and has this row.
    #[inline(always)]
    unsafe fn index(self, row: u32, column: u32) -> (u64, bool) {
        let entry = self.rows.at(row).read();
        let start = entry & !(!0 << START_BITS);
        (start + u64::from(column) * self.inner, column < (entry >> START_BITS) as u32)
    }

    /// The first item of the first line.
    ///
    /// # Safety
    /// The table is of the lines themselves, whose items may be read.
    #[inline(always)]
    pub unsafe fn first<T: Pod>(self, items: Global<T>) -> T {
        items.at(self.dense.unwrap_or_else(|| self.index(0, 0).0)).read()
    }

    /// Calls `put` with each of this thread's slots, [`padded`], the item there or else `padding`,
    /// and which of the two that is.
    ///
    /// # Safety
    /// As for [`Self::first`].
    #[inline(always)]
    pub unsafe fn load<T: Pod>(
        self,
        items: Global<T>,
        padding: T,
        mut put: impl FnMut(u32, T, bool),
    ) {
        let bits = self.tile.bits;
        in_batches::<BATCH>(|first| {
            let (mut batch, mut present) = ([padding; BATCH], u32::MAX);
            if let Some(start) = self.dense {
                let items = items.at(start + u64::from(first));
                batch = unrolled::array(|step| items.at(offset(step).into()).read());
            } else {
                for step in 0..BATCH {
                    let slot = first + offset(step);
                    let (index, is_present) = self.index(slot >> bits, slot & !(!0 << bits));
                    let item = items.at(index).opaque();
                    if is_present {
                        batch[step] = item.read();
                    }
                    present = opaque(if is_present { present } else { present ^ 1 << step });
                }
            }
            for step in 0..BATCH {
                put(padded(first) + padded(offset(step)), batch[step], present >> step & 1 != 0);
            }
        });
    }

    /// Calls `store` with the index of each item that this thread writes, and with what `fetch`
    /// gives for its [`padded`] slot. No line has more than `1 << column_bits`.
    ///
    /// # Safety
    /// The table has been written.
    #[inline(always)]
    pub unsafe fn store<T: Copy>(
        self,
        column_bits: u32,
        fetch: impl Fn(u32) -> T,
        store: impl Fn(u64, T),
    ) {
        if let Some(start) = self.dense {
            return in_batches::<DENSE_STORE_BATCH>(|first| {
                let batch: [T; DENSE_STORE_BATCH] =
                    unrolled::array(|step| fetch(padded(first) + padded(offset(step))));
                for step in 0..DENSE_STORE_BATCH {
                    store(start + u64::from(first) + u64::from(offset(step)), batch[step]);
                }
            });
        }
        let (end, mut first) = (self.tile.rows() << column_bits, thread_idx_x());
        while first < end {
            no_unroll();
            let batch: [_; STORE_BATCH] = unrolled::array(|step| {
                let cell = first + step as u32 * block_dim_x();
                let (row, column) = (cell.min(end - 1) >> column_bits, cell & !(!0 << column_bits));
                let (index, is_present) = self.index(row, column);
                (index, is_present && cell < end, fetch(padded(row << self.tile.bits | column)))
            });
            for step in 0..STORE_BATCH {
                if let (index, true, item) = batch[step] {
                    store(index, item);
                }
            }
            first += STORE_BATCH as u32 * block_dim_x();
        }
    }
}

/// How far a step of a batch lies from its first slot.
#[inline(always)]
const fn offset(step: usize) -> u32 {
    step as u32 * WARP_SIZE
}

/// Visits the first slot of each batch of this thread. A warp has its own runs, and its lanes take turns.
#[inline(always)]
fn in_batches<const STEPS: usize>(mut visit: impl FnMut(u32)) {
    let (first, mut done) = (warp_id() * offset(RUN) + lane_id(), 0);
    while done < offset(RUN) {
        no_unroll();
        visit(opaque(first + done));
        done += opaque(offset(STEPS));
    }
}
