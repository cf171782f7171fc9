//! Sorting a window in one round, if its keys are spread evenly between the least and the greatest.
//!
//! A counting sort puts each key into one of many bins by its value. That leaves about one key to a
//! bin, and each finds its exact place by comparing itself with the others there. Ties go by the
//! original index, so the order in which atomics are served does not show.

use core::marker::PhantomData;
use core::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use super::finish::Window;
use super::{Params, index_value};
use crate::intrinsics::memory::{Shared, VECTOR_BYTES, dynamic_shared_mem};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::key::{Key, Recoding};
use crate::tuning::{FINISH_BIN_WORDS as WORDS, FINISH_ROWS as ROWS, FINISH_THREADS as THREADS};
use crate::{Block, Monoid, Sum};

/// Two 16-bit counters share a word.
const BINS: u32 = 2 * WORDS as u32 * THREADS;
/// A zero stands before the first bin, for where that starts.
const BIN_BYTES: usize = VECTOR_BYTES + 2 * BINS as usize;
/// A window is declined if its keys would need more comparisons than this each, and this in all.
const COMPARISONS: (u32, u32) = (16, 8192);
/// Rows are skipped this many at a time, once the window has ended.
const GROUP: usize = 2;

const fn item_bytes(key_bytes: usize, value_bytes: usize) -> usize {
    key_bytes + value_bytes + if value_bytes == 0 { 0 } else { size_of::<u16>() }
}

pub fn capacity(shared_bytes: usize, key_bytes: usize, value_bytes: usize) -> u32 {
    let fitting = (shared_bytes - BIN_BYTES) / item_bytes(key_bytes, value_bytes);
    // An even number keeps each array aligned.
    (fitting as u32 & !1).min(ROWS as u32 * THREADS)
}

pub fn shared_bytes(len: u32, key_bytes: usize, value_bytes: usize) -> usize {
    BIN_BYTES + len.next_multiple_of(2) as usize * item_bytes(key_bytes, value_bytes)
}

/// Returns false, having written nothing, if the window does not suit.
///
/// # Safety
/// The whole block calls this with one window that is not empty, and that it alone uses. Shared
/// memory is free again after the next barrier.
#[inline(always)]
pub unsafe fn try_sort<K: Key, V: Pod>(
    block: Block,
    params: &Params,
    window: &Window<K, V>,
    after_loads: impl FnOnce(),
) -> bool {
    let (len, thread, has_values) = (window.len, thread_idx_x(), size_of::<V>() != 0);
    if len > params.window_capacity {
        return false;
    }
    let room = len.next_multiple_of(2);
    let words = dynamic_shared_mem::<u8>().at(VECTOR_BYTES as u32).cast::<u32>();
    let binned_keys = words.at(BINS / 2).cast::<K>();
    let binned_values = binned_keys.at(room).cast::<V>();
    let binned_indices = binned_values.at(room).cast::<u16>();

    // Places past the end repeat the last key, which moves neither extreme.
    let mut keys = [K::LAST; ROWS];
    for_each_row(len, |row, index| keys[row] = window.keys.at(index.min(len - 1).into()).read());
    after_loads();
    if params.recoding != Recoding::UNSIGNED {
        for_each_row(len, |row, _| keys[row] = keys[row].encode(params.recoding));
    }
    let mut extremes = Extremes::<K>::IDENTITY;
    for_each_row(len, |row, _| extremes = Extremes::combine(extremes, [keys[row]; 2]));
    let extremes = block.warp().reduce::<Extremes<K>>(extremes);
    let own_words = words.cast::<[u32; WORDS]>().at(thread);
    let [least, greatest] = block.reduce_warps_and::<Extremes<K>>(extremes, || {
        own_words.write_vector([0; WORDS]);
        if thread == 0 {
            words.at(u32::MAX).write(0);
        }
    });
    if least == greatest {
        return false;
    }

    let bin_of = binning(least, greatest);
    // Returns the count before.
    let add_to = |bin: u32| {
        let shift = bin % 2 * 16;
        words.at(bin / 2).atomic().fetch_add(1 << shift, Relaxed) >> shift & 0xffff
    };
    for_each_row(len, |row, index| {
        if index < len {
            add_to(bin_of(keys[row]));
        }
    });
    block.sync();
    if !counts_to_starts(block, own_words, len) {
        return false;
    }
    block.sync();

    let mut values = [V::zeroed(); ROWS];
    for batch in 0..ROWS / VALUE_BATCH {
        let rows = batch * VALUE_BATCH..(batch + 1) * VALUE_BATCH;
        if has_values {
            for_rows(rows.clone(), len, |row, index| {
                values[row] = match window.values.is_null() {
                    true => index_value(index.into()),
                    false => window.values.at(index.min(len - 1).into()).read(),
                };
            });
        }
        for_rows(rows, len, |row, index| {
            if index < len {
                let place = add_to(bin_of(keys[row]));
                binned_keys.at(place).write(keys[row]);
                if has_values {
                    binned_values.at(place).write(values[row]);
                    binned_indices.at(place).write(index as u16);
                }
            }
        });
    }
    block.sync();

    // Each counter has moved to the end of its bin, which is the start of the next.
    let (keys_out, values_out) = window.within(params.home);
    let mut own = thread;
    while own < len {
        no_unroll();
        let key = binned_keys.at(own).read();
        let end = words.cast::<u16>().at(bin_of(key));
        let (start, end) = (u32::from(end.at(u32::MAX).read()), u32::from(end.read()));
        let order =
            |place: u32| if has_values { binned_indices.at(place).read().into() } else { place };
        let (mut rank, mut mate) = (start, start);
        loop {
            no_unroll();
            // A key never comes before itself, so it stands in past the end.
            for mate in (0..MATES).map(|step| if mate + step < end { mate + step } else { own }) {
                let other = binned_keys.at(mate).read();
                rank += u32::from(
                    other < key
                        || other == key && (!has_values || mate != own) && order(mate) < order(own),
                );
            }
            mate += MATES;
            if mate >= end {
                break;
            }
        }
        if params.wants_keys != 0 {
            keys_out.at(rank.into()).write(key.decode(params.recoding));
        }
        values_out.at(rank.into()).write(binned_values.at(own).read());
        own += THREADS;
    }
    true
}

