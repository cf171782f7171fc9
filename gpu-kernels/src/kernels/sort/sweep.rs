//! One pass of the sort: a stable partition by one byte, reading and writing each item once.
//!
//! A block counts its tile's digits and publishes the counts, sorts its keys into shared memory,
//! looks back for where each digit's run belongs, and writes the runs out. Values then take the
//! same way through the same shared memory.

use bytemuck::{Pod, Zeroable};

use super::States;
use crate::block::runs::{Run, write_runs};
use crate::grid::digit_look_back::DigitLookBack;
use crate::intrinsics::bits::set_word;
use crate::intrinsics::memory::{Global, Shared, dynamic_shared_mem, field};
use crate::intrinsics::thread::{block_dim_x, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::key::{Key, Recoding};
use crate::tuning::{DIGITS, SWEEP_MAX_THREADS, SWEEP_PREFETCH_BYTES, SWEEP_VALUE_BATCH, Shape};
use crate::warp::tile::{self, Tile};
use crate::warp::{Cursors, Ranking};
use crate::{Block, Sum};

/// The arguments of [`sweep`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// `len` keys; in the first pass, the numbers themselves.
    pub keys_in: Global<()>,
    /// Room for `len` keys, which the last pass turns back into numbers; or null to drop them.
    pub keys_out: Global<()>,
    /// `len` values; or null, for each key's index.
    pub values_in: Global<()>,
    /// Room for `len` values.
    pub values_out: Global<()>,
    /// The number of keys.
    pub len: u64,
    /// Turns numbers into keys, and back.
    pub recoding: Recoding,
    /// Where each digit starts in the output.
    pub starts: Global<u64>,
    /// See [`super::Control`].
    pub tickets: Global<u32>,
    /// The look-back states of every tile.
    pub states: Global<States>,
    /// The byte of the key to partition by.
    pub pass: u64,
}

/// The start of the kernel's shared memory. Each warp's cursors follow, then the sorted tile.
#[repr(C, align(16))]
struct Header {
    runs: [Run; DIGITS],
    pass: u32,
}

/// What a thread holds. Keys and values take turns, so the wider decides.
pub const fn shape(key_bytes: usize, value_bytes: usize) -> Shape {
    Shape::sweep(wider(key_bytes, value_bytes))
}

/// The shared memory of a block of `threads`.
pub const fn shared_bytes(threads: u32, key_bytes: usize, value_bytes: usize) -> usize {
    let sorted = shape(key_bytes, value_bytes).tile_len(threads) * wider(key_bytes, value_bytes);
    size_of::<Header>() + (threads / WARP_SIZE) as usize * size_of::<Cursors>() + sorted
}

const fn wider(key_bytes: usize, value_bytes: usize) -> usize {
    if key_bytes > value_bytes { key_bytes } else { value_bytes }
}

