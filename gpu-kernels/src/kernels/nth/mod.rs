//! The keys at some ranks of a sort, by radix selection with the whole grid.
//!
//! Each launch counts one digit of the keys that still share a prefix with some rank's key, and its
//! last block extends those prefixes. A block keeps such keys if they are few, and from then on reads
//! only them. Bits that all keys share are skipped, and a launch that has none left does nothing.

pub mod entry;
mod extend;
mod tally;
pub mod tuning;

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};

use self::tally::Tally;
use self::tuning::{COUNTER_BITS, MAX_RANKS, THREADS, shape};
use super::convert::Format;
use super::key::{Key, Recoding};
use super::positions::Threshold;
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, Shared, field};
use crate::intrinsics::thread::{block_idx_x, no_unroll, thread_idx_x};
use crate::{Block, static_shared};

const COUNTERS: usize = 1 << COUNTER_BITS;
/// What a block that has kept no keys has for their number.
const NOT_KEPT: u32 = u32::MAX;

/// The arguments of [`pass`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// `len` items, and at least one.
    pub input: Global<()>,
    /// The number of items.
    pub len: u64,
    /// Turns numbers into keys, and back.
    pub recoding: Recoding,
    /// The fixed part of the scratch.
    pub state: Global<State>,
    /// `room` keys for each block.
    pub kept: Global<()>,
    /// How many of them each block has.
    pub kept_lens: Global<u32>,
    /// Where the item of each rank goes, or null.
    pub items: Global<()>,
    /// Where a number between each two of them goes, or null.
    pub quantiles: Global<f64>,
    /// That of the items.
    pub format: Format,
    /// The key of the greatest item that is no NaN.
    pub last_number: u64,
    /// Each is below `len`.
    pub ranks: [u64; MAX_RANKS],
    /// How far each quantile lies from its first item to its second.
    pub fractions: [f64; MAX_RANKS / 2],
    /// The number of ranks, and at least 1.
    pub count: u32,
    /// The keys that a block can keep.
    pub room: u32,
    /// How many launches of this search came before.
    pub number: u64,
}

/// What passes from one launch to the next. It is zeroed once; kernels leave it ready.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct State {
    /// That of the first rank, once the search has ended.
    pub threshold: Threshold,
    /// The bits of the keys that have been looked at, and those that vary and have not.
    known: u64,
    unknown: u64,
    /// What the first launch gathers. Zero between searches.
    varying: u64,
    greatest: u64,
    /// 1 if some item is a NaN.
    has_nan: u32,
    arrivals: u32,
    /// For each rank, the known bits of its key, and its rank among the keys that have them.
    prefixes: [u64; MAX_RANKS],
    remainders: [u64; MAX_RANKS],
    /// Zero between launches.
    counts: [u64; COUNTERS],
}

/// The launches that a search for so many ranks may need.
pub const fn launches(key_bits: u32, ranks: usize) -> u32 {
    1 + key_bits.saturating_sub(COUNTER_BITS).div_ceil(digit_bits(ranks as u32))
}

/// The bits of a digit after the first. Each rank has its own counters for those.
#[inline(always)]
const fn digit_bits(ranks: u32) -> u32 {
    COUNTER_BITS - ranks.next_power_of_two().trailing_zeros()
}

/// What one launch counts.
#[derive(Clone, Copy)]
struct Digit<K> {
    /// The bits that a key must share with a prefix.
    known: K,
    shift: u32,
    bits: u32,
    /// The prefixes in order, padded with the last key to a power of two.
    prefixes: Shared<K>,
}

impl<K: Key> Digit<K> {
    #[inline(always)]
    fn mask(self) -> u32 {
        !(!0 << self.bits)
    }

    #[inline(always)]
    fn of(self, key: K) -> u32 {
        (key.word().widen() >> self.shift) as u32 & self.mask()
    }

