//! The sort's first launch: counts the digits at every level in one reading of the keys.
//!
//! Digits are the bytes of the key after a rotation by the phase. The last byte then holds both
//! the lowest level and the highest, whose counts are sums of its own.

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;

use super::census::{self, Census};
use super::digits::{Greatest, KeyRange, MAX_LEVELS, levels, levels_of, shift_of};
use super::plan::{Findings, Plan, Tally};
use super::{Control, Params};
use crate::intrinsics::bits::{byte_permute, opaque, word};
use crate::intrinsics::memory::{
    Shared, VECTOR_BYTES, dynamic_shared_bytes, dynamic_shared_mem, field,
};
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::kernels::key::Key;
use crate::kernels::sample;
use crate::kernels::sort::tuning::{HISTOGRAM_THREADS as THREADS, RADIX, RADIX_BITS};
use crate::warp::tile;
use crate::{Block, Monoid, Sum, static_shared};

/// A counter for each value and bank. Bank `b` counts byte `b % bytes`, and the lanes of a warp
/// visit the bytes in different orders, so no two ever meet in a bank.
type Counters = [[u32; WARP_SIZE as usize]; RADIX];
/// The count of each digit at each level, and then those of the last byte.
type Totals = [[u64; RADIX]; MAX_LEVELS + 1];

/// The least shared memory of a block.
pub const SHARED_BYTES: usize = size_of::<Counters>();

/// Some key lies outside the range that was guessed.
const OUTLIER: u32 = 1;
/// Keys differ in bits that do not decide their order.
const PAYLOAD: u32 = 2;

/// The first blocks of the grid, which take the census of one level each and count nothing.
pub const fn census_blocks(key_bytes: usize) -> u32 {
    levels_of(key_bytes)
}

/// Finds where each digit starts in the output of each pass, makes the plan, and clears what the
/// later launches need cleared.
///
/// # Safety
/// Blocks have `HISTOGRAM_THREADS`, and either [`SHARED_BYTES`] or the table of the census, whichever
/// is more. Those after the [`census_blocks`] have fewer than 2^32 keys each.
#[inline(always)]
pub unsafe fn histogram<K: Key, const ROWS: usize, const RUN: usize>(params: Params) {
    let block = Block::of::<THREADS, 1>();
    let params = params.counted();
    if params.len == 0 {
        if block_idx_x() == 0 && thread_idx_x() == 0 {
            field!(params.control, Control, plan).write(Plan::zeroed());
            field!(params.control, Control, tickets).item(0).write(0);
        }
        return;
    }
    let (guess, surprises) = (static_shared!(guess: KeyRange), static_shared!(surprises: u32));
    let first_key = params.input.keys.cast::<K>().read().encode(params.recoding);
    let is_census = block_idx_x() < census_blocks(size_of::<K>());
    // The block's first keys are on their way during the guess.
    let first = match is_census {
        true => sample::index(params.len, thread_idx_x()),
        false => first_tile::<K, ROWS, RUN>() + u64::from(lane_id()) * (ROWS * RUN) as u64,
    };
    params.input.keys.cast::<K>().at(first.min(params.len - 1)).prefetch();
    if warp_id() == 0 {
        let range = KeyRange::guess::<K>(block.warp(), &params);
        if lane_id() == 0 {
            guess.write(range);
            surprises.write(0);
        }
    }
    clear_shared(if is_census { dynamic_shared_bytes() } else { SHARED_BYTES as u32 });
    block.sync();

    let range = guess.read();
    if is_census {
        let census = census::take::<K>(block, &params, shift_of(range.phase, block_idx_x()));
        if thread_idx_x() == 0 {
            field!(params.control, Control, censuses).item(block_idx_x().into()).write(census);
        }
    } else {
        clear_states::<K>(&params);
        let found = count::<K, ROWS, RUN>(block, &params, range, first_key);
        if found != 0 && lane_id() == 0 {
            surprises.atomic().fetch_or(found, Relaxed);
        }
        block.sync();
        publish::<K>(&params, surprises.read());
        block.sync();
    }
    if block.is_last(field!(params.control, Control, arrivals).item(0)) {
        let padding = params.len.next_multiple_of(tile::len(ROWS, RUN).into()) - params.len;
        conclude(block, &params, range, first_key, padding);
    }
}

