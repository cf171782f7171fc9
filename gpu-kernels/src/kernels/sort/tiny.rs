//! The sort of a few thousand items, in one launch: each counts the items that come before it.
//!
//! That is quadratic work, but spread over the whole card it takes less time than a second launch.

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use super::{Control, Params, index_value};
use crate::intrinsics::memory::{VECTOR_BYTES, dynamic_shared_mem, field};
use crate::intrinsics::thread::{block_idx_x, no_unroll, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::kernels::key::Key;
use crate::kernels::sort::tuning::{TINY_BLOCKS, TINY_THREADS as THREADS};
use crate::{Block, static_shared};

/// Items that a thread loads at once.
const BATCH: usize = 8;
/// Keys that a warp compares its own with in one step.
const STEP: usize = VECTOR_BYTES / 2;

/// The shared memory of a block, which holds all keys.
pub const fn shared_bytes(len: usize, key_bytes: usize) -> usize {
    len.next_multiple_of(WARP_SIZE as usize) * key_bytes
}

/// # Safety
/// The grid has a block of `TINY_THREADS` for each 32 items, with [`shared_bytes`].
#[inline(always)]
pub unsafe fn tiny<K: Key, V: Pod>(params: Params) {
    let block = Block::of::<THREADS, TINY_BLOCKS>();
    let (len, first) = (params.count.of(params.len) as u32, block_idx_x() * WARP_SIZE);
    let (own, padded_len) = (first + lane_id(), (params.len as u32).next_multiple_of(WARP_SIZE));
    let (keys, rank) =
        (dynamic_shared_mem::<K>(), static_shared!(ranks: [u32; 32]).item(lane_id()));
    let (numbers, values) = params.input.at::<K, V>(0);
    let has_item = warp_id() == 0 && own < len;
    let number = if has_item { numbers.at(own.into()).read() } else { K::FIRST };
    let value = if has_item && !values.is_null() {
        values.at(own.into()).read()
    } else {
        index_value(own.into())
    };
    if warp_id() == 0 {
        rank.write(0);
    }
    let load = |index: u32| {
        if index < len { numbers.at(index.into()).read() } else { K::LAST.decode(params.recoding) }
    };
    in_batches(padded_len, load, |index, number| {
        keys.at(index).write(number.encode(params.recoding) & K::narrow(params.bits))
    });
    block.sync();

    // Each lane has one of the block's keys, and the warps share out the others. Of equal keys,
    // the earlier comes first.
    let (key, mut count) = (keys.at(own).read(), 0);
    let mut count_among = |start: u32, end: u32, is_before: &dyn Fn(K, u32) -> bool| {
        let mut at = start + warp_id() * STEP as u32;
        while at < end {
            for (other, index) in
                keys.at(at).cast::<[K; STEP]>().read_vector().into_iter().zip(at..)
            {
                count += u32::from(is_before(other, index));
            }
            at += THREADS / WARP_SIZE * STEP as u32;
        }
    };
    count_among(0, first, &|other, _| other <= key);
    count_among(first, first + WARP_SIZE, &|other, index| (other, index) < (key, own));
    count_among(first + WARP_SIZE, padded_len, &|other, _| other < key);
    rank.atomic().fetch_add(count, Relaxed);
    block.sync();

    // Other blocks may still be reading the input. If that is also the output, the last copies to it.
    let (keys_out, values_out) = params.buffer(!params.is_in_place()).at(0);
    if has_item {
        keys_out.at(rank.read().into()).write(number);
        values_out.at(rank.read().into()).write(value);
    }
    if params.is_in_place() {
        block.sync();
        if block.is_last(field!(params.control, Control, arrivals).item(0)) {
            let (final_keys, final_values) = params.output.at::<K, V>(0);
            let load =
                |index: u32| (keys_out.at(index.into()).read(), values_out.at(index.into()).read());
            in_batches(len, load, |index, (key, value)| {
                final_keys.at(index.into()).write(key);
                final_values.at(index.into()).write(value);
            });
        }
    }
}

/// Moves this thread's share of `len` items, with many loads in flight.
#[inline(always)]
fn in_batches<T: Copy>(len: u32, load: impl Fn(u32) -> T, store: impl Fn(u32, T)) {
    let mut first = thread_idx_x();
    while first < len {
        no_unroll();
        let index = |row: usize| first + row as u32 * THREADS;
        let batch: [T; BATCH] = core::array::from_fn(|row| load(index(row).min(len - 1)));
        for row in 0..BATCH {
            if index(row) < len {
                store(index(row), batch[row]);
            }
        }
        first = index(BATCH);
    }
}
