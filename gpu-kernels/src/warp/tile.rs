//! Moving a warp's tile between global memory and registers.
//!
//! A tile is `ROWS` consecutive rows. In each row every lane holds a run of `RUN` consecutive
//! items, so one vector access per lane moves a row, fully coalesced and with no transposition.

use bytemuck::Pod;

use crate::intrinsics::bits::{multiply_high, opaque, word};
use crate::intrinsics::memory::Global;
use crate::intrinsics::warp::{FULL_MASK, WARP_SIZE, lane_id, warp_shuffle_idx};
use crate::unrolled;

/// One lane's share of a tile.
pub type Tile<T, const ROWS: usize, const RUN: usize> = [[T; RUN]; ROWS];

/// A bit for each item of a lane's share, in order.
pub type Mask = u32;

/// Items in the tile of a whole warp.
pub const fn len(rows: usize, run: usize) -> u32 {
    (rows * run) as u32 * WARP_SIZE
}

/// Loads the tile at `source`. Items from `available` on are not read, and become `padding`.
///
/// # Safety
/// The first `available` items at `source`, or a tile's worth if that is less, may be read.
#[inline(always)]
pub unsafe fn load<T: Pod, const ROWS: usize, const RUN: usize>(
    source: Global<T>,
    available: u64,
    padding: T,
) -> Tile<T, ROWS, RUN> {
    let mut tile = [[padding; RUN]; ROWS];
    let runs = source.cast::<[T; RUN]>().at(lane_id().into());
    let row_start = |row: usize| runs.at(row as u64 * u64::from(WARP_SIZE));
    if available >= len(ROWS, RUN).into() && source.cast::<[T; RUN]>().is_vector_aligned() {
        for row in 0..ROWS {
            tile[row] = row_start(row).read_vector();
        }
    } else {
        let present = present_in_lane::<ROWS, RUN>(available);
        for row in 0..ROWS {
            for item in 0..RUN {
                if offset::<RUN>(row, item) < present {
                    tile[row][item] = row_start(row).cast::<T>().at(item as u64).read();
                }
            }
        }
    }
    tile
}

/// Whether the tile at `source` has all its items, and is aligned for [`load_whole`].
#[inline(always)]
pub fn is_whole<T, const ROWS: usize, const RUN: usize>(source: Global<T>, available: u64) -> bool {
    available >= len(ROWS, RUN).into() && source.cast::<[T; RUN]>().is_vector_aligned()
}

/// [`load`], with a vector access for each run.
///
/// # Safety
/// The tile may be read, and [`is_whole`].
#[inline(always)]
pub unsafe fn load_whole<T: Pod, const ROWS: usize, const RUN: usize>(
    source: Global<T>,
) -> Tile<T, ROWS, RUN> {
    let runs = source.cast::<[T; RUN]>().at(lane_id().into());
    unrolled::array(|row| runs.at(row as u64 * u64::from(WARP_SIZE)).read_vector())
}

/// Stores the tile at `target`, leaving out the items from `available` on.
///
/// # Safety
/// The whole warp calls this. The first `available` items at `target`, or a tile's worth if that is
/// less, may be written.
#[inline(always)]
pub unsafe fn store<T: Pod, const ROWS: usize, const RUN: usize>(
    target: Global<T>,
    available: u64,
    mut tile: Tile<T, ROWS, RUN>,
) {
    let row_start =
        |start: Global<T>, row: usize| start.at((len(row, RUN) + lane_id() * RUN as u32).into());
    // Narrow stores take twice as long, so a tile that starts within a vector is shifted to fit.
    let skew = target.address() / size_of::<T>() as u64 % RUN as u64;
    let aligned = target.at(skew.wrapping_neg());
    if available >= len(ROWS, RUN).into() && aligned.cast::<[T; RUN]>().is_vector_aligned() {
        for shifted in 0..skew {
            let last = tile[ROWS - 1][RUN - 1];
            if lane_id() == WARP_SIZE - 1 {
                target.at(u64::from(len(ROWS, RUN) - 1) - shifted).write(last);
            }
            shift_in(&mut tile, last);
        }
        for row in 0..ROWS {
            if row > 0 || lane_id() > 0 || skew == 0 {
                row_start(aligned, row).cast().write_vector(tile[row]);
            } else {
                for item in 1..RUN {
                    if item as u64 >= skew {
                        aligned.at(item as u64).write(tile[0][item]);
                    }
                }
            }
        }
    } else {
        let present = present_in_lane::<ROWS, RUN>(available);
        for row in 0..ROWS {
            for item in 0..RUN {
                if offset::<RUN>(row, item) < present {
                    row_start(target, row).at(item as u64).write(tile[row][item]);
                }
            }
        }
    }
}