/// # Safety
/// The whole block calls this, and has so many bytes.
#[inline(always)]
unsafe fn clear_shared(bytes: u32) {
    let mut at = thread_idx_x();
    while at < bytes / VECTOR_BYTES as u32 {
        dynamic_shared_mem::<[u32; 4]>().at(at).write_vector([0; 4]);
        at += opaque(THREADS);
    }
}

/// Clears the look-back states of the passes.
///
/// # Safety
/// All counting blocks call this.
#[inline(always)]
unsafe fn clear_states<K>(params: &Params) {
    let mut at = u64::from(counting_block::<K>() * THREADS + thread_idx_x());
    while at < u64::from(params.tiles) * (RADIX as u64 / 2) {
        params.states.cast::<[u64; 2]>().at(at).write_vector([0; 2]);
        at += u64::from(counting_blocks::<K>() * THREADS);
    }
}

#[inline(always)]
fn counting_block<K>() -> u32 {
    block_idx_x() - census_blocks(size_of::<K>())
}

#[inline(always)]
fn counting_blocks<K>() -> u32 {
    grid_dim_x() - census_blocks(size_of::<K>())
}

/// Where this warp of a counting block starts.
#[inline(always)]
fn first_tile<K, const ROWS: usize, const RUN: usize>() -> u64 {
    let warp = warp_id() * counting_blocks::<K>() + counting_block::<K>();
    u64::from(warp) * u64::from(tile::len(ROWS, RUN))
}

/// Counts this warp's share of the keys, and returns its surprises. The last tile is padded with
/// the first key.
///
/// # Safety
/// The whole block calls this, with clear counters.
#[inline(always)]
unsafe fn count<K: Key, const ROWS: usize, const RUN: usize>(
    block: Block,
    params: &Params,
    range: KeyRange,
    first_key: K,
) -> u32 {
    let counters = dynamic_shared_mem::<Counters>();
    let warp_tile = u64::from(tile::len(ROWS, RUN));
    let (mut differing, mut distances) = (K::FIRST, K::FIRST);
    let mut at = first_tile::<K, ROWS, RUN>();
    while at < params.len {
        let keys = params.input.keys.cast::<K>().at(at);
        let padding = first_key.decode(params.recoding);
        let tile = tile::load::<K, ROWS, RUN>(keys, params.len - at, padding);
        for row in 0..ROWS {
            for item in 0..RUN {
                let key = tile[row][item].encode(params.recoding);
                differing = differing | key ^ first_key;
                let key = key & K::narrow(params.bits);
                distances = distances | key.minus(K::narrow(range.origin));
                let words = rotated_words(key, range.phase, lane_id() & 4 != 0);
                for turn in 0..size_of::<K>() as u32 {
                    let bank = lane_id() ^ turn;
                    counters
                        .item(byte_of(words[turn as usize / 4], bank % 4))
                        .item(bank)
                        .increment();
                }
            }
        }
        at += u64::from(counting_blocks::<K>() * (THREADS / WARP_SIZE)) * warp_tile;
    }
    let any = |holds: bool| u32::from(block.warp().ballot(holds) != 0);
    any(range.is_beyond(distances.widen())) * OUTLIER
        + any(differing.widen() & !params.bits != 0) * PAYLOAD
}

/// The words of `key` after a rotation to the right by `phase`. A narrow key is repeated to fill them.
#[inline(always)]
fn rotated_words<K: Key>(key: K, phase: u32, is_swapped: bool) -> [u32; 2] {
    let copies = const { if K::BITS < u32::BITS { u32::MAX / ((1 << K::BITS) - 1) } else { 1 } };
    let (low, high) = (word(&key, 0) * copies, word(&key, size_of::<K>() / 8) * copies);
    let (low, high) = if is_swapped { (high, low) } else { (low, high) };
    let funnel = |low: u32, high: u32| ((u64::from(high) << 32 | u64::from(low)) >> phase) as u32;
    [funnel(low, high), funnel(high, low)]
}

