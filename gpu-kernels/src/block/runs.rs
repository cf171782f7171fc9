//! Writing a tile that is sorted in shared memory to its scattered places in global memory.

use bytemuck::{Pod, Zeroable};

use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Global, LINE_BYTES, Shared};
use crate::intrinsics::thread::no_unroll;
use crate::intrinsics::warp::{FULL_MASK, WARP_SIZE, lane_id, warp_id, warp_vote_ballot};
use crate::warp::RADIX;

/// Rows of a run that a warp has in flight.
const BATCH: u32 = 4;

/// Starting a run takes a warp as long as writing this many items.
pub const RUN_COST: u32 = 256;

/// Items that are neighbours both in the sorted tile and in the output.
#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Run {
    /// What to add, wrapping, to a place in the tile to get the place in the output.
    pub shift: u64,
    /// The run's first place in the tile.
    pub start: u16,
    /// The place after its last.
    pub end: u16,
    /// [`RUN_COST`] for it and each earlier run that is not empty.
    pub overhead: u32,
}

/// Writes every run to `output`, passing items through `convert`.
///
/// Stores follow the cache lines of the output, so that L2 gets each line in one piece. Each warp
/// takes a `share` of the work, which is the places and the overheads together.
///
/// # Safety
/// The whole block calls this with the same arguments, and its shares cover the runs. Each run may
/// be read in `sorted` and written in `output`.
#[inline(always)]
pub unsafe fn write_runs<T: Pod>(
    runs: Shared<[Run; RADIX]>,
    sorted: Shared<T>,
    share: u32,
    output: Global<T>,
    convert: impl Fn(T) -> T,
) {
    let own_part = |index: u32| {
        let run = runs.item(index).read();
        let place_at = |warp: u32| (warp * share).saturating_sub(run.overhead);
        let start = place_at(warp_id()).max(run.start.into());
        (start..place_at(warp_id() + 1).min(run.end.into()), run.shift)
    };
    // The bound is opaque so that LLVM, too, leaves the loop rolled.
    for group in 0..opaque(RADIX as u32 / WARP_SIZE) {
        no_unroll();
        let (candidate, _) = own_part(group * WARP_SIZE + lane_id());
        let mut pending = warp_vote_ballot(FULL_MASK, candidate.start < candidate.end);
        while pending != 0 {
            let (run, shift) = own_part(group * WARP_SIZE + pending.trailing_zeros());
            pending &= pending - 1;
            let target = output.at(shift.wrapping_add(run.start.into()));
            copy(sorted.at(run.start), target, run.end - run.start, &convert);
        }
    }
}

/// Copies `len` items, with each store of the warp aligned in `target`.
///
/// # Safety
/// The whole warp calls this, and may read and write the items.
#[inline(always)]
pub unsafe fn copy<T: Pod>(
    source: Shared<T>,
    target: Global<T>,
    len: u32,
    convert: impl Fn(T) -> T,
) {
    let skew = target.address() as u32 % LINE_BYTES / size_of::<T>() as u32 % WARP_SIZE;
    let mut first = lane_id() as i32 - skew as i32;
    loop {
        no_unroll();
        let (from, to) = (source.at(first as u32), target.at(first as u64));
        // Places before the run wrap to large numbers.
        let is_inside = |row: u32| (first as u32).wrapping_add(row * WARP_SIZE) < len;
        let mut items = [T::zeroed(); BATCH as usize];
        for row in 0..BATCH {
            if is_inside(row) {
                items[row as usize] = from.at(row * WARP_SIZE).read();
            }
        }
        for row in 0..BATCH {
            if is_inside(row) {
                to.at((row * WARP_SIZE).into()).write(convert(items[row as usize]));
            }
        }
        first += (BATCH * WARP_SIZE) as i32;
        if first - lane_id() as i32 >= len as i32 {
            break;
        }
    }
}
