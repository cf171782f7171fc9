//! Which lines a block has, and moving their items between global memory and slots.

use bytemuck::Pod;

use super::network::padded;
use super::tuning::{BATCH, RUN, RUN_BITS};
use crate::intrinsics::memory::{Global, Shared};
use crate::intrinsics::thread::{block_dim_x, block_idx_x, no_unroll, thread_idx_x};
use crate::intrinsics::warp::lane_id;
use crate::kernels::lines::{CLASSES, Line, Lines, class_of};
use crate::{Sum, Warp, unrolled};

/// A line in a [`Table`] is where it starts, above this many bits for its length.
const LEN_BITS: u32 = 16;
/// Slots that a thread writes out at once.
const STORE_BATCH: u32 = 4;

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
}

impl Table {
    /// # Safety
    /// The whole block calls this, and passes a barrier before it uses the table. `rows` has half a
    /// word for each slot.
    #[inline(always)]
    pub unsafe fn write(
        rows: Shared<u64>,
        tile: Tile,
        lines: &Lines,
        extent: impl Fn(Line) -> (u64, u64),
    ) -> Self {
        let mut row = thread_idx_x();
        while row < tile.rows() {
            no_unroll();
            let place = tile.first + u64::from(row);
            let (start, len) = if place < tile.end { extent(lines.listed(place)) } else { (0, 0) };
            rows.at(row).write(start << LEN_BITS | len);
            row += block_dim_x();
        }
        Self { rows, tile, inner: lines.inner }
    }

    /// The index of a line's item in global memory, if it has one in this column.
    #[inline(always)]
    unsafe fn index(self, row: u32, column: u32) -> Option<u64> {
        let entry = self.rows.at(row).read();
        (column < u32::from(entry as u16))
            .then(|| (entry >> LEN_BITS) + u64::from(column) * self.inner)
    }

    /// The first item of the first line.
    ///
    /// # Safety
    /// The table has the lines' own extents, whose items may be read.
    #[inline(always)]
    pub unsafe fn first<T: Pod>(self, items: Global<T>) -> T {
        items.at(self.rows.read() >> LEN_BITS).read()
    }

    /// Calls `put` with each of this thread's slots, [`padded`], and the item there if it has one.
    ///
    /// # Safety
    /// As for [`Self::first`].
    #[inline(always)]
    pub unsafe fn load<T: Pod>(self, items: Global<T>, mut put: impl FnMut(u32, Option<T>)) {
        let (bits, mut first) = (self.tile.bits, thread_idx_x());
        while first < block_dim_x() * RUN as u32 {
            no_unroll();
            let slot = |step: usize| first + step as u32 * block_dim_x();
            let (mut batch, mut present) = ([T::zeroed(); BATCH], [false; BATCH]);
            for step in 0..BATCH {
                if let Some(index) = self.index(slot(step) >> bits, slot(step) & !(!0 << bits)) {
                    (batch[step], present[step]) = (items.at(index).read(), true);
                }
            }
            for step in 0..BATCH {
                let place = padded(first) + step as u32 * padded(block_dim_x());
                put(place, present[step].then_some(batch[step]));
            }
            first = slot(BATCH);
        }
    }

    /// Calls `store` with the index of each item that this thread writes, and with what `fetch`
    /// gives for its slot. No line has more than `1 << column_bits`.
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
        let (end, mut first) = (self.tile.rows() << column_bits, thread_idx_x());
        while first < end {
            no_unroll();
            let batch: [_; STORE_BATCH as usize] = unrolled::array(|step| {
                let cell = first + step as u32 * block_dim_x();
                let (row, column) = (cell.min(end - 1) >> column_bits, cell & !(!0 << column_bits));
                (
                    self.index(row, column).filter(|_| cell < end),
                    fetch(row << self.tile.bits | column),
                )
            });
            for step in 0..STORE_BATCH as usize {
                if let (Some(index), item) = batch[step] {
                    store(index, item);
                }
            }
            first += STORE_BATCH * block_dim_x();
        }
    }
}
