//! Stable sort of lines that fit a block, or just the first k items of each.
//!
//! It is a radix sort whose digits are as wide as a word leaves beside a slot's number, and whose
//! passes are a sorting `network` over those words. A comparison is then two instructions. Bits that
//! all keys of a tile share take no pass. Most keys need only that of the top digit, and a little work
//! on its `ties`.

pub mod entry;
mod network;
mod ties;
mod tile;
pub mod tuning;

use bytemuck::{Pod, Zeroable};
use network::{Run, WARP_BITS, padded, unpadded};
use ties::first_slot;
use tile::{Table, Tile};

use self::tuning::{BLOCKS, MAX_THREADS, RUN, RUN_BITS};
use super::indices::Indices;
use super::key::{AnyBits, Key, Recoding};
use super::lines::{Lines, class_of};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, Shared, dynamic_shared_mem};
use crate::intrinsics::thread::{block_dim_x, no_unroll, sync_threads_or};
use crate::intrinsics::warp::warp_id;
use crate::{Block, unrolled};

/// The arguments of [`sort`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// Those that are not long are sorted.
    pub lines: Lines,
    /// The unsorted keys.
    pub keys: Global<()>,
    /// Where they go, or null.
    pub sorted_keys: Global<()>,
    /// A value for each, or null if that is its index in its line.
    pub values: Global<()>,
    /// Where those go, or null. They are as wide as indices.
    pub sorted_values: Indices,
    /// Turns numbers into keys, and back.
    pub recoding: Recoding,
    /// The results of each line. If it is 0, each line has all its items, in their own place.
    pub k: u64,
}

/// The shared memory of a block: a word, an origin, and a key or a value for each slot.
pub const fn shared_bytes(threads: u32, item_bytes: usize) -> usize {
    padded(threads * RUN as u32) as usize * (size_of::<u32>() + size_of::<u16>() + item_bytes)
}

/// Sorts one tile of lines.
///
/// # Safety
/// The grid has a block for each tile, or more if the lines are segments. Blocks have a power of two
/// from `MIN_THREADS` to `MAX_THREADS`, with [`shared_bytes`]. An output is its own input or apart
/// from all else, and there are no values if there is a `k`.
#[inline(always)]
pub unsafe fn sort<K: Key>(params: Params) {
    let block = Block::of_at_most::<MAX_THREADS, BLOCKS>();
    let Some(tile) = Tile::of_block(block.warp(), &params.lines) else { return };
    let slots = Slots::<K>::new(block, tile.bits);
    let (lines, k) = (&params.lines, params.k);

    let table = Table::write(slots.words.cast(), tile, lines, 0);
    block.sync();
    let keys = params.keys.cast::<K>();
    let (first, mut varying) = (table.first(keys).encode(params.recoding), K::FIRST);
    table.load(keys, K::LAST.decode(params.recoding), |place, number, is_present| {
        let key = number.encode(params.recoding);
        varying = varying | if is_present { key ^ first } else { K::FIRST };
        slots.keys.at(place).write(key);
    });
    let varying = block.reduce::<AnyBits<K::Word>>(varying.word()).widen();

    let wanted = if k == 0 { lines.len } else { lines.len.min(k + 1) };
    slots.sort(varying, lines, wanted.min(1 << tile.bits) as u32);

    let table = Table::write(slots.words.cast(), tile, lines, k);
    block.sync();
    slots.write_keys(&params, table, if k == 0 { tile.bits } else { tile.bits.min(class_of(k)) });
    if !params.values.is_null() {
        block.sync();
        match params.sorted_values.bytes {
            4 => slots.move_values::<u32>(&params, table),
            _ => slots.move_values::<u64>(&params, table),
        }
    }
}

/// A tile in shared memory. Each array is [`padded`].
#[derive(Clone, Copy)]
struct Slots<K> {
    block: Block,
    /// The bits that count the slots of a line.
    bits: u32,
    /// The network's, and before and after it the table's.
    words: Shared<u32>,
    /// For each slot, the padded one whose item belongs there.
    origins: Shared<u16>,
    keys: Shared<K>,
}

#[allow(clippy::missing_safety_doc, reason = "`sort` states the contract")]
impl<K: Key> Slots<K> {
    #[inline(always)]
    fn new(block: Block, bits: u32) -> Self {
        let (words, len) = (dynamic_shared_mem::<u32>(), padded(block_dim_x() << RUN_BITS));
        let origins = words.at(len).cast::<u16>();
        Self { block, bits, words, origins, keys: origins.at(len).cast() }
    }

