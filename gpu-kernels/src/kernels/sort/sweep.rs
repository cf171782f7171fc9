//! One tile of one pass: a stable partition by one byte, reading and writing each item once.
//!
//! A block counts its tile's digits and publishes the counts, sorts its keys into shared memory,
//! looks back for where each digit's run belongs, and writes the runs out. Values then take the
//! same way through the same shared memory.

use bytemuck::{Pod, Zeroable};

use super::{Control, Items, Params, index_value};
use crate::block::cursors::{Cursors, DigitCursors};
use crate::block::runs::{RUN_COST, Run, write_runs};
use crate::grid::digit_look_back::DigitLookBack;
use crate::intrinsics::bits::byte_permute;
use crate::intrinsics::memory::{Global, Shared, dynamic_shared_mem, field};
use crate::intrinsics::thread::{block_dim_x, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::key::Key;
use crate::tuning::{
    DIGITS, SHORT_LOOK_BACK_BATCH, SHORT_SWEEP_ROWS, SWEEP_LOOK_BACK_BATCH, SWEEP_MAX_THREADS,
    SWEEP_PREFETCH_BYTES, SWEEP_VALUE_BATCH,
};
use crate::warp::tile::{self, Tile};
use crate::{Block, Sum};

/// What one pass does. It stays in shared memory, and each field is read when it is needed.
#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Leg {
    pub from: Items,
    /// The keys are null if they are not wanted.
    pub to: Items,
    pub pass: u32,
    /// The byte of the key to partition by.
    pub place: u32,
    /// Nonzero if it reads numbers and not keys.
    pub encodes: u32,
    /// Nonzero if it writes numbers.
    pub decodes: u32,
}

type Runs = [Run; DIGITS];

/// The shared memory of a block whose threads hold `rows` items: the runs, each warp's cursors, and
/// the sorted tile. `item_bytes` is the size of a key or a value, whichever is wider.
pub const fn shared_bytes(threads: u32, rows: usize, item_bytes: usize) -> usize {
    let cursors = (threads / WARP_SIZE) as usize * size_of::<Cursors>();
    size_of::<Runs>() + cursors + threads as usize * rows * item_bytes
}

/// Partitions one tile.
///
/// # Safety
/// The whole block calls this, behind a barrier. All earlier passes are written, and all earlier
/// tiles of this one belong to running blocks.
#[inline(always)]
pub(super) unsafe fn sweep<K: Key, V: Pod, const ROWS: usize>(
    block: Block,
    params: &Params,
    leg: Shared<Leg>,
    tile: u32,
) {
    const { assert!(ROWS * (SWEEP_MAX_THREADS as usize) < 1 << 16, "a place takes 16 bits") };
    let is_short = ROWS == SHORT_SWEEP_ROWS;
    let runs = dynamic_shared_mem::<Runs>();
    let cursors = DigitCursors::new(block, runs.at(1).cast());
    let sorted = cursors.end();
    // Each use reads the place anew, or ptxas would keep each key's digit, and spill.
    let read_place = || field!(leg, Leg, place).read();

    let warp_tile = tile::len(ROWS, 1);
    let block_tile = block_dim_x() * ROWS as u32;
    let block_start = u64::from(tile) * u64::from(block_tile);
    let start = block_start + u64::from(warp_id() * warp_tile);
    let keys_in = field!(leg, Leg, from).read().keys.cast::<K>();
    let keys = load_keys::<K, ROWS>(params, keys_in, start, field!(leg, Leg, encodes).read() != 0);
    if !is_short {
        let ahead = (SWEEP_PREFETCH_BYTES / size_of::<K>()) as u64;
        block.prefetch(keys_in, params.len, block_start + ahead, block_tile);
    }
    cursors.clear();
    let place = read_place();
    for row in 0..ROWS {
        cursors.count(keys[row][0].digit(place));
    }
    block.sync();

    // Each of the first threads looks after one digit.
    let digit = thread_idx_x();
    let has_digit = digit < DIGITS as u32;
    let look_back =
        || DigitLookBack::new(params.states, field!(leg, Leg, pass).read(), tile, digit);
    let mut count = 0;
    if has_digit {
        count = cursors.total(digit);
        look_back().publish_count(count);
    }
    // The upper half counts the runs that are not empty.
    let earlier_runs = block.scan::<Sum<u32>>(count | count.min(1) << 16).prefix;
    if has_digit {
        cursors.start_at(digit, earlier_runs & 0xffff);
    }
    block.sync();

    let (place, ranking) = (read_place(), cursors.ranking());
    let mut places = Places([0; ROWS]);
    for row in 0..ROWS {
        let at = ranking.take_place(keys[row][0].digit(place));
        sorted.cast::<K>().at(at).write(keys[row][0]);
        places.push(row, at);
    }
    // Padding has the last key and came last, so it has stayed last.
    let present = (params.len - block_start).min(block_tile.into()) as u32;
    if has_digit {
        let run_start = earlier_runs & 0xffff;
        let starts = field!(params.control, Control, starts).item(read_place().into());
        let first = starts.item(digit.into()).read();
        let earlier = match is_short {
            true => look_back().earlier_count::<SHORT_LOOK_BACK_BATCH>(count),
            false => look_back().earlier_count::<SWEEP_LOOK_BACK_BATCH>(count),
        };
        let shift = (first + earlier).wrapping_sub(run_start.into());
        let (start, end) = (run_start as u16, present.min(run_start + count) as u16);
        let overhead = RUN_COST * ((earlier_runs >> 16) + count.min(1));
        runs.item(digit).write(Run { shift, start, end, overhead });
    }
    block.sync();

    let writer = Writer::<ROWS>::new::<K>(block, runs, sorted.cast(), present, read_place());
    let keys_out = field!(leg, Leg, to).read().keys.cast::<K>();
    if !keys_out.is_null() {
        if field!(leg, Leg, decodes).read() != 0 {
            writer.write(keys_out, |key| key.decode(params.recoding));
        } else {
            writer.write(keys_out, |key| key);
        }
    }
    if size_of::<V>() != 0 {
        block.sync();
        let values_in = field!(leg, Leg, from).read().values.cast::<V>();
        if is_short {
            place_values::<V, ROWS, ROWS>(params, values_in, start, sorted.cast(), &places);
        } else {
            place_values::<V, ROWS, SWEEP_VALUE_BATCH>(
                params,
                values_in,
                start,
                sorted.cast(),
                &places,
            );
        }
        block.sync();
        writer.write(field!(leg, Leg, to).read().values.cast::<V>(), |value| value);
    }
}

