//! Measuring how keys share prefixes, which counts of single digits cannot show.
//!
//! For each level, one block drops a sample into a hash table by its digits from that level up.
//! Two samples meet in a bucket with a chance of the bucket's length over the input's.

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable, cast};

use super::Params;
use crate::intrinsics::memory::{Shared, dynamic_shared_bytes, dynamic_shared_mem};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::kernels::key::Key;
use crate::kernels::sample;
use crate::kernels::sort::tuning::{
    CENSUS_ROWS as ROWS, CENSUS_SLOTS_PER_SAMPLE, HISTOGRAM_THREADS as THREADS,
};
use crate::{Block, Monoid};

/// A bucket counts as long only if at least so many samples meet in it. Fewer often do by chance.
const MIN_LONG_SAMPLES: u32 = 4;
/// The low bits of a tag, which stand for the whole key of its first sample.
const KEY_TAG_BITS: u32 = 8;
/// A slot of the table is a tag and a count.
const SLOT_BYTES: usize = 8;
/// Marks the count of a bucket whose samples differ.
const MIXED: u32 = 1 << 31;
/// Stands for no slot.
const NONE: u32 = u32::MAX;

/// The buckets of a sample. One is *mixed* if its keys differ, and *long* if it seems not to fit a
/// window. Pairs are ordered pairs of samples in one bucket.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Census {
    pub mixed_pairs: u32,
    pub short_mixed_pairs: u32,
    pub short_equal_pairs: u32,
    pub long_mixed_samples: u32,
    pub long_equal_samples: u32,
    pub buckets: u32,
    /// Buckets with one sample.
    pub singles: u32,
    /// Buckets with two.
    pub doubles: u32,
}

impl Census {
    /// The census of one bucket with `count` samples, which may be none.
    #[inline(always)]
    pub const fn of_bucket(count: u32, is_mixed: bool, long_count: u32) -> Self {
        let (pairs, is_long) = (count * count.wrapping_sub(1), count >= long_count);
        const fn only(condition: bool, number: u32) -> u32 {
            if condition { number } else { 0 }
        }
        Self {
            mixed_pairs: only(is_mixed, pairs),
            short_mixed_pairs: only(is_mixed & !is_long, pairs),
            short_equal_pairs: only(!is_mixed & !is_long, pairs),
            long_mixed_samples: only(is_mixed & is_long, count),
            long_equal_samples: only(!is_mixed & is_long, count),
            buckets: (count > 0) as u32,
            singles: (count == 1) as u32,
            doubles: (count == 2) as u32,
        }
    }

    /// How many samples make a bucket long: a quarter more than a full window would get.
    #[inline(always)]
    pub fn long_count(params: &Params) -> u32 {
        let expected = params.window_capacity as f32 * params.samples as f32 / params.len as f32;
        ((1.25 * expected) as u32 + 2).max(MIN_LONG_SAMPLES)
    }
}

impl Monoid for Census {
    type Item = Self;
    const IDENTITY: Self = Self::of_bucket(0, false, MIN_LONG_SAMPLES);
    const COMMUTATIVE: bool = true;

    #[inline(always)]
    fn combine(a: Self, b: Self) -> Self {
        let (a, b): ([u32; 8], [u32; 8]) = (cast(a), cast(b));
        cast(core::array::from_fn::<u32, 8, _>(|field| a[field] + b[field]))
    }
}

/// The samples for `wanted`, and the bytes of their table, if those may be `most_bytes`. The table
/// is a power of two, and at most half full.
pub fn size(wanted: usize, most_bytes: usize) -> (u32, usize) {
    let most_slots = 1 << (most_bytes / SLOT_BYTES).ilog2();
    let samples = wanted.min(ROWS * THREADS as usize).min(most_slots / 2);
    let slots = (CENSUS_SLOTS_PER_SAMPLE * samples).next_power_of_two().min(most_slots);
    (samples as u32, slots * SLOT_BYTES)
}

/// The census of the buckets that the bits from `shift` up make.
///
/// # Safety
/// The whole block calls this, and may read the input. Its shared memory is clear, and is a power
/// of two that holds the table of the [`size`].
#[inline(always)]
pub(super) unsafe fn take<K: Key>(block: Block, params: &Params, shift: u32) -> Census {
    let slots = dynamic_shared_bytes() / SLOT_BYTES as u32;
    let tags = dynamic_shared_mem::<u32>();
    let table = Table { tags, counts: tags.at(slots), mask: slots - 1 };
    let number = |row: usize| row as u32 * THREADS + thread_idx_x();
    let is_drawn = |row: usize| number(row) < params.samples;

    let mut keys = [K::FIRST; ROWS];
    for row in 0..ROWS {
        if is_drawn(row) {
            keys[row] = sample::draw(params.input.keys.cast(), params.len, number(row));
        }
    }
    let mut opened = [NONE; ROWS];
    for row in 0..ROWS {
        if is_drawn(row) {
            let key = keys[row].encode(params.recoding).widen() & params.bits;
            opened[row] = table.insert(key >> shift, key);
        }
    }
    block.sync();

    let (mut own, long_count) = (Census::IDENTITY, Census::long_count(params));
    for row in 0..ROWS {
        if is_drawn(row) {
            let count = if opened[row] == NONE { 0 } else { table.counts.at(opened[row]).read() };
            own =
                Census::combine(own, Census::of_bucket(count & !MIXED, count >= MIXED, long_count));
        }
    }
    block.reduce::<Census>(own)
}

#[derive(Clone, Copy)]
struct Table {
    tags: Shared<u32>,
    counts: Shared<u32>,
    mask: u32,
}

impl Table {
    /// Counts a key. Returns the slot of its bucket if it is the first there, and else [`NONE`].
    ///
    /// # Safety
    /// The table has a free slot, and all other accesses to it are atomic.
    #[inline(always)]
    unsafe fn insert(self, prefix: u64, key: u64) -> u32 {
        let hash = sample::scramble(prefix.wrapping_add(sample::GOLDEN));
        let key_tag = (sample::scramble(key) >> (u64::BITS - KEY_TAG_BITS)) as u32;
        // The top bit tells a tag from a free slot.
        let tag = 1 << 31 | ((hash >> 16) as u32) << KEY_TAG_BITS | key_tag;
        let (mut slot, step) = ((hash >> 48) as u32, (hash >> 36) as u32 | 1);
        let held = loop {
            no_unroll();
            slot = (slot + step) & self.mask;
            // Loads of one word are served together, and swaps one by one.
            let mut held = self.tags.at(slot).atomic().load(Relaxed);
            if held == 0 {
                held = self.tags.at(slot).atomic().compare_and_swap(0, tag, Relaxed);
            }
            if held == 0 || (held ^ tag) >> KEY_TAG_BITS == 0 {
                break held;
            }
        };
        let count = self.counts.at(slot);
        count.increment();
        if held != 0 && held != tag && count.atomic().load(Relaxed) < MIXED {
            count.atomic().fetch_or(MIXED, Relaxed);
        }
        if held == 0 { slot } else { NONE }
    }
}
