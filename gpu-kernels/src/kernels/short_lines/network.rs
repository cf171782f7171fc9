//! Sorting each line of a tile of words, with a thread's slots in its registers.
//!
//! A thread sorts its own run with Batcher's odd-even network. Longer lines then take bitonic merges.
//! Every comparison is between two registers: shared memory turns the tile so that the bits of a
//! slot which the next steps pair are those that count a thread's registers.

use core::ops::Range;

use super::tuning::{RUN, RUN_BITS};
use crate::Block;
use crate::intrinsics::bits::{multiply_add, multiply_high, opaque};
use crate::intrinsics::memory::Shared;
use crate::intrinsics::thread::{block_dim_x, no_unroll, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::network::{comparators, comparators_of_runs};

/// The bits that count the slots of a warp.
pub const WARP_BITS: u32 = RUN_BITS + WARP_SIZE.ilog2();

pub type Run = [u32; RUN];

/// Where shared memory keeps a slot. With a gap after each run, no turn has bank conflicts.
#[inline(always)]
pub const fn padded(slot: u32) -> u32 {
    slot + slot / RUN as u32
}

/// The slot that is kept at `place`.
#[inline(always)]
pub fn unpadded(place: u32) -> u32 {
    place - multiply_high(place, u32::MAX / (RUN as u32 + 1) + 1)
}

/// Sorts each line of `1 << bits` slots. Threads have consecutive runs, before and after. A warp that
/// `is_padding`, in a line of several, gives its words up for the greatest.
///
/// # Safety
/// The whole block calls this, and may use a [`padded`] word of `exchange` for each slot.
#[inline(always)]
pub unsafe fn sort(
    block: Block,
    run: &mut Run,
    (bits, is_padding): (u32, bool),
    exchange: Shared<u32>,
) {
    // A stretch that must fall is sorted as its complement.
    let falls = |level: u32| level < bits && thread_idx_x() >> (level - RUN_BITS) & 1 != 0;
    let mut level = if is_padding { WARP_BITS } else { RUN_BITS };
    if is_padding {
        *run = [if falls(level) { 0 } else { u32::MAX }; RUN];
    } else {
        if bits > RUN_BITS {
            complement_if(falls(level), run);
        }
        sort_own(run, bits);
    }
    // All ones, in a form that ptxas cannot fold away.
    let minus_one = block.warp().ballot(true);

    let by_thread = (exchange.at(padded(thread_idx_x() << RUN_BITS)), 1);
    let by_warp = (exchange.at(padded(warp_id() << WARP_BITS) + lane_id()), padded(WARP_SIZE));
    while level < bits {
        no_unroll();
        level += opaque(1);
        complement_if(falls(level - 1) != falls(level), run);
        write(by_thread, run);
        if level > WARP_BITS {
            // Each use takes the step anew, or LLVM would keep the address of every register.
            let by_block = || (exchange.at(padded(thread_idx_x())), opaque(padded(block_dim_x())));
            let thread_bits = block_dim_x().trailing_zeros();
            block.sync();
            *run = read(by_block());
            merge_steps(run, WARP_BITS - thread_bits..level - thread_bits, order_by_sum(minus_one));
            write(by_block(), run);
            block.sync();
        } else {
            block.warp().sync();
        }
        *run = read(by_warp);
        merge_steps(run, 0..level - RUN_BITS, order_by_sum(minus_one));
        write(by_warp, run);
        block.warp().sync();
        *run = read(by_thread);
        merge_steps(run, 0..RUN_BITS, order);
    }
}

/// Sorts each stretch of `1 << bits` words of a thread. `N` is a power of two, up to a run.
#[inline(always)]
pub fn sort_own<const N: usize>(run: &mut [u32; N], bits: u32) {
    let (pairs, _) = const { comparators(N) };
    let ends = const {
        let (mut ends, mut level) = ([0; RUN_BITS as usize + 1], 1);
        while level <= N.ilog2() {
            ends[level as usize] = comparators_of_runs(N, level);
            level += 1;
        }
        ends
    };
    for level in 0..N.ilog2() as usize {
        if (level as u32) < bits {
            for pair in ends[level]..ends[level + 1] {
                order(run, pairs[pair].map(usize::from));
            }
        }
    }
}

/// The steps of a bitonic merge that pair registers by these `bits`.
#[inline(always)]
fn merge_steps(run: &mut Run, bits: Range<u32>, order: impl Fn(&mut Run, [usize; 2])) {
    for bit in (0..RUN_BITS).rev() {
        if bits.contains(&bit) {
            for low in 0..RUN {
                if low >> bit & 1 == 0 {
                    order(run, [low, low | 1 << bit]);
                }
            }
        }
    }
}

#[inline(always)]
fn order<const N: usize>(run: &mut [u32; N], [low, high]: [usize; 2]) {
    (run[low], run[high]) = (run[low].min(run[high]), run[low].max(run[high]));
}

/// [`order`], with the greater word as the sum less the lesser. Those are multiply-adds, which take
/// work from the logic unit.
#[inline(always)]
fn order_by_sum(minus_one: u32) -> impl Fn(&mut Run, [usize; 2]) {
    let one = opaque(minus_one.wrapping_neg());
    move |run, [low, high]| {
        let sum = multiply_add(run[low], one, run[high]);
        run[low] = run[low].min(run[high]);
        run[high] = multiply_add(run[low], minus_one, sum);
    }
}

/// As a multiply-add it runs beside the logic unit, which the comparisons keep full.
#[inline(always)]
fn complement_if(condition: bool, run: &mut Run) {
    let mask = u32::from(condition).wrapping_neg();
    let sign = opaque(mask | 1);
    for word in run {
        *word = word.wrapping_mul(sign).wrapping_add(mask);
    }
}

/// # Safety
/// A run of words, `step` apart from `first` on, may be written.
#[inline(always)]
unsafe fn write((first, step): (Shared<u32>, u32), run: &Run) {
    for register in 0..RUN {
        first.at(register as u32 * step).write(run[register]);
    }
}

/// # Safety
/// Such words may be read.
#[inline(always)]
unsafe fn read((first, step): (Shared<u32>, u32)) -> Run {
    core::array::from_fn(|register| first.at(register as u32 * step).read())
}