    /// Finds the origins of the first `wanted` items of each line, by the bits that are `varying`.
    #[inline(always)]
    unsafe fn sort(self, varying: u64, lines: &Lines, wanted: u32) {
        let is_padding = u64::from((warp_id() << WARP_BITS) & !(!0 << self.bits)) >= lines.len;
        let slot_bits = self.bits.max(RUN_BITS);
        let (digit_bits, slot_mask) = (u32::BITS - slot_bits, !(!0 << slot_bits));
        let lowest = varying.trailing_zeros() % u64::BITS;
        let top_shift =
            (u64::BITS - varying.leading_zeros()).saturating_sub(digit_bits).max(lowest);
        // One digit holds a narrow key. The padding of a segment ties. A few items seldom do, however
        // crowded the others are.
        let mut is_trial = K::BITS >= u32::BITS
            && top_shift > lowest
            && (lines.are_even() || self.bits > RUN_BITS)
            && (wanted <= RUN as u32 || !self.are_crowded(top_shift));
        let (mut shift, mut is_first) = (if is_trial { top_shift } else { lowest }, true);
        let digit = |key: K, shift: u32| (key.word() >> shift).widen() as u32;
        let own_digits = |shift: u32| {
            let keys = self.keys.at(padded(first_slot()));
            unrolled::array(|item| digit(keys.at(item as u32).read(), shift))
        };
        let mut run: Run = own_digits(shift);
        loop {
            no_unroll();
            let (scale, position) = (opaque(slot_mask + 1), first_slot() & slot_mask);
            for item in 0..RUN {
                run[item] = run[item].wrapping_mul(scale) + position + item as u32;
            }
            network::sort(self.block, &mut run, (self.bits, is_padding), self.words);
            let is_tied = is_trial
                && (self.bits > WARP_BITS
                    || self.block.warp().ballot(self.has_tie(&run, slot_mask, wanted)) != 0);

            let line = first_slot() & !slot_mask;
            run = unrolled::map(run, |word| padded(line | word & slot_mask));
            if !is_first {
                run = unrolled::map(run, |place| self.origin(place));
            }
            let has_ties = sync_threads_or(is_tied);
            let origins = self.origins.at(padded(first_slot()));
            for item in 0..RUN {
                origins.at(item as u32).write(run[item] as u16);
            }
            // A line within a run is as quickly sorted again.
            if is_trial && has_ties && (self.bits <= RUN_BITS || !self.settle(top_shift, is_tied)) {
                (shift, is_trial) = (lowest, false);
                run = own_digits(shift);
                continue;
            } else if shift >= top_shift {
                return;
            }
            (shift, is_first) = (top_shift.min(shift + digit_bits), false);
            run = unrolled::map(run, |origin| digit(self.keys.at(origin).read(), shift));
        }
    }

    #[inline(always)]
    unsafe fn origin(self, place: u32) -> u32 {
        self.origins.at(place).read().into()
    }

    /// Also writes the indices, if they stand for the values.
    #[inline(always)]
    unsafe fn write_keys(self, params: &Params, table: Table, column_bits: u32) {
        let fetch = |place: u32| {
            let origin = self.origin(place);
            (self.keys.at(origin).read(), unpadded(origin) & !(!0 << self.bits))
        };
        let has_indices = params.values.is_null() && !params.sorted_values.start.is_null();
        table.store(column_bits, fetch, |at, (key, index)| {
            if !params.sorted_keys.is_null() {
                params.sorted_keys.cast().at(at).write(key.decode(params.recoding));
            }
            if has_indices {
                params.sorted_values.write(at, index.into());
            }
        });
    }

    /// Values pass through the room of the keys, so that global memory is read and written in order.
    #[inline(always)]
    unsafe fn move_values<V: Pod>(self, params: &Params, table: Table) {
        let values = self.keys.cast::<V>();
        table.load(params.values.cast(), V::zeroed(), |place, value, _| {
            values.at(place).write(value)
        });
        self.block.sync();
        let fetch = |place: u32| values.at(self.origin(place)).read();
        table.store(self.bits, fetch, |at, value| {
            params.sorted_values.start.cast().at(at).write(value)
        });
    }
}