    /// The first place of each prefix among the ranks', if it is there.
    ///
    /// # Safety
    /// A barrier has followed the writing of those.
    #[inline(always)]
    unsafe fn groups<const N: usize>(self, prefixes: [K; N]) -> [Option<u32>; N] {
        let (mut groups, mut step) = ([0; N], opaque(COUNTERS as u32 >> self.bits) / 2);
        while step > 0 {
            no_unroll();
            for at in 0..N {
                let is_later = self.prefixes.at(groups[at] + step - 1).read() < prefixes[at];
                groups[at] += if is_later { step } else { 0 };
            }
            step /= 2;
        }
        core::array::from_fn(|at| {
            (self.prefixes.at(groups[at]).read() == prefixes[at]).then_some(groups[at])
        })
    }
}

/// # Safety
/// The launches of a search come in order, with one grid of blocks of `THREADS`. None of those has
/// 2^32 items. The outputs are apart from all else, and nothing else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn pass<K: Key>(params: Params) {
    let block = Block::of::<THREADS, 1>();
    let (state, is_first) = (params.state, params.number == 0);
    let (known, unknown) = match is_first {
        true => (0, K::LAST.widen()),
        false => (field!(state, State, known).read(), field!(state, State, unknown).read()),
    };
    if unknown == 0 {
        return;
    }
    let bits = if is_first { COUNTER_BITS } else { digit_bits(params.count) };
    let shift = (u64::BITS - unknown.leading_zeros()).saturating_sub(bits);
    let prefixes = static_shared!(prefixes: [K; MAX_RANKS]).cast();
    let digit = Digit { known: K::narrow(known), shift, bits, prefixes };
    // The last block reuses them for wider sums.
    let counters = static_shared!(counters: [u64; COUNTERS / 2]).cast::<[u32; COUNTERS]>();
    let kept = static_shared!(kept: u32);
    let own_counters = (0..COUNTERS as u32 / THREADS).map(|step| step * THREADS + thread_idx_x());
    own_counters.clone().for_each(|counter| counters.item(counter).write(0));
    if thread_idx_x() == 0 {
        kept.write(0);
    }
    sort_prefixes(&params, prefixes);
    block.sync();

    let kept_len = params.kept_lens.at(block_idx_x().into());
    let was_kept = if params.number < 2 { NOT_KEPT } else { kept_len.read() };
    let tally = Tally { block, params: &params, digit, counters, kept };
    match size_of::<K>() {
        8 => tally.count::<{ shape(8).rows }, { shape(8).run }>(was_kept),
        4 => tally.count::<{ shape(4).rows }, { shape(4).run }>(was_kept),
        _ => tally.count::<{ shape(2).rows }, { shape(2).run }>(was_kept),
    }
    block.sync();
    if thread_idx_x() == 0 && !is_first && was_kept == NOT_KEPT {
        kept_len.write(if kept.read() <= params.room { kept.read() } else { NOT_KEPT });
    }
    for counter in own_counters {
        if let count @ 1.. = counters.item(counter).read() {
            field!(state, State, counts)
                .item(counter.into())
                .atomic()
                .fetch_add(count.into(), Relaxed);
        }
    }
    block.sync();
    if block.is_last(field!(state, State, arrivals)) {
        extend::extend(block, &params, digit, unknown, counters.cast());
    }
}

/// # Safety
/// The whole block calls this, and may write `MAX_RANKS` at `sorted`.
#[inline(always)]
unsafe fn sort_prefixes<K: Key>(params: &Params, sorted: Shared<K>) {
    let (prefixes, rank) = (field!(params.state, State, prefixes), thread_idx_x());
    if rank >= MAX_RANKS as u32 {
        return;
    } else if params.number == 0 || rank >= params.count {
        return sorted.at(rank).write(if params.number == 0 { K::FIRST } else { K::LAST });
    }
    let (own, mut place) = (prefixes.item(rank.into()).read(), 0);
    for other in 0..params.count {
        place += u32::from((prefixes.item(other.into()).read(), other) < (own, rank));
    }
    sorted.at(place).write(K::narrow(own));
}