#[inline(always)]
fn byte_of(word: u32, byte: u32) -> u32 {
    // Byte 4 is a zero, which fills the three upper bytes.
    byte_permute(word, 0, 0x4440 | byte)
}

/// How many cells a thread has in the table of bytes and values, if it has any.
const fn own_cells<K>() -> usize {
    (size_of::<K>() * RADIX).div_ceil(THREADS as usize)
}

#[inline(always)]
fn has_cells<K>() -> bool {
    (thread_idx_x() as usize) < size_of::<K>() * RADIX
}

/// The byte and the value of one of those.
#[inline(always)]
fn own_cell(index: usize) -> (u32, u32) {
    ((index as u32 * THREADS + thread_idx_x()) / RADIX as u32, thread_idx_x() % RADIX as u32)
}

/// Adds the block's counts and surprises to the grid's.
///
/// # Safety
/// The whole block calls this, and has counted.
#[inline(always)]
unsafe fn publish<K: Key>(params: &Params, surprises: u32) {
    let bytes = size_of::<K>() as u32;
    for (byte, value) in (0..own_cells::<K>()).filter(|_| has_cells::<K>()).map(own_cell) {
        let mut count = 0;
        for copy in 0..WARP_SIZE / bytes {
            let bank = ((copy + lane_id()) * bytes + byte) % WARP_SIZE;
            count += dynamic_shared_mem::<Counters>().item(value).item(bank).read();
        }
        if count != 0 {
            let total =
                field!(params.control, Control, counts).item(byte.into()).item(value.into());
            total.atomic().fetch_add(count.into(), Relaxed);
        }
    }
    if surprises != 0 && thread_idx_x() == 0 {
        field!(params.control, Control, surprises).item(0).atomic().fetch_or(surprises, Relaxed);
    }
}

/// Writes the starts and the plan. The first key was counted `padding` more times.
///
/// # Safety
/// The whole of the last block calls this, and its shared memory is free.
#[inline(always)]
unsafe fn conclude<K: Key>(
    block: Block,
    params: &Params,
    range: KeyRange,
    first_key: K,
    padding: u64,
) {
    let (control, totals) = (params.control, dynamic_shared_mem::<Totals>());
    let censuses = static_shared!(censuses: [Census; MAX_LEVELS]);
    let tallies = static_shared!(tallies: [Tally; MAX_LEVELS]);
    let surprises = field!(control, Control, surprises).item(0).read();
    if thread_idx_x() < levels::<K>() {
        let census = field!(control, Control, censuses).item(thread_idx_x().into()).read();
        censuses.item(thread_idx_x()).write(census);
    }
    collect::<K>(block, params, range.phase, first_key & K::narrow(params.bits), padding);

    // Each warp has a level.
    let (level, is_in_range) = (warp_id(), surprises & OUTLIER == 0);
    let first_digit = if is_in_range { range.first_digit::<K>() } else { 0 };
    if level < levels::<K>() {
        let tally = tally(block, totals.item(level));
        if lane_id() == 0 {
            let is_implied = is_in_range && level > range.top || level == 0 && range.phase == 0;
            let commonest = if is_implied { params.len } else { tally.commonest };
            tallies.item(level).write(Tally { commonest, ..tally });
        }
    }
    block.sync();

    if warp_id() == 0 {
        let findings = Findings {
            levels: levels::<K>(),
            range,
            first_digit,
            has_payload: surprises & PAYLOAD != 0,
            tally: |level| tallies.item(level).read(),
            census: |level| censuses.item(level).read(),
        };
        Plan::choose(block.warp(), params, &findings, field!(control, Control, plan));
    } else if let level = warp_id() - 1
        && level < levels::<K>()
    {
        write_starts(
            block,
            params,
            level,
            totals.item(level),
            if level == range.top { first_digit } else { 0 },
        );
    } else if thread_idx_x() == THREADS - 1 {
        field!(control, Control, surprises).item(0).write(0);
        field!(control, Control, tickets).item(0).write(0);
        field!(control, Control, written).item(0).write(0);
        field!(control, Control, methods).write(0);
        super::Schedule::reset(field!(control, Control, schedule));
    }
}

