//! One tile of one pass: a stable partition by one digit, reading and writing each item once.
//!
//! A block counts its tile's digits and publishes the counts, sorts its keys into shared memory,
//! looks back for where each digit's run belongs, and writes the runs out. Values then take the
//! same way through the same shared memory.

use bytemuck::{Pod, Zeroable};

use super::digits::Digit;
use super::writer::{Runs, Writer};
use super::{Control, Items, Params, index_value};
use crate::block::cursors::{Cursors, DigitCursors};
use crate::block::runs::{RUN_COST, Run};
use crate::grid::digit_look_back::DigitLookBack;
use crate::intrinsics::bits::byte_permute;
use crate::intrinsics::memory::{Shared, dynamic_shared_mem, field};
use crate::intrinsics::thread::{block_dim_x, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::kernels::key::Key;
use crate::kernels::sort::tuning::{
    RADIX, SHORT_LOOK_BACK_BATCH, SHORT_SWEEP_ROWS, SWEEP_LOOK_BACK_BATCH, SWEEP_MAX_THREADS,
    SWEEP_PREFETCH_BYTES, SWEEP_VALUE_BATCH,
};
use crate::warp::tile::{self, Tile};
use crate::{Block, Sum};

/// What one pass does. It stays in shared memory, and each field is read when it is needed.
#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Pass {
    pub from: Items,
    /// The keys are null if they are not wanted.
    pub to: Items,
    /// The items that count.
    pub len: u64,
    pub padding: u64,
    pub digit: Digit,
    /// How many passes come before it.
    pub number: u16,
    pub level: u16,
    /// Nonzero if it reads numbers and not keys.
    pub encodes: u16,
    /// Nonzero if it writes numbers.
    pub decodes: u16,
}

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
    pass: Shared<Pass>,
    tile: u32,
) {
    const { assert!(ROWS * (SWEEP_MAX_THREADS as usize) < 1 << 16, "a rank takes 16 bits") };
    let runs = dynamic_shared_mem::<Runs>();
    let cursors = DigitCursors::new(block, runs.at(1).cast());
    let sweep = Sweep::<ROWS> { block, params, pass, tile, runs, cursors };

    let keys = sweep.load_keys::<K>();
    sweep.count_digits(&keys);
    block.sync();
    let tally = sweep.scan_digits();
    block.sync();
    let ranks = sweep.rank_keys(&keys);
    sweep.look_back(tally);
    block.sync();
    let writer = sweep.write_keys::<K>();
    if size_of::<V>() != 0 {
        block.sync();
        match Sweep::<ROWS>::IS_SHORT {
            true => sweep.rank_values::<V, ROWS>(&ranks),
            false => sweep.rank_values::<V, SWEEP_VALUE_BATCH>(&ranks),
        }
        block.sync();
        writer.write(field!(pass, Pass, to).read().values.cast::<V>(), |value| value);
    }
}

/// The phases of [`sweep`]. The whole block calls each, in their order and with its barriers.
struct Sweep<'a, const ROWS: usize> {
    block: Block,
    params: &'a Params,
    pass: Shared<Pass>,
    tile: u32,
    runs: Shared<Runs>,
    cursors: DigitCursors,
}

/// What each of the first threads knows of the digit that has its number.
#[derive(Clone, Copy)]
struct Tally {
    count: u32,
    /// The keys with lower digits in the low half, and how many digits they have in the high one.
    lower: u32,
}

