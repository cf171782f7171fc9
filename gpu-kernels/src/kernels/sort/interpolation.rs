//! Sorting a window in one round, if its keys are spread evenly over its buckets.
//!
//! A counting sort puts each key into one of many bins by its value. That leaves about one key to a
//! bin, and each finds its exact place by comparing itself with the others there. Ties go by the
//! original index, so the order in which atomics are served does not show.

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use super::Params;
use super::finish::Window;
use crate::intrinsics::bits::{count_if_less, map_words, multiply_high, opaque};
use crate::intrinsics::memory::{Global, Shared, VECTOR_BYTES, dynamic_shared_mem};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::key::{Key, Recoding};
use crate::tuning::{
    FINISH_BATCH as BATCH, FINISH_BINS as OWN_BINS, FINISH_CAPACITY, FINISH_MATES as MATES,
    FINISH_THREADS as THREADS,
};
use crate::{Block, Sum};

const BINS: u32 = OWN_BINS as u32 * THREADS;
/// A zero stands before the first bin, for where that starts.
const BIN_BYTES: usize = VECTOR_BYTES + size_of::<[u32; BINS as usize]>();
/// A window is declined if its keys would need more comparisons than this each, and this in all.
const COMPARISONS: (u32, u32) = (48, 8192);

const fn item_bytes(key_bytes: usize, value_bytes: usize) -> usize {
    key_bytes + value_bytes + if value_bytes == 0 { 0 } else { size_of::<u16>() }
}

/// The places that `len` items take, with the sentinels. An even number keeps each array aligned.
const fn room(len: u32) -> u32 {
    (len + MATES).next_multiple_of(2)
}

pub fn capacity(shared_bytes: usize, key_bytes: usize, value_bytes: usize) -> u32 {
    let fitting = (shared_bytes - BIN_BYTES) / item_bytes(key_bytes, value_bytes);
    (fitting as u32 - MATES - 1).min(FINISH_CAPACITY)
}

pub fn shared_bytes(len: u32, key_bytes: usize, value_bytes: usize) -> usize {
    BIN_BYTES + room(len) as usize * item_bytes(key_bytes, value_bytes)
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
) -> bool {
    let (len, thread, has_values) = (window.len, thread_idx_x(), size_of::<V>() != 0);
    if len > params.window_capacity {
        return false;
    }
    let bins = dynamic_shared_mem::<u8>().at(VECTOR_BYTES as u32).cast::<u32>();
    let own_bins = bins.cast::<[u32; OWN_BINS]>().at(thread);
    let binned_keys = bins.at(BINS).cast::<K>();
    let binned_values = binned_keys.at(room(len)).cast::<V>();
    let binned_indices = binned_values.at(room(len)).cast::<u16>();

    let key_at = |index: u32| window.keys.at(index.into()).read().encode(params.recoding);
    let least = key_at(0).with_low_bits(window.unsorted_bits, K::FIRST);
    let greatest = key_at(len - 1).with_low_bits(window.unsorted_bits, K::LAST);
    block.sync();
    own_bins.write_vector([0; OWN_BINS]);
    if thread == 0 {
        bins.at(u32::MAX).write(0);
    }
    if thread < MATES {
        binned_keys.at(len + thread).write(K::LAST);
        if has_values {
            binned_indices.at(len + thread).write(u16::MAX);
        }
    }
    block.sync();

    let bin_of = binning(least, greatest);
    let bin = |key: K| bins.at(bin_of(key));
    for_each_item(params, window.keys, Global::<()>::new(0), len, |_, key, ()| {
        bin(key).increment()
    });
    block.prefetch(window.keys, params.len - window.start, len.into(), len);
    block.prefetch(window.values, params.len - window.start, len.into(), len);
    block.sync();
    if !counts_to_starts(block, own_bins, len) {
        return false;
    }
    block.sync();

    // The keys come from the cache again. Kept in registers, they would leave room for few blocks.
    for_each_item(params, window.keys, window.values, len, |index, key, value| {
        let place = bin(key).atomic().fetch_add(1, Relaxed);
        binned_keys.at(place).write(key);
        if has_values {
            binned_values.at(place).write(value);
            binned_indices.at(place).write(index as u16);
        }
    });
    block.sync();

    let (keys_out, values_out) = window.within(params.home);
    let (keys_out, values_out) = (map_words(keys_out, opaque), map_words(values_out, opaque));
    let order =
        |place: u32| if has_values { binned_indices.at(place).read().into() } else { place };
    let mut own = thread;
    while own < len {
        no_unroll();
        let (key, own_order) = (binned_keys.at(own).read(), order(own));
        // Each counter has moved to the end of its bin, which is the start of the next.
        let (start, end) = (bin(key).at(u32::MAX).read(), bin(key).read());
        let (mut rank, mut first) = (start, start);
        loop {
            no_unroll();
            // What lies past the bin's end is greater, and adds nothing.
            for mate in (0..MATES).map(|step| first + step) {
                rank = count_if_less(
                    rank,
                    (binned_keys.at(mate).read(), order(mate)),
                    (key, own_order),
                );
            }
            first += MATES;
            if first >= end {
                break;
            }
        }
        if !has_values || params.wants_keys != 0 {
            keys_out.at(rank.into()).write(key.decode(params.recoding));
        }
        values_out.at(rank.into()).write(binned_values.at(own).read());
        own += THREADS;
    }
    true
}

