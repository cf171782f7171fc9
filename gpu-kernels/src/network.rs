//! Batcher's odd-even merge sort, a network of comparisons that threads make side by side.

use core::cmp::Ordering;

use bytemuck::Pod;

use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::Shared;

/// Sorts `len` items with a group of `threads`, of which this is number `thread`. `sync` is the
/// group's barrier, which comes first and last.
///
/// # Safety
/// The items are in bounds.
#[inline(always)]
pub unsafe fn sort<T: Pod>(
    (items, len): (Shared<T>, u32),
    (thread, threads): (u32, u32),
    sync: impl Fn(),
    compare: impl Fn(&T, &T) -> Ordering,
) {
    // The length is opaque so that the loops stay rolled.
    let len = opaque(len);
    let comparators = len.next_power_of_two() / 2;
    sync();
    let mut sorted_run = 1;
    while sorted_run < len {
        let mut distance = sorted_run;
        while distance > 0 {
            let mut comparator = thread;
            while comparator < comparators {
                // Items past the end count as the greatest, so they would never move.
                if let Some([low, high]) = pair(comparator, sorted_run, distance)
                    && high < len
                {
                    let (first, second) = (items.at(low).read(), items.at(high).read());
                    if compare(&first, &second).is_gt() {
                        items.at(low).write(second);
                        items.at(high).write(first);
                    }
                }
                comparator += threads;
            }
            sync();
            distance /= 2;
        }
        sorted_run *= 2;
    }
}

/// The most comparators in the network of up to 32 items.
const MAX_COMPARATORS: usize = 191;

/// The network for `len` items in one thread's registers, and how many comparators it has. They
/// come merge by merge, the shortest runs first.
pub const fn comparators(len: usize) -> ([[u8; 2]; MAX_COMPARATORS], usize) {
    let (mut pairs, mut count, len) = ([[0; 2]; MAX_COMPARATORS], 0, len as u32);
    let (mut sorted_run, mut distance, mut comparator) = (1, 1, 0);
    while sorted_run < len {
        if let Some([low, high]) = pair(comparator, sorted_run, distance)
            && high < len
        {
            pairs[count] = [low as u8, high as u8];
            count += 1;
        }
        comparator = (comparator + 1) % (len.next_power_of_two() / 2);
        if comparator == 0 && distance > 1 {
            distance /= 2;
        } else if comparator == 0 {
            sorted_run *= 2;
            distance = sorted_run;
        }
    }
    (pairs, count)
}

/// How many of the [`comparators`] of `len` items, a power of two, sort each run of `1 << bits`.
pub const fn comparators_of_runs(len: usize, bits: u32) -> usize {
    comparators(1 << bits).1 * (len >> bits)
}

/// The places that a comparator orders, in the step at `distance` of merging two sorted runs.
#[inline(always)]
const fn pair(comparator: u32, sorted_run: u32, distance: u32) -> Option<[u32; 2]> {
    let place = 2 * comparator - (comparator & (distance - 1));
    if distance == sorted_run {
        return Some([place, place + distance]);
    }
    // Later steps leave out both ends of the merged run.
    if comparator & (sorted_run - 1) >= distance { Some([place - distance, place]) } else { None }
}