#[allow(clippy::missing_safety_doc, reason = "`sweep` states the contract")]
impl<const ROWS: usize> Sweep<'_, ROWS> {
    const IS_SHORT: bool = ROWS == SHORT_SWEEP_ROWS;

    /// Loads the warp's keys, padded with the last key.
    #[inline(always)]
    unsafe fn load_keys<K: Key>(&self) -> Tile<K, ROWS, 1> {
        let (len, recoding) = (self.items(), self.params.recoding);
        let source = field!(self.pass, Pass, from).read().keys.cast::<K>();
        let (encodes, start) = (field!(self.pass, Pass, encodes).read() != 0, self.warp_start());
        let padding = if encodes { K::LAST.decode(recoding) } else { K::LAST };
        let mut keys = tile::load(source.at(start), len.saturating_sub(start), padding);
        if encodes {
            for row in 0..ROWS {
                keys[row][0] = keys[row][0].encode(recoding);
            }
        }
        if !Self::IS_SHORT {
            let ahead = (SWEEP_PREFETCH_BYTES / size_of::<K>()) as u64;
            self.block.prefetch(source, len, self.start() + ahead, Self::len());
        }
        keys
    }

    #[inline(always)]
    unsafe fn count_digits<K: Key>(&self, keys: &Tile<K, ROWS, 1>) {
        self.cursors.clear();
        let digit = self.digit();
        for row in 0..ROWS {
            self.cursors.count(digit.of(keys[row][0]));
        }
    }

    /// Publishes the counts, and sets each warp's cursors to its first ranks.
    #[inline(always)]
    unsafe fn scan_digits(&self) -> Tally {
        let (digit, mut count) = (thread_idx_x(), 0);
        if digit < RADIX as u32 {
            count = self.cursors.total(digit);
            self.digit_look_back().publish_count(count);
        }
        let lower = self.block.scan::<Sum<u32>>(count | count.min(1) << 16).prefix;
        if digit < RADIX as u32 {
            self.cursors.start_at(digit, lower & 0xffff);
        }
        Tally { count, lower }
    }

    /// Sorts the keys into shared memory.
    #[inline(always)]
    unsafe fn rank_keys<K: Key>(&self, keys: &Tile<K, ROWS, 1>) -> Ranks<ROWS> {
        let (digit, ranking) = (self.digit(), self.cursors.ranking());
        let mut ranks = Ranks([0; ROWS]);
        for row in 0..ROWS {
            let rank = ranking.next_rank(digit.of(keys[row][0]));
            self.sorted().at(rank).write(keys[row][0]);
            ranks.push(row, rank);
        }
        ranks
    }

    /// Finds where each digit's run belongs in the output.
    #[inline(always)]
    unsafe fn look_back(&self, Tally { count, lower }: Tally) {
        let digit = thread_idx_x();
        if digit < RADIX as u32 {
            let level = field!(self.pass, Pass, level).read();
            let starts = field!(self.params.control, Control, starts).item(level.into());
            let first = starts.item(digit.into()).read();
            let earlier = match Self::IS_SHORT {
                true => self.digit_look_back().earlier_count::<SHORT_LOOK_BACK_BATCH>(count),
                false => self.digit_look_back().earlier_count::<SWEEP_LOOK_BACK_BATCH>(count),
            };
            let start = lower & 0xffff;
            self.runs.item(digit).write(Run {
                shift: (first + earlier).wrapping_sub(start.into()),
                start: start as u16,
                // Padding has the last key and came last, so it has stayed last.
                end: self.present().min(start + count) as u16,
                overhead: RUN_COST * ((lower >> 16) + count.min(1)),
            });
        }
    }

    /// Returns the writer, for the values to take the same way.
    #[inline(always)]
    unsafe fn write_keys<K: Key>(&self) -> Writer<ROWS> {
        let (sorted, present) = (self.sorted(), self.present());
        let writer = Writer::new::<K>(self.block, self.runs, sorted, present, self.digit());
        let target = field!(self.pass, Pass, to).read().keys.cast::<K>();
        if !target.is_null() {
            if field!(self.pass, Pass, decodes).read() != 0 {
                writer.write(target, |key| key.decode(self.params.recoding));
            } else {
                writer.write(target, |key| key);
            }
        }
        writer
    }

    /// Puts the warp's values, or else their indices, where their keys were.
    #[inline(always)]
    unsafe fn rank_values<V: Pod, const BATCH: usize>(&self, ranks: &Ranks<ROWS>) {
        assert!(ROWS.is_multiple_of(BATCH));
        let values = field!(self.pass, Pass, from).read().values.cast::<V>();
        for first in (0..ROWS / BATCH).map(|batch| batch * BATCH) {
            let start = self.warp_start() + u64::from(tile::len(first, 1));
            let batch: Tile<V, BATCH, 1> = if values.is_null() {
                core::array::from_fn(|row| {
                    [index_value(start + u64::from(tile::len(row, 1) + lane_id()))]
                })
            } else {
                tile::load(values.at(start), self.items().saturating_sub(start), V::zeroed())
            };
            for row in 0..BATCH {
                self.sorted().at(ranks.get(first + row)).write(batch[row][0]);
            }
        }
    }

    /// Each phase reads it anew, or ptxas would keep each key's digit, and spill.
    #[inline(always)]
    unsafe fn digit(&self) -> Digit {
        field!(self.pass, Pass, digit).read()
    }

    /// Those of the whole pass.
    #[inline(always)]
    unsafe fn items(&self) -> u64 {
        field!(self.pass, Pass, len).read()
    }

    #[inline(always)]
    unsafe fn digit_look_back(&self) -> DigitLookBack {
        let pass = field!(self.pass, Pass, number).read();
        DigitLookBack::new(self.params.states, pass.into(), self.tile, thread_idx_x())
    }

    #[inline(always)]
    fn sorted<T>(&self) -> Shared<T> {
        self.cursors.end().cast()
    }

    #[inline(always)]
    fn len() -> u32 {
        block_dim_x() * ROWS as u32
    }

    #[inline(always)]
    fn start(&self) -> u64 {
        u64::from(self.tile) * u64::from(Self::len())
    }

    #[inline(always)]
    fn warp_start(&self) -> u64 {
        self.start() + u64::from(warp_id() * tile::len(ROWS, 1))
    }

    /// The items of the tile that are not padding.
    #[inline(always)]
    unsafe fn present(&self) -> u32 {
        (self.items() - self.start()).min(Self::len().into()) as u32
    }
}

/// Where a thread's keys went in the sorted tile. Two share a register, which leaves room to load
/// twice as many values at once.
struct Ranks<const ROWS: usize>([u32; ROWS]);

impl<const ROWS: usize> Ranks<ROWS> {
    /// Rows come in order.
    #[inline(always)]
    fn push(&mut self, row: usize, rank: u32) {
        let pair = &mut self.0[row / 2];
        *pair = if row.is_multiple_of(2) { rank } else { byte_permute(*pair, rank, 0x5410) };
    }

    #[inline(always)]
    fn get(&self, row: usize) -> u32 {
        byte_permute(self.0[row / 2], 0, if row.is_multiple_of(2) { 0x4410 } else { 0x4432 })
    }
}
