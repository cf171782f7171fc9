//! Counting and scattering one span of a segment.

use bytemuck::Pod;

use super::splitters::Tree;
use super::{Location, Span, parts};
use crate::block::cursors::{Cursors, DigitCursors};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, Shared, dynamic_shared_mem};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::intrinsics::warp::WARP_SIZE;
use crate::kernels::key::Key;
use crate::kernels::sort::finish::{Method, copy_to_output};
use crate::kernels::sort::tuning::{FINISH_THREADS as THREADS, RADIX, partition_rows};
use crate::kernels::sort::{Params, index_value};
use crate::warp::tile::{self, Tile};
use crate::{Block, Sum};

/// The bits of a scanned word that count items. Those above count parts that are not empty.
const LEN_BITS: u32 = 48;
/// Counts that a thread loads at once.
const COUNT_BATCH: u32 = 8;

/// The shared memory of a block: the tree, a position for each part, each warp's cursors, and a
/// sorted tile with the part of each item.
pub const fn shared_bytes(key_bytes: usize, value_bytes: usize) -> usize {
    let widest = if key_bytes > value_bytes { key_bytes } else { value_bytes };
    let tile = THREADS as usize * partition_rows(key_bytes, value_bytes) * (widest + 1);
    2 * size_of::<[u64; RADIX]>() + (THREADS / WARP_SIZE) as usize * size_of::<Cursors>() + tile
}

#[inline(always)]
fn positions() -> Shared<[u64; RADIX]> {
    dynamic_shared_mem::<[u64; RADIX]>().at(1)
}

/// Writes how many of the span's keys each part has.
///
/// # Safety
/// The whole block calls this, once the splitters are chosen. Its shared memory is free.
#[inline(always)]
pub(in super::super) unsafe fn count<K: Key, const ROWS: usize>(
    block: Block,
    params: &Params,
    span: Span,
) {
    let tree = Tree::<K>::load(params, span.segment, dynamic_shared_mem());
    let (part, counts) = (thread_idx_x(), positions().cast::<[u32; RADIX]>());
    if part < span.segment.parts {
        counts.item(part).write(0);
    }
    block.sync();
    let ((keys, _), len) = (span.items::<K, ()>(params), span.len());
    let mut start = part / WARP_SIZE * tile::len(ROWS, 1);
    while start < len {
        no_unroll();
        let parts = tree.search(&load_keys::<K, ROWS>(params, keys, start, len));
        for row in 0..ROWS {
            if tile::len(row, 1) + part % WARP_SIZE < len - start {
                counts.item(parts[row]).increment();
            }
        }
        start += THREADS * ROWS as u32;
    }
    block.sync();
    if part < span.segment.parts {
        span.segment.counts(params, span.number).at(part.into()).write(counts.item(part).read());
    }
}

/// Moves the span's items to their parts in the other buffer, or to the output if all are equal.
///
/// # Safety
/// The whole block calls this, once all spans of the `round` are counted. Its shared memory is free.
#[inline(always)]
pub(in super::super) unsafe fn scatter<K: Key, V: Pod, const ROWS: usize>(
    block: Block,
    params: &Params,
    span: Span,
    round: u32,
) -> Method {
    let (segment, part) = (span.segment, thread_idx_x());
    let tree = Tree::<K>::load(params, segment, dynamic_shared_mem());
    let has_part = part < segment.parts;
    let (earlier, total) = if has_part { sum_counts(params, span, part) } else { (0, 0) };
    let scanned = block.scan::<Sum<u64>>(total.min(1) << LEN_BITS | total);
    if scanned.total >> LEN_BITS == 1 && !segment.is_at(Location::Input) {
        // The choice of splitters allows that only of a part with one key.
        if segment.is_at(Location::Alternate) {
            copy_to_output::<K, V>(params, span.start(), span.len());
        }
        return Method::EqualSegment;
    }

    let part_start = segment.start + scanned.prefix % (1 << LEN_BITS);
    if span.number == 0 {
        if has_part {
            positions().item(part).write(part_start + total);
        }
        block.sync();
        if has_part {
            parts::list::<K>(params, segment, round, part, positions());
        }
    }
    let (mut next, mut start) = (part_start + earlier, 0);
    while start < span.len() {
        no_unroll();
        next = scatter_tile::<K, V, ROWS>(block, params, span, tree, start, next);
        start += THREADS * ROWS as u32;
    }
    if round == 0 { Method::Partitioned } else { Method::Repartitioned }
}

