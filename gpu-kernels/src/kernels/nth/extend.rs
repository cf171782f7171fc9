//! What the last block of a launch makes of the counts: longer prefixes, and in the end the results.

use super::tuning::THREADS;
use super::{COUNTERS, Digit, Params, State};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Shared, field};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::kernels::key::Key;
use crate::kernels::positions::Threshold;
use crate::unrolled::own_of;
use crate::{Block, Sum};

/// The counts of each thread.
const OWN: usize = COUNTERS / THREADS as usize;

/// Adds the `digit` to each rank's prefix. Before it, the bits of `unknown` were.
///
/// # Safety
/// The whole of the last block calls this, and may use a word of `sums` for each thread.
#[inline(always)]
pub(super) unsafe fn extend<K: Key>(
    block: Block,
    params: &Params,
    digit: Digit<K>,
    unknown: u64,
    sums: Shared<u64>,
) {
    let (state, thread, is_first) = (params.state, thread_idx_x(), params.number == 0);
    let counts = field!(state, State, counts).cast::<[u64; OWN]>();
    let own = counts.at(thread.into()).read_vector();
    sums.at(thread).write(block.scan::<Sum<u64>>(own.iter().sum()).prefix);
    let digit_mask = u64::from(digit.mask()) << digit.shift;
    let known = digit.known.widen() | digit_mask;
    let (unknown, has_nan) = match is_first {
        true => {
            let greatest = field!(state, State, greatest).read();
            (field!(state, State, varying).read() & !known, greatest > params.last_number)
        }
        false => (unknown & !known, field!(state, State, has_nan).read() != 0),
    };
    block.sync();

    let (rank, mut found) = (own_of(&params.ranks, thread), (0, 0));
    if thread < params.count {
        let prefix = field!(state, State, prefixes).item(thread.into());
        let remainder = field!(state, State, remainders).item(thread.into());
        let (old, rest) = if is_first { (0, rank) } else { (prefix.read(), remainder.read()) };
        let [group] = digit.groups([K::narrow(old)]);
        let wanted = sums.at((group.unwrap_or(0) << digit.bits) / OWN as u32).read() + rest;
        let (mut owner, mut step) = (0, opaque(THREADS / 2));
        while step > 0 {
            no_unroll();
            owner += if sums.at(owner + step).read() <= wanted { step } else { 0 };
            step /= 2;
        }
        let (mut counter, mut rest) = (owner * OWN as u32, wanted - sums.at(owner).read());
        let mut is_past = false;
        for count in counts.at(owner.into()).read_vector() {
            is_past |= rest < count;
            (counter, rest) = if is_past { (counter, rest) } else { (counter + 1, rest - count) };
        }
        found = (old | u64::from(counter & digit.mask()) << digit.shift, rest);
        prefix.write(found.0);
        remainder.write(rest);
    }
    block.sync();

    counts.at(thread.into()).write_vector([0; OWN]);
    if thread == 0 {
        field!(state, State, known).write(known);
        field!(state, State, unknown).write(unknown);
        field!(state, State, has_nan).write(has_nan.into());
        field!(state, State, varying).write(0);
        field!(state, State, greatest).write(0);
    }
    if unknown == 0 {
        let shared_bits = params.input.cast::<K>().read().encode(params.recoding).widen() & !known;
        let (key, ties) = (found.0 | shared_bits, found.1 + 1);
        if thread == 0 {
            field!(state, State, threshold).write(Threshold { key, below: rank + 1 - ties, ties });
        }
        write_results(block, params, K::narrow(key).decode(params.recoding), has_nan);
    }
}

/// # Safety
/// The whole block calls this. Each of the first threads has the `item` of its rank.
#[inline(always)]
unsafe fn write_results<K: Key>(block: Block, params: &Params, item: K, has_nan: bool) {
    let (thread, number) = (thread_idx_x(), params.format.to_f64(item.widen()));
    if thread < params.count && !params.items.is_null() {
        params.items.cast().at(thread.into()).write(item);
    }
    let (low, high) = (number, block.warp().shuffle_xor(number, 1));
    if thread < params.count && thread % 2 == 0 && !params.quantiles.is_null() {
        let (fraction, gap) = (own_of(&params.fractions, thread / 2), high - low);
        // NumPy's formula, except that an infinity which needs no interpolation stays one.
        let quantile = match () {
            () if has_nan => f64::NAN,
            () if fraction == 0.0 || low == high => low,
            () if fraction < 0.5 => low + gap * fraction,
            () => high - gap * (1.0 - fraction),
        };
        params.quantiles.at((thread / 2).into()).write(quantile);
    }
}