/// Turns this thread's counts into the starts of its bins, unless the bins are too crowded.
///
/// # Safety
/// The whole block calls this, and each thread alone uses its bins.
#[inline(always)]
unsafe fn counts_to_starts(block: Block, own_bins: Shared<[u32; OWN_BINS]>, len: u32) -> bool {
    let mut bins = own_bins.read_vector();
    let count: u32 = bins.iter().sum();
    let comparisons: u32 = bins.iter().map(|count| count * count).sum();
    let scanned = block.scan::<Sum<u64>>(u64::from(comparisons) << 32 | u64::from(count));
    let mut start = scanned.prefix as u32;
    for bin in &mut bins {
        start += core::mem::replace(bin, start);
    }
    let is_spread = (scanned.total >> 32) as u32 <= COMPARISONS.0 * len + COMPARISONS.1;
    if is_spread {
        own_bins.write_vector(bins);
    }
    is_spread
}

/// A rising map of the keys from `least` to `greatest` onto the bins.
#[inline(always)]
fn binning<K: Key>(least: K, greatest: K) -> impl Fn(K) -> u32 {
    let shift = greatest.minus(least).leading_zeros();
    let fraction = move |key: K| key.minus(least).top_word_after(shift);
    let scale = (BINS << 16) / ((fraction(greatest) >> 16) + 1);
    move |key| multiply_high(fraction(key), scale)
}

/// Visits this thread's share of the items, with their indices.
///
/// # Safety
/// `len` items may be read.
#[inline(always)]
unsafe fn for_each_item<K: Key, V: Pod>(
    params: &Params,
    keys: Global<K>,
    values: Global<V>,
    len: u32,
    mut visit: impl FnMut(u32, K, V),
) {
    let mut first = thread_idx_x();
    while first < len {
        no_unroll();
        let (keys, values) = (keys.at(first.into()), values.at(first.into()));
        let (offset, left) = (|row: usize| row as u32 * THREADS, opaque(len - first));
        let mut batch = [(K::FIRST, V::zeroed()); BATCH];
        for row in 0..BATCH {
            if offset(row) < left {
                batch[row].0 = keys.at(offset(row).into()).read();
                batch[row].1 = values.at(offset(row).into()).read();
            }
        }
        if params.recoding != Recoding::UNSIGNED {
            for row in 0..BATCH {
                batch[row].0 = batch[row].0.encode(params.recoding);
            }
        }
        for row in 0..BATCH {
            if offset(row) < left {
                visit(first + offset(row), batch[row].0, batch[row].1);
            }
        }
        first += offset(BATCH);
    }
}