/// How many keys the part has in the spans before this one, and in all.
///
/// # Safety
/// The counts may be read.
#[inline(always)]
unsafe fn sum_counts(params: &Params, span: Span, part: u32) -> (u64, u64) {
    let (mut earlier, mut total, mut first) = (0, 0, 0);
    while first < span.segment.spans {
        no_unroll();
        let counts: [u32; COUNT_BATCH as usize] = core::array::from_fn(|step| {
            let other = first + step as u32;
            let count = span.segment.counts(params, other).at(part.into());
            if other < span.segment.spans { count.read() } else { 0 }
        });
        for (count, other) in counts.into_iter().zip(first..) {
            total += u64::from(count);
            earlier += u64::from(if other < span.number { count } else { 0 });
        }
        first += opaque(COUNT_BATCH);
    }
    (earlier, total)
}

/// Scatters the tile at `start` in the span. `next` is where this thread's part goes on, if it has
/// one; returns where it goes on after the tile.
///
/// # Safety
/// As for [`scatter`].
#[inline(always)]
unsafe fn scatter_tile<K: Key, V: Pod, const ROWS: usize>(
    block: Block,
    params: &Params,
    span: Span,
    tree: Tree<K>,
    start: u32,
    next: u64,
) -> u64 {
    let cursors = DigitCursors::new(block, positions().at(1).cast());
    let (sorted_parts, tile_len) = (cursors.end(), THREADS * ROWS as u32);
    let sorted = sorted_parts.at(tile_len);
    let ((keys, values), len) = (span.items::<K, V>(params), span.len());
    let thread = thread_idx_x();
    let warp_start = start + thread / WARP_SIZE * tile::len(ROWS, 1);
    let tile = load_keys::<K, ROWS>(params, keys, warp_start, len);
    let has_values = || !span.segment.items(params).values.is_null();
    block.prefetch(values, if has_values() { len.into() } else { 0 }, start.into(), tile_len);
    block.prefetch(keys, len.into(), (start + tile_len).into(), tile_len);
    let mut ranks = tree.search(&tile);
    cursors.clear();
    for row in 0..ROWS {
        cursors.count(ranks[row]);
    }
    block.sync();

    let (part, has_part) = (thread, thread < span.segment.parts);
    let count = if has_part { cursors.total(part) } else { 0 };
    let first_rank = block.scan::<Sum<u32>>(count).prefix;
    if has_part {
        cursors.start_at(part, first_rank);
        positions().item(part).write(next.wrapping_sub(first_rank.into()));
    }
    block.sync();

    let ranking = cursors.ranking();
    for row in 0..ROWS {
        let part = ranks[row];
        ranks[row] = ranking.next_rank(part);
        sorted.cast::<K>().at(ranks[row]).write(tile[row][0].decode(params.recoding));
        sorted_parts.at(ranks[row]).write(part as u8);
    }
    let available = len.saturating_sub(warp_start).into();
    let tile: Tile<V, ROWS, 1> = if has_values() {
        tile::load(values.at(warp_start.into()), available, V::zeroed())
    } else {
        let first = span.start() - span.segment.start + u64::from(warp_start + thread % WARP_SIZE);
        core::array::from_fn(|row| [index_value(first + u64::from(tile::len(row, 1)))])
    };
    block.sync();

    // Padding has the last key and came last, so it has stayed last.
    let (keys_out, values_out) =
        params.buffer(span.segment.is_at(Location::Alternate)).at::<K, V>(0);
    write_tile::<K, ROWS>(sorted.cast(), sorted_parts, len - start, keys_out);
    if size_of::<V>() != 0 {
        block.sync();
        for row in 0..ROWS {
            sorted.cast::<V>().at(ranks[row]).write(tile[row][0]);
        }
        block.sync();
        write_tile::<V, ROWS>(sorted.cast(), sorted_parts, len - start, values_out);
    }
    next + u64::from(count)
}

/// # Safety
/// The whole tile and its parts may be read, and the first `present` items written.
#[inline(always)]
unsafe fn write_tile<T: Pod, const ROWS: usize>(
    sorted: Shared<T>,
    sorted_parts: Shared<u8>,
    present: u32,
    target: Global<T>,
) {
    let thread = thread_idx_x();
    for row in 0..ROWS as u32 {
        let rank = row * THREADS + thread;
        let shift = positions().item(sorted_parts.at(rank).read().into()).read();
        let item = sorted.at(rank).read();
        if rank < present {
            target.at(shift.wrapping_add(rank.into())).write(item);
        }
    }
}

/// Loads a warp's keys from `start` on, padded with the last key.
///
/// # Safety
/// `len` keys may be read.
#[inline(always)]
unsafe fn load_keys<K: Key, const ROWS: usize>(
    params: &Params,
    keys: Global<K>,
    start: u32,
    len: u32,
) -> Tile<K, ROWS, 1> {
    let (available, padding) = (len.saturating_sub(start), K::LAST.decode(params.recoding));
    let numbers = tile::load::<K, ROWS, 1>(keys.at(start.into()), available.into(), padding);
    numbers.map(|[number]| [number.encode(params.recoding)])
}