/// Moves the grid's counts into [`Totals`], and ends with a barrier.
///
/// # Safety
/// As for [`conclude`].
#[inline(always)]
unsafe fn collect<K: Key>(block: Block, params: &Params, phase: u32, first_key: K, padding: u64) {
    let (totals, top) = (dynamic_shared_mem::<Totals>(), levels::<K>() - 1);
    let count_of = |(byte, value): (u32, u32)| {
        field!(params.control, Control, counts).item(byte.into()).item(value.into())
    };
    let mut counts = [0; own_cells::<u64>()];
    for index in (0..own_cells::<K>()).filter(|_| has_cells::<K>()) {
        counts[index] = count_of(own_cell(index)).read();
    }
    let [low, high] = rotated_words(first_key, phase, false);
    for index in (0..own_cells::<K>()).filter(|_| has_cells::<K>()) {
        let ((byte, value), count) = (own_cell(index), counts[index]);
        count_of((byte, value)).write(0);
        let is_padding = value == byte_of(if byte < 4 { low } else { high }, byte % 4);
        let row = byte + 1 + u32::from(byte + 1 == top && phase > 0);
        totals.item(row).item(value).write(count - if is_padding { padding } else { 0 });
    }
    if thread_idx_x() < RADIX as u32 && phase == 0 {
        totals.item(0).item(thread_idx_x()).write(0);
    }
    block.sync();
    if phase > 0 {
        let (digit, top_bits) = (thread_idx_x() % RADIX as u32, RADIX_BITS - phase);
        let (level, mut value, step, end) = match thread_idx_x() < RADIX as u32 {
            true => (0, digit << top_bits, 1, (digit + 1) << top_bits),
            false => (top, digit, 1 << top_bits, if digit >> top_bits == 0 { !0 } else { 0 }),
        };
        if thread_idx_x() < 2 * RADIX as u32 {
            let mut total = 0;
            while value < end.min(RADIX as u32) {
                total += totals.item(top + 1).item(value).read();
                value += opaque(step);
            }
            totals.item(level).item(digit).write(total);
        }
        block.sync();
    }
}

const DIGIT_ROWS: usize = RADIX / WARP_SIZE as usize;

/// # Safety
/// The whole warp calls this, and may read the `counts`.
#[inline(always)]
unsafe fn tally(block: Block, counts: Shared<[u64; RADIX]>) -> Tally {
    let (mut extremes, mut has_gap) = ([0; 2], false);
    for row in 0..DIGIT_ROWS as u32 {
        let count = counts.item(row * WARP_SIZE + lane_id()).read();
        // Negation turns the order round, but for 0.
        extremes = Greatest::<u64, 2>::combine(extremes, [count, count.wrapping_neg()]);
        has_gap |= count == 0;
    }
    let [commonest, negated] = block.warp().reduce::<Greatest<u64, 2>>(extremes);
    let has_gap = block.warp().ballot(has_gap) != 0;
    Tally { commonest, rarest: if has_gap { negated.wrapping_neg() } else { 0 } }
}

/// Writes where each digit of a level starts.
///
/// # Safety
/// The whole warp calls this, and may read the `counts`.
#[inline(always)]
unsafe fn write_starts(
    block: Block,
    params: &Params,
    level: u32,
    counts: Shared<[u64; RADIX]>,
    first_digit: u32,
) {
    let starts = field!(params.control, Control, starts).item(level.into());
    let mut earlier = 0;
    for row in 0..DIGIT_ROWS as u32 {
        let digit = (first_digit + row * WARP_SIZE + lane_id()) % RADIX as u32;
        let scanned = block.warp().scan::<Sum<u64>>(counts.item(digit).read());
        starts.item(digit.into()).write(earlier + scanned.prefix);
        earlier += scanned.total;
    }
}