/// Stores the tile's item number `index` at `target`.
///
/// # Safety
/// `target` may be written.
#[inline(always)]
pub unsafe fn store_one<T: Pod, const ROWS: usize, const RUN: usize>(
    target: Global<T>,
    index: u32,
    tile: &Tile<T, ROWS, RUN>,
) {
    let wanted = index as i32 - (lane_id() * RUN as u32) as i32;
    for row in 0..ROWS {
        for item in 0..RUN {
            // Each comparison is opaque, or LLVM would index the tile and move it out of registers.
            if offset::<RUN>(row, item) == opaque(wanted as u32) as i32 {
                target.write(tile[row][item]);
            }
        }
    }
}

/// Moves every item one place later, dropping the last and putting `first` in front.
///
/// # Safety
/// The whole warp calls this with the same `first`.
#[inline(always)]
pub unsafe fn shift_in<T: Pod, const ROWS: usize, const RUN: usize>(
    tile: &mut Tile<T, ROWS, RUN>,
    first: T,
) {
    let mut row_above = first;
    for row in 0..ROWS {
        let run = tile[row];
        // The last lane feeds the first, from the row above.
        let offered = if lane_id() == WARP_SIZE - 1 { row_above } else { run[RUN - 1] };
        tile[row][0] =
            warp_shuffle_idx(FULL_MASK, offered, (lane_id() + WARP_SIZE - 1) % WARP_SIZE);
        for item in 1..RUN {
            tile[row][item] = run[item - 1];
        }
        row_above = run[RUN - 1];
    }
}

/// Applies `convert` to each item.
#[inline(always)]
pub fn map<T: Copy, U: Pod, const ROWS: usize, const RUN: usize>(
    tile: Tile<T, ROWS, RUN>,
    convert: impl Fn(T) -> U,
) -> Tile<U, ROWS, RUN> {
    let mut converted = [[U::zeroed(); RUN]; ROWS];
    for row in 0..ROWS {
        for item in 0..RUN {
            converted[row][item] = convert(tile[row][item]);
        }
    }
    converted
}

/// The items for which `is_set(row, item)` holds.
#[inline(always)]
pub fn mask<const ROWS: usize, const RUN: usize>(is_set: impl Fn(usize, usize) -> bool) -> Mask {
    const { assert!(ROWS * RUN <= Mask::BITS as usize) };
    let mut mask = 0;
    for row in 0..ROWS {
        for item in 0..RUN {
            mask |= Mask::from(is_set(row, item)) << (row * RUN + item);
        }
    }
    mask
}

/// Whether `mask` has this item.
#[inline(always)]
pub const fn has<const RUN: usize>(mask: Mask, row: usize, item: usize) -> bool {
    mask >> (row * RUN + item) & 1 != 0
}

/// The bits of one row.
#[inline(always)]
pub const fn run_of<const RUN: usize>(mask: Mask, row: usize) -> Mask {
    mask >> (row * RUN) & ((1 << RUN) - 1)
}

/// The items among the tile's first `available`.
#[inline(always)]
pub fn present<const ROWS: usize, const RUN: usize>(available: u64) -> Mask {
    let (present, row_len) = (present_in_lane::<ROWS, RUN>(available).max(0) as u32, len(1, RUN));
    let items = present / row_len * RUN as u32 + (present % row_len).min(RUN as u32);
    ((1u64 << items) - 1) as Mask
}

/// The items whose flag is not 0, given the flags of each row.
#[inline(always)]
pub fn nonzero<const ROWS: usize, const RUN: usize>(flags: impl Fn(usize) -> [u8; RUN]) -> Mask {
    let mut mask = 0;
    for row in 0..ROWS {
        let bytes = word(&flags(row), 0);
        let top_bits = (((bytes & 0x7f7f_7f7f) + 0x7f7f_7f7f) | bytes) & 0x8080_8080;
        // The product brings bits 7, 15, 23 and 31 side by side.
        mask |= (multiply_high(top_bits, 0x0204_0810) & 0xf) << (row * RUN);
    }
    mask
}

/// The items whose flag at `source` is not 0. Flags from `available` on are not read.
///
/// # Safety
/// As for [`load`].
#[inline(always)]
pub unsafe fn load_flags<const ROWS: usize, const RUN: usize>(
    source: Global<u8>,
    available: u64,
) -> Mask {
    let run = |row: usize| source.at((len(row, RUN) + lane_id() * RUN as u32).into());
    if available >= len(ROWS, RUN).into() && source.cast::<[u8; RUN]>().is_vector_aligned() {
        return nonzero::<ROWS, RUN>(|row| run(row).cast().read_vector());
    }
    let present = present::<ROWS, RUN>(available);
    mask::<ROWS, RUN>(|row, item| {
        has::<RUN>(present, row, item) && run(row).at(item as u64).read() != 0
    })
}

/// How far an item lies from its lane's first one.
#[inline(always)]
const fn offset<const RUN: usize>(row: usize, item: usize) -> i32 {
    (len(row, RUN) + item as u32) as i32
}

/// How many of the tile's `available` items lie at or after this lane's first one.
#[inline(always)]
fn present_in_lane<const ROWS: usize, const RUN: usize>(available: u64) -> i32 {
    available.min(len(ROWS, RUN).into()) as i32 - (lane_id() * RUN as u32) as i32
}
