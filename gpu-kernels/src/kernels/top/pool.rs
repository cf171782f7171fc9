//! The candidates that a block holds in shared memory, and finding the best of them.

use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;

use super::candidate::{Candidate, Extremes};
use super::sampling::Sampling;
use super::source::Source;
use super::tuning::{BINS, SAMPLE_BATCH};
use crate::intrinsics::memory::{Shared, dynamic_shared_mem};
use crate::intrinsics::thread::{block_dim_x, no_unroll, thread_idx_x};
use crate::intrinsics::warp::{FULL_MASK, lane_id};
use crate::kernels::key::Key;
use crate::kernels::sample;
use crate::{Block, Sum, static_shared};

/// The shared memory of a block: its bins, and `room` candidates.
pub const fn shared_bytes(threads: u32, room: u32, candidate_bytes: usize) -> usize {
    threads as usize * size_of::<[u32; BINS]>() + room as usize * candidate_bytes
}

/// The whole block calls each method with the same arguments, and each ends behind a barrier.
#[derive(Clone, Copy)]
pub(super) struct Pool<E> {
    block: Block,
    bins: Shared<[u32; BINS]>,
    pub candidates: Shared<E>,
    room: u32,
}

#[allow(clippy::missing_safety_doc, reason = "the type states the contract")]
impl<E: Candidate> Pool<E> {
    /// The block has [`shared_bytes`] for `room`.
    #[inline(always)]
    pub unsafe fn new(block: Block, room: u32) -> Self {
        let bins = dynamic_shared_mem::<[u32; BINS]>();
        Self { block, bins, candidates: bins.at(block_dim_x()).cast(), room }
    }

    /// Draws one candidate from each of so many equal strata, and returns the bound that they give.
    #[inline(always)]
    pub unsafe fn sample<K: Key>(self, source: Source<K, E>, sampling: Sampling, seed: u64) -> E {
        let Sampling { samples, rank } = sampling;
        let edge = |number: u32| (source.len * u64::from(number)) >> samples.trailing_zeros();
        let mut first = thread_idx_x();
        while first < samples {
            no_unroll();
            let number = |step: usize| first + step as u32 * block_dim_x();
            let drawn = source.read::<SAMPLE_BATCH>(core::array::from_fn(|step| {
                let number = number(step).min(samples - 1);
                edge(number)
                    + sample::below(edge(number + 1) - edge(number), seed + u64::from(number))
            }));
            for step in 0..SAMPLE_BATCH {
                if number(step) < samples {
                    self.candidates.at(number(step)).write(drawn[step]);
                }
            }
            first = number(SAMPLE_BATCH);
        }
        // Each thread goes on to read only those that it has written.
        self.bound_of_best(samples, rank)
    }

    /// Adds the candidates of `range` that meet `bound` to the `held` ones. Returns how many there
    /// are then; if that is more than the room, all are lost.
    #[inline(always)]
    pub unsafe fn add<K: Key>(
        self,
        source: Source<K, E>,
        range: Range<u64>,
        bound: E,
        held: u32,
    ) -> u32 {
        let counter = static_shared!(added: u32);
        if thread_idx_x() == 0 {
            counter.write(held);
        }
        self.block.sync();
        let reserve = |count: u32| counter.atomic().fetch_add(count, Relaxed);
        source.filter(self.block, (range, bound), (self.room, reserve), |place, candidate| {
            self.candidates.at(place).write(candidate);
        });
        self.block.sync();
        let held = counter.read();
        self.block.sync();
        held
    }

    /// Moves the best `k` of those that are `held` to the front, and returns a bound that only they meet.
    #[inline(always)]
    pub unsafe fn keep_best(self, held: u32, k: u32) -> E {
        let (counter, warp) = (static_shared!(kept: u32), self.block.warp());
        if thread_idx_x() == 0 {
            counter.write(0);
        }
        let (bound, mut first) = (self.bound_of_best(held, k), 0);
        while first < held {
            no_unroll();
            let index = first + thread_idx_x();
            let candidate = if index < held { self.candidates.at(index).read() } else { E::NONE };
            // No more places are handed out than have been read.
            self.block.sync();
            let lanes = warp.ballot(candidate <= bound);
            let mut place = 0;
            if lane_id() == 0 && lanes != 0 {
                place = counter.atomic().fetch_add(lanes.count_ones(), Relaxed);
            }
            place = warp.shuffle(place, 0) + (lanes & !(FULL_MASK << lane_id())).count_ones();
            if candidate <= bound {
                self.candidates.at(place).write(candidate);
            }
            first += block_dim_x();
        }
        self.block.sync();
        bound
    }

    /// A bound that exactly `k` of the first `held` meet. Each round counts those that are still in
    /// doubt, in bins between their extremes.
    #[inline(always)]
    unsafe fn bound_of_best(self, held: u32, mut k: u32) -> E {
        let (own_bins, found) = (self.bins.at(thread_idx_x()), static_shared!(found: [u32; 3]));
        let bin_bits = block_dim_x().trailing_zeros() + BINS.ilog2();
        let [mut least, mut greatest] = [E::FIRST, E::ANY];
        loop {
            no_unroll();
            let mut own = [E::NONE, E::FIRST];
            self.for_each(held, [least, greatest], |it| own = [own[0].min(it), own[1].max(it)]);
            own_bins.write_vector([0; BINS]);
            [least, greatest] = self.block.reduce::<Extremes<E>>(own);
            let shift = (greatest - least).bit_len().saturating_sub(bin_bits);
            self.for_each(held, [least, greatest], |candidate| {
                self.bins.cast::<u32>().at(((candidate - least) >> shift).low()).increment();
            });
            self.block.sync();

            let counts = own_bins.read_vector();
            let mut before = self.block.scan::<Sum<u32>>(counts.iter().sum()).prefix;
            for bin in 0..BINS {
                if before < k && k <= before + counts[bin] {
                    found.write([thread_idx_x() * BINS as u32 + bin as u32, before, counts[bin]]);
                }
                before += counts[bin];
            }
            self.block.sync();
            let [bin, before, count] = found.read();
            least = least + (E::from(bin) << shift);
            greatest = least + (greatest - least).min(!(E::NONE << shift));
            k -= before;
            if k == count {
                return greatest;
            }
        }
    }

    /// Visits this thread's share of the candidates from one extreme to the other, both included.
    #[inline(always)]
    unsafe fn for_each(self, held: u32, [least, greatest]: [E; 2], mut visit: impl FnMut(E)) {
        let mut index = thread_idx_x();
        while index < held {
            let candidate = self.candidates.at(index).read();
            if least <= candidate && candidate <= greatest {
                visit(candidate);
            }
            index += block_dim_x();
        }
    }
}