/// Where a thread's keys went in the sorted tile. Two share a register, which leaves room to load
/// twice as many values at once.
struct Places<const ROWS: usize>([u32; ROWS]);

impl<const ROWS: usize> Places<ROWS> {
    /// Rows come in order.
    #[inline(always)]
    fn push(&mut self, row: usize, place: u32) {
        let pair = &mut self.0[row / 2];
        *pair = if row.is_multiple_of(2) { place } else { byte_permute(*pair, place, 0x5410) };
    }

    #[inline(always)]
    fn get(&self, row: usize) -> u32 {
        byte_permute(self.0[row / 2], 0, if row.is_multiple_of(2) { 0x4410 } else { 0x4432 })
    }
}

/// Writes the sorted tile to its scattered places.
///
/// A long tile goes run by run, which keeps to the cache lines of the output. The runs of a short
/// tile are a few items each, so there every thread writes items of its own.
struct Writer<const ROWS: usize> {
    runs: Shared<Runs>,
    sorted: Shared<()>,
    present: u32,
    /// Each warp's part of the work, in a long tile.
    share: u32,
    /// Where this thread's items go, of a short one.
    targets: [u32; SHORT_SWEEP_ROWS],
}

impl<const ROWS: usize> Writer<ROWS> {
    /// # Safety
    /// The runs and `present` sorted keys may be read.
    #[inline(always)]
    unsafe fn new<K: Key>(
        block: Block,
        runs: Shared<Runs>,
        keys: Shared<K>,
        present: u32,
        place: u32,
    ) -> Self {
        let mut targets = [0; SHORT_SWEEP_ROWS];
        if ROWS == SHORT_SWEEP_ROWS {
            for row in 0..SHORT_SWEEP_ROWS {
                let index = row as u32 * block_dim_x() + thread_idx_x();
                let shift = field!(runs.item(keys.at(index).read().digit(place)), Run, shift);
                targets[row] = index.wrapping_add(shift.cast().read());
            }
        }
        let overhead = field!(runs.item(DIGITS as u32 - 1), Run, overhead).read();
        let share = (present + overhead).div_ceil(block.warps().max(1));
        Self { runs, sorted: keys.cast(), present, share, targets }
    }

    /// # Safety
    /// The whole block calls this. The sorted items may be read, and their places written.
    #[inline(always)]
    unsafe fn write<T: Pod>(&self, output: Global<T>, convert: impl Fn(T) -> T) {
        if ROWS != SHORT_SWEEP_ROWS {
            return write_runs(self.runs, self.sorted.cast(), self.share, output, convert);
        }
        for row in 0..SHORT_SWEEP_ROWS {
            let index = row as u32 * block_dim_x() + thread_idx_x();
            let item = convert(self.sorted.cast::<T>().at(index).read());
            if index < self.present {
                output.at(self.targets[row].into()).write(item);
            }
        }
    }
}

/// Loads a warp's keys from `start` on, padded with the last key.
///
/// # Safety
/// The keys may be read.
#[inline(always)]
unsafe fn load_keys<K: Key, const ROWS: usize>(
    params: &Params,
    keys: Global<K>,
    start: u64,
    encodes: bool,
) -> Tile<K, ROWS, 1> {
    let padding = if encodes { K::LAST.decode(params.recoding) } else { K::LAST };
    let mut keys = tile::load(keys.at(start), params.len.saturating_sub(start), padding);
    if encodes {
        for row in 0..ROWS {
            keys[row][0] = keys[row][0].encode(params.recoding);
        }
    }
    keys
}

/// Puts a warp's values from `start` on, or else their indices, where their keys went.
///
/// # Safety
/// The values, if there are any, may be read, and the places written.
#[inline(always)]
unsafe fn place_values<V: Pod, const ROWS: usize, const BATCH: usize>(
    params: &Params,
    values: Global<V>,
    start: u64,
    sorted: Shared<V>,
    places: &Places<ROWS>,
) {
    assert!(ROWS.is_multiple_of(BATCH));
    for first in (0..ROWS / BATCH).map(|batch| batch * BATCH) {
        let start = start + u64::from(tile::len(first, 1));
        let batch: Tile<V, BATCH, 1> = if values.is_null() {
            core::array::from_fn(|row| {
                [index_value(start + u64::from(tile::len(row, 1) + lane_id()))]
            })
        } else {
            tile::load(values.at(start), params.len.saturating_sub(start), V::zeroed())
        };
        for row in 0..BATCH {
            sorted.at(places.get(first + row)).write(batch[row][0]);
        }
    }
}
