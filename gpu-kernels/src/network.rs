//! Batcher's odd-even merge sort, a network of comparisons that threads make side by side.

use core::cmp::Ordering;

use bytemuck::Pod;

use crate::SharedSlice;
use crate::intrinsics::bits::opaque;

/// Sorts `items` with a group of `threads`, of which this is number `thread`. `sync` is the
/// group's barrier, which comes first and last.
#[inline(always)]
pub fn sort<T: Pod>(
    items: SharedSlice<T>,
    (thread, threads): (u32, u32),
    sync: impl Fn(),
    compare: impl Fn(&T, &T) -> Ordering,
) {
    // The length is opaque so that the loops stay rolled.
    let len = opaque(items.len() as u32);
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
                    && high < items.len()
                {
                    let (first, second) = (items.read(low), items.read(high));
                    if compare(&first, &second).is_gt() {
                        items.write(low, second);
                        items.write(high, first);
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

/// The places that a comparator orders, in the step at `distance` of merging two sorted runs.
#[inline(always)]
fn pair(comparator: u32, sorted_run: u32, distance: u32) -> Option<[usize; 2]> {
    let place = 2 * comparator - (comparator & (distance - 1));
    if distance == sorted_run {
        return Some([place as usize, (place + distance) as usize]);
    }
    // Later steps leave out both ends of the merged run.
    (comparator & (sorted_run - 1) >= distance)
        .then(|| [(place - distance) as usize, place as usize])
}