/// Partitions keys, and values unless `V` is `()`, by byte number `params.pass` of the key.
///
/// # Safety
/// The grid has a block for each tile, of `SWEEP_MIN_THREADS` to `SWEEP_MAX_THREADS` in whole
/// warps, with [`shared_bytes`] of shared memory. The histogram and all earlier passes have run on
/// these keys. `params` describes memory that nothing else uses meanwhile.
#[inline(always)]
pub unsafe fn sweep<K: Key, V: Pod, const ROWS: usize>(params: Params) {
    let block = Block::of_at_most::<SWEEP_MAX_THREADS, 1>();
    let pass = params.pass as u32;
    let header = dynamic_shared_mem::<Header>();
    let runs = field!(header, Header, runs);
    let cursors = header.at(1).cast::<Cursors>();
    let own_cursors = cursors.at(warp_id());
    let sorted = cursors.at(block.warps());

    for step in 0..DIGITS as u32 / 4 / WARP_SIZE {
        own_cursors.cast::<[u32; 4]>().at(step * WARP_SIZE + lane_id()).write_vector([0; 4]);
    }
    if thread_idx_x() == 0 {
        field!(header, Header, pass).write(pass);
    }
    let tile = block.take_ticket(params.tickets);

    let warp_tile = tile::len(ROWS, 1);
    let block_tile = block_dim_x() * ROWS as u32;
    let block_start = u64::from(tile) * u64::from(block_tile);
    let start = block_start + u64::from(warp_id() * warp_tile);
    let keys = load_keys::<K, ROWS>(&params, start);
    let ahead = (SWEEP_PREFETCH_BYTES / size_of::<K>()) as u64;
    block.prefetch(params.keys_in.cast::<K>(), params.len, block_start + ahead, block_tile);
    for row in 0..ROWS {
        own_cursors.item(keys[row][0].digit(pass)).increment();
    }
    block.sync();

    // Each of the first threads looks after one digit.
    let digit = thread_idx_x();
    let has_digit = digit < DIGITS as u32;
    let look_back = DigitLookBack::new(params.states, pass, tile, digit);
    let mut count = 0;
    if has_digit {
        for_each_warp(block, cursors, digit, |in_warp| count += in_warp.read());
        look_back.publish_count(count);
    }
    let run_start = block.scan::<Sum<u32>>(count).prefix;
    if has_digit {
        let mut next = run_start;
        for_each_warp(block, cursors, digit, |cursor| {
            let in_warp = cursor.read();
            cursor.write(next);
            next += in_warp;
        });
    }
    block.sync();

    // If ptxas knew this for the same pass, it would keep each key's digit from above, and spill.
    let reloaded_pass = field!(header, Header, pass).read();
    let ranking = Ranking::new(own_cursors);
    let mut places = [0; ROWS];
    for row in 0..ROWS {
        places[row] = ranking.take_place(keys[row][0].digit(reloaded_pass));
        sorted.cast::<K>().at(places[row]).write(keys[row][0]);
    }
    // Padding has the last key and came last, so it has stayed last.
    let present = (params.len - block_start).min(block_tile.into()) as u32;
    if has_digit {
        let output_start = params.starts.at(digit.into()).read() + look_back.earlier_count(count);
        runs.item(digit).write(Run {
            shift: output_start.wrapping_sub(run_start.into()),
            start: run_start,
            end: present.min(run_start + count),
        });
    }
    block.sync();

    // A warp writes one run at a time, so the runs of a partial tile must not fall to few warps.
    let share =
        if present == block_tile { warp_tile } else { present.div_ceil(block.warps().max(1)) };
    let keys_out = params.keys_out.cast::<K>();
    if !keys_out.is_null() {
        if pass == size_of::<K>() as u32 - 1 && params.recoding != Recoding::UNSIGNED {
            write_runs(runs, sorted.cast(), share, keys_out, |key| key.decode(params.recoding));
        } else {
            write_runs(runs, sorted.cast(), share, keys_out, |key| key);
        }
    }
    if size_of::<V>() != 0 {
        block.sync();
        const { assert!(ROWS.is_multiple_of(SWEEP_VALUE_BATCH)) };
        for batch in 0..ROWS / SWEEP_VALUE_BATCH {
            let first = batch * SWEEP_VALUE_BATCH;
            let values = load_values::<V>(&params, start + u64::from(tile::len(first, 1)));
            for row in 0..SWEEP_VALUE_BATCH {
                sorted.cast::<V>().at(places[first + row]).write(values[row][0]);
            }
        }
        block.sync();
        write_runs(runs, sorted.cast::<V>(), share, params.values_out.cast(), |value| value);
    }
}

/// Visits each warp's cursor for `digit`, in warp order.
#[inline(always)]
fn for_each_warp(
    block: Block,
    cursors: Shared<Cursors>,
    digit: u32,
    mut visit: impl FnMut(Shared<u32>),
) {
    for warp in 0..SWEEP_MAX_THREADS / WARP_SIZE {
        if warp < block.warps() {
            visit(cursors.at(warp).item(digit));
        }
    }
}

/// Loads a warp's keys from `start` on, padded with the last key.
///
/// # Safety
/// The keys of `params` may be read.
#[inline(always)]
unsafe fn load_keys<K: Key, const ROWS: usize>(params: &Params, start: u64) -> Tile<K, ROWS, 1> {
    let encode = params.pass == 0 && params.recoding != Recoding::UNSIGNED;
    let padding = if encode { K::LAST.decode(params.recoding) } else { K::LAST };
    let source = params.keys_in.cast::<K>().at(start);
    let mut keys = tile::load(source, params.len.saturating_sub(start), padding);
    if encode {
        for row in 0..ROWS {
            keys[row][0] = keys[row][0].encode(params.recoding);
        }
    }
    keys
}

/// Loads a batch of a warp's values from `start` on, or makes up their indices.
///
/// # Safety
/// The values of `params`, if it has any, may be read.
#[inline(always)]
unsafe fn load_values<V: Pod>(params: &Params, start: u64) -> Tile<V, SWEEP_VALUE_BATCH, 1> {
    if !params.values_in.is_null() {
        let source = params.values_in.cast::<V>().at(start);
        return tile::load(source, params.len.saturating_sub(start), V::zeroed());
    }
    let mut indices = [[V::zeroed()]; SWEEP_VALUE_BATCH];
    for row in 0..SWEEP_VALUE_BATCH {
        let index = start + u64::from(tile::len(row, 1) + lane_id());
        set_word(&mut indices[row][0], 0, index as u32);
        set_word(&mut indices[row][0], 1, (index >> 32) as u32);
    }
    indices
}
