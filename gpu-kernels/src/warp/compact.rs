//! Closing up the chosen items of a warp's tile.

use bytemuck::Pod;

use super::tile::{self, Mask, Tile};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::Shared;
use crate::intrinsics::warp::lane_id;
use crate::{Scanned, Sum, Warp};

/// A row has at most 128 items, so one scan counts this many rows, a byte each.
const ROWS_IN_WORD: usize = 4;

impl Warp {
    /// Writes the `chosen` items to `target` in order, and returns how many there are. With
    /// `keeps_rest`, the others follow them in order.
    ///
    /// # Safety
    /// The whole warp calls this, and may write a tile's worth at `target`.
    #[inline(always)]
    pub(crate) unsafe fn compact<T: Pod, const ROWS: usize, const RUN: usize>(
        self,
        tile: &Tile<T, ROWS, RUN>,
        chosen: Mask,
        keeps_rest: bool,
        target: Shared<T>,
    ) -> u32 {
        // Or LLVM would keep what an earlier use has worked out from each bit.
        let chosen = opaque(chosen);
        let shift = |row: usize| 8 * (row % ROWS_IN_WORD);
        let mut counts = [0; ROWS];
        for row in 0..ROWS {
            counts[row / ROWS_IN_WORD] |=
                tile::run_of::<RUN>(chosen, row).count_ones() << shift(row);
        }
        let mut scans = [Scanned { prefix: 0, total: 0 }; ROWS];
        for word in 0..ROWS.div_ceil(ROWS_IN_WORD) {
            scans[word] = self.scan::<Sum<u32>>(counts[word]);
        }
        let in_row = |row: usize| scans[row / ROWS_IN_WORD].total >> shift(row) & 0xff;
        let total = (0..ROWS).map(in_row).sum();

        let (mut earlier_rows, run_start) = (0, lane_id() * RUN as u32);
        for row in 0..ROWS {
            let mut rank = earlier_rows + (scans[row / ROWS_IN_WORD].prefix >> shift(row) & 0xff);
            for item in 0..RUN {
                let index = tile::len(row, RUN) + run_start + item as u32;
                let is_chosen = tile::has::<RUN>(chosen, row, item);
                if is_chosen || keeps_rest {
                    let place = if is_chosen { rank } else { total + index - rank };
                    target.at(place).write(tile[row][item]);
                }
                rank += u32::from(is_chosen);
            }
            earlier_rows += in_row(row);
        }
        total
    }
}
