//! Sorting a window in one round, if its keys are spread evenly over its range or over each bucket.
//!
//! A counting sort puts each key into one of many bins by its value. That leaves about one key to a
//! bin, and each finds its rank by comparing itself with its neighbours there. Ties go by the
//! original index, so the order in which atomics are served does not show.

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use super::survey::Heads;
use super::window::{Window, for_each_item};
use crate::intrinsics::bits::{count_if_less, map_words, multiply_high, opaque};
use crate::intrinsics::memory::{Shared, VECTOR_BYTES, dynamic_shared_mem};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::intrinsics::warp::WARP_SIZE;
use crate::kernels::key::Key;
use crate::kernels::sort::Params;
use crate::kernels::sort::tuning::{
    FINISH_BINS as OWN_BINS, FINISH_MAX_COMPARISONS, FINISH_NEIGHBOURS as NEIGHBOURS,
    FINISH_SPARE_COMPARISONS, FINISH_THREADS as THREADS,
};
use crate::{Block, Sum};

pub const BINS: u32 = OWN_BINS as u32 * THREADS;
/// A zero stands before the first bin, for where that starts.
const BIN_BYTES: usize = VECTOR_BYTES + size_of::<[u32; BINS as usize]>();

const fn item_bytes(key_bytes: usize, value_bytes: usize) -> usize {
    key_bytes + value_bytes + if value_bytes == 0 { 0 } else { size_of::<u16>() }
}

/// The room for `len` items and the sentinels. A multiple of eight keeps each array aligned.
const fn room(len: u32) -> u32 {
    (len + NEIGHBOURS).next_multiple_of(8)
}

const fn heads_offset(len: u32, item_bytes: usize) -> usize {
    BIN_BYTES + room(len) as usize * item_bytes
}

pub fn capacity(shared_bytes: usize, key_bytes: usize, value_bytes: usize) -> u32 {
    let item_bytes = item_bytes(key_bytes, value_bytes);
    let row_bytes = WARP_SIZE as usize * item_bytes + size_of::<Heads>();
    ((shared_bytes - heads_offset(0, item_bytes)) / row_bytes) as u32 * WARP_SIZE
}

/// The shared memory of a block: the bins, the binned items, and the heads.
pub fn shared_bytes(len: u32, key_bytes: usize, value_bytes: usize) -> usize {
    heads_offset(len, item_bytes(key_bytes, value_bytes))
        + len.div_ceil(WARP_SIZE) as usize * size_of::<Heads>()
}

/// Where a window of `len` items keeps its heads.
#[inline(always)]
pub fn heads<K, V>(len: u32) -> Shared<Heads> {
    let offset = heads_offset(len, item_bytes(size_of::<K>(), size_of::<V>()));
    dynamic_shared_mem::<u8>().at(offset as u32).cast()
}

/// Spreads the keys from `least` to `greatest` over the bins.
#[inline(always)]
pub fn between<K: Key>([least, greatest]: [K; 2]) -> impl Fn(K, u32) -> u32 {
    let shift = greatest.minus(least).leading_zeros();
    let fraction = move |key: K| key.minus(least).top_word_after(shift);
    let scale = (BINS << 16) / ((fraction(greatest) >> 16) + 1);
    move |key, _| multiply_high(fraction(key), scale)
}

/// Gives each bucket bins in proportion to its length, and spreads its keys over those.
///
/// # Safety
/// The survey has written the `heads` of `len` keys, which are at most [`BINS`].
#[inline(always)]
pub unsafe fn within_buckets<K: Key>(
    heads: Shared<Heads>,
    len: u32,
    shared_bits: u32,
) -> impl Fn(K, u32) -> u32 {
    let scale = (BINS << 16) / len.max(1);
    move |key, index| {
        let [first, end] = Heads::bucket_at(heads, index).map(|index| (index * scale) >> 16);
        first + multiply_high(key.top_word_after(shared_bits), end - first)
    }
}

/// Returns false, having written nothing, if the bins are too crowded.
///
/// # Safety
/// As for [`super::window::sort`]. `bin_of` rises with the key. It is given an index in the key's bucket,
/// and only behind a barrier.
#[inline(always)]
pub unsafe fn try_sort<K: Key, V: Pod>(
    block: Block,
    params: &Params,
    window: impl Fn() -> Window,
    bin_of: impl Fn(K, u32) -> u32,
) -> bool {
    let (len, thread, has_values) = (window().len, thread_idx_x(), size_of::<V>() != 0);
    let bins = dynamic_shared_mem::<u8>().at(VECTOR_BYTES as u32).cast::<u32>();
    let own_bins = bins.cast::<[u32; OWN_BINS]>().at(thread);
    let binned_keys = bins.at(BINS).cast::<K>();
    let binned_values = binned_keys.at(room(len)).cast::<V>();
    let binned_indices = binned_values.at(room(len)).cast::<u16>();

    own_bins.write_vector([0; OWN_BINS]);
    if thread == 0 {
        bins.at(u32::MAX).write(0);
    }
    if thread < NEIGHBOURS {
        binned_keys.at(len + thread).write(K::LAST);
        if has_values {
            binned_indices.at(len + thread).write(u16::MAX);
        }
    }
    block.sync();

    let bin = |key: K, index: u32| bins.at(bin_of(key, index));
    for_each_item(window().items(params), len, params.recoding, |index, key, ()| {
        bin(key, index).increment()
    });
    block.sync();
    if !counts_to_starts(block, own_bins, len) {
        return false;
    }
    block.sync();

    // The keys come from the cache again. Kept in registers, they would leave room for few blocks.
    for_each_item(window().items::<K, V>(params), len, params.recoding, |index, key, value| {
        let slot = bin(key, index).atomic().fetch_add(1, Relaxed);
        binned_keys.at(slot).write(key);
        if has_values {
            binned_values.at(slot).write(value);
            binned_indices.at(slot).write(index as u16);
        }
    });
    block.sync();

    let (keys_out, values_out) = params.output.at::<K, V>(window().start);
    let (keys_out, values_out) = (map_words(keys_out, opaque), map_words(values_out, opaque));
    let order = |slot: u32| if has_values { binned_indices.at(slot).read().into() } else { slot };
    let mut own = thread;
    while own < len {
        no_unroll();
        let (key, own_order) = (binned_keys.at(own).read(), order(own));
        // Each counter has moved to the end of its bin, which is the start of the next.
        let bin = bin(key, own);
        let (start, end) = (bin.at(u32::MAX).read(), bin.read());
        let (mut rank, mut first) = (start, start);
        loop {
            no_unroll();
            // What lies past the bin's end is greater, and adds nothing.
            for other in (0..NEIGHBOURS).map(|step| first + step) {
                let neighbour = (binned_keys.at(other).read(), order(other));
                rank = count_if_less(rank, neighbour, (key, own_order));
            }
            first += NEIGHBOURS;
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
    let is_spread =
        (scanned.total >> 32) as u32 <= FINISH_MAX_COMPARISONS * len + FINISH_SPARE_COMPARISONS;
    if is_spread {
        own_bins.write_vector(bins);
    }
    is_spread
}