const MATES: u32 = 3;
const VALUE_BATCH: usize = 6;

/// Turns this thread's counts into the starts of its bins, unless the bins are too crowded.
///
/// # Safety
/// The whole block calls this, and each thread alone uses its words.
#[inline(always)]
unsafe fn counts_to_starts(block: Block, own_words: Shared<[u32; WORDS]>, len: u32) -> bool {
    let mut words = own_words.read_vector();
    let (mut count, mut comparisons) = (0, 0);
    for [low, high] in words.map(|word| [word & 0xffff, word >> 16]) {
        count += low + high;
        comparisons += low * low + high * high;
    }
    let scanned = block.scan::<Sum<u64>>(u64::from(comparisons) << 32 | u64::from(count));
    let mut start = scanned.prefix as u32;
    for word in &mut words {
        let (low, high) = (*word & 0xffff, *word >> 16);
        *word = start | (start + low) << 16;
        start += low + high;
    }
    let is_spread = (scanned.total >> 32) as u32 <= COMPARISONS.0 * len + COMPARISONS.1;
    if is_spread {
        own_words.write_vector(words);
    }
    is_spread
}

/// A rising map of the keys from `least` to `greatest` onto the bins.
#[inline(always)]
fn binning<K: Key>(least: K, greatest: K) -> impl Fn(K) -> u32 {
    let shift = greatest.minus(least).leading_zeros();
    let fraction = move |key: K| key.minus(least).top_word_after(shift);
    let scale = (BINS << 16) / ((fraction(greatest) >> 16) + 1);
    move |key| ((u64::from(fraction(key)) * u64::from(scale)) >> 32) as u32
}

/// Visits this thread's row and index for each item of a window, and for a few past its end.
#[inline(always)]
fn for_each_row(len: u32, visit: impl FnMut(usize, u32)) {
    for_rows(0..ROWS, len, visit);
}

#[inline(always)]
fn for_rows(rows: core::ops::Range<usize>, len: u32, mut visit: impl FnMut(usize, u32)) {
    for group in rows.start / GROUP..rows.end / GROUP {
        if (group * GROUP) as u32 * THREADS < len {
            for row in group * GROUP..(group + 1) * GROUP {
                visit(row, row as u32 * THREADS + thread_idx_x());
            }
        }
    }
}

/// The least key and the greatest.
struct Extremes<K>(PhantomData<K>);

impl<K: Key> Monoid for Extremes<K> {
    type Item = [K; 2];
    const IDENTITY: [K; 2] = [K::LAST, K::FIRST];
    const COMMUTATIVE: bool = true;

    #[inline(always)]
    fn combine(a: [K; 2], b: [K; 2]) -> [K; 2] {
        [a[0].min(b[0]), a[1].max(b[1])]
    }
}
