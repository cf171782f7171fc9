//! The candidates that a block holds in shared memory, and finding the best of them.

use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;

use super::candidate::{Candidate, Extremes};
use super::sampling::Sampling;
use super::source::Source;
use super::tuning::{BINS, CHUNK, FILL_BATCH, MAX_BIN, SAMPLE_BATCH};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::{Shared, dynamic_shared_mem};
use crate::intrinsics::thread::{block_dim_x, no_unroll, sync_threads_or, thread_idx_x};
use crate::intrinsics::warp::{FULL_MASK, lane_id};
use crate::kernels::key::Key;
use crate::kernels::sample;
use crate::{Block, Sum, static_shared, unrolled};

/// The shared memory of a block: its bins, `room` candidates, and as many as it takes to rank `k`.
pub const fn shared_bytes(threads: u32, [room, k]: [u32; 2], candidate_bytes: usize) -> usize {
    let ranked = if k == 0 { 0 } else { k + MAX_BIN };
    threads as usize * size_of::<[u32; BINS]>() + (room + ranked) as usize * candidate_bytes
}

/// The whole block calls each method with the same arguments.
#[derive(Clone, Copy)]
pub(super) struct Pool<E> {
    pub block: Block,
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

    /// Takes all of a source that fits, and returns how many that is. Each thread goes on to read
    /// only those that it has written.
    #[inline(always)]
    pub unsafe fn fill<K: Key>(self, source: Source<K, E>) -> u32 {
        let (len, mut first) = (source.len as u32, thread());
        while first < len {
            no_unroll();
            let place = |step: usize| first + step as u32 * block_dim_x();
            let batch: [E; FILL_BATCH] =
                source.read(unrolled::array(|step| place(step).min(len - 1).into()));
            for step in 0..FILL_BATCH {
                if place(step) < len {
                    self.candidates.at(place(step)).write(batch[step]);
                }
            }
            first = place(FILL_BATCH);
        }
        len
    }

    /// Draws one candidate from each of so many equal strata, and returns the bound that they give.
    /// Each is the best of a chunk if the keys `are_chunked`.
    #[inline(always)]
    pub unsafe fn sample<K: Key>(
        self,
        source: Source<K, E>,
        (Sampling { samples, rank }, are_chunked): (Sampling, bool),
        seed: u64,
    ) -> E {
        let edge = |number: u32| (source.len * u64::from(number)) >> samples.trailing_zeros();
        // A chunk must not reach into another stratum.
        let margin = if are_chunked { CHUNK as u64 - 1 } else { 0 };
        let mut first = thread();
        while first < samples {
            no_unroll();
            let number = |step: usize| first + step as u32 * block_dim_x();
            let indices: [u64; SAMPLE_BATCH] = unrolled::array(|step| {
                let number = number(step).min(samples - 1);
                let len = edge(number + 1) - edge(number) - 2 * margin;
                edge(number) + margin + sample::below(len, seed + u64::from(number))
            });
            let drawn =
                if are_chunked { source.read_chunks(indices) } else { source.read(indices) };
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
        if thread() == 0 {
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
    /// A barrier must come before they are read.
    #[inline(always)]
    pub unsafe fn keep_best(self, held: u32, k: u32) -> E {
        let (counter, warp) = (static_shared!(kept: u32), self.block.warp());
        if thread() == 0 {
            counter.write(0);
        }
        let (bound, mut first) = (self.bound_of_best(held, k), 0);
        while first < held {
            no_unroll();
            let index = first + thread();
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
        bound
    }

    /// Calls `put` with the rank of each of the best `k` of those that are `held`, by a counting sort
    /// into bins. Returns false, having done nothing, if one of their bins is crowded. A barrier must
    /// come before the pool is used again.
    #[inline(always)]
    pub unsafe fn try_rank(self, held: u32, k: u32, put: impl Fn(u32, E)) -> bool {
        let (binning, counts, mut start) = self.count_in_bins(held, [E::FIRST, E::ANY]);
        let (mut starts, mut is_crowded, last) = ([0; BINS], false, static_shared!(last: [u32; 2]));
        for bin in 0..BINS {
            (starts[bin], start) = (start, start + counts[bin]);
            is_crowded |= starts[bin] < k && counts[bin] > MAX_BIN;
            if starts[bin] < k && k <= start {
                last.write([thread() * BINS as u32 + bin as u32, start]);
            }
        }
        self.bins.at(thread()).write_vector(starts);
        if sync_threads_or(is_crowded) {
            return false;
        }

        let ([last_bin, len], binned) = (last.read(), self.candidates.at(self.room));
        let cursor = |bin: u32| self.bins.cast::<u32>().at(bin);
        self.for_each(held, binning.extremes_of(0..last_bin + 1), |candidate| {
            binned
                .at(cursor(binning.bin(candidate)).atomic().fetch_add(1, Relaxed))
                .write(candidate);
        });
        self.block.sync();
        let mut place = thread();
        while place < len {
            no_unroll();
            // Each cursor has moved to the end of its bin, which is the start of the next.
            let (candidate, bin) = (binned.at(place).read(), binning.bin(binned.at(place).read()));
            let first = if bin == 0 { 0 } else { cursor(bin - 1).read() };
            let better =
                (first..cursor(bin).read()).filter(|&other| binned.at(other).read() < candidate);
            if let rank = first + better.count() as u32
                && rank < k
            {
                put(rank, candidate);
            }
            place += block_dim_x();
        }
        true
    }

    /// A bound that exactly `k` of the first `held` meet. Each round counts those still in doubt.
    #[inline(always)]
    unsafe fn bound_of_best(self, held: u32, mut k: u32) -> E {
        let (found, mut extremes) = (static_shared!(found: [u32; 3]), [E::FIRST, E::ANY]);
        loop {
            no_unroll();
            let (binning, counts, mut before) = self.count_in_bins(held, extremes);
            for bin in 0..BINS {
                if before < k && k <= before + counts[bin] {
                    found.write([thread() * BINS as u32 + bin as u32, before, counts[bin]]);
                }
                before += counts[bin];
            }
            self.block.sync();
            let [bin, before, count] = found.read();
            (extremes, k) = (binning.extremes_of(bin..bin + 1), k - before);
            if k == count {
                return extremes[1];
            }
        }
    }

    /// Spreads the candidates between two `extremes` over the bins. Returns how, this thread's counts,
    /// and the sum of those before them.
    #[inline(always)]
    unsafe fn count_in_bins(self, held: u32, extremes: [E; 2]) -> (Binning<E>, [u32; BINS], u32) {
        let (own_bins, mut own) = (self.bins.at(thread()), [E::NONE, E::FIRST]);
        self.for_each(held, extremes, |it| own = [own[0].min(it), own[1].max(it)]);
        own_bins.write_vector([0; BINS]);
        let [least, greatest] = self.block.reduce::<Extremes<E>>(own);
        let bin_bits = block_dim_x().trailing_zeros() + BINS.ilog2();
        let binning = Binning {
            least,
            greatest,
            shift: (greatest - least).bit_len().saturating_sub(bin_bits),
        };
        self.for_each(held, extremes, |it| self.bins.cast::<u32>().at(binning.bin(it)).increment());
        self.block.sync();
        let counts = own_bins.read_vector();
        (binning, counts, self.block.scan::<Sum<u32>>(counts.iter().sum()).prefix)
    }

    /// Visits this thread's share of the candidates from one extreme to the other, both included.
    #[inline(always)]
    unsafe fn for_each(self, held: u32, [least, greatest]: [E; 2], mut visit: impl FnMut(E)) {
        let mut index = thread();
        while index < held {
            let candidate = self.candidates.at(index).read();
            if least <= candidate && candidate <= greatest {
                visit(candidate);
            }
            index += block_dim_x();
        }
    }
}

/// This thread's index. Each use takes it anew, or LLVM would keep all that follows from it, and spill.
#[inline(always)]
fn thread() -> u32 {
    opaque(thread_idx_x())
}

/// Equal bins from the least of some candidates to the greatest.
#[derive(Clone, Copy)]
struct Binning<E> {
    least: E,
    greatest: E,
    shift: u32,
}

impl<E: Candidate> Binning<E> {
    #[inline(always)]
    fn bin(self, candidate: E) -> u32 {
        ((candidate - self.least) >> self.shift).low()
    }

    /// The least and the greatest candidate that some `bins` could have. The last is not empty.
    #[inline(always)]
    fn extremes_of(self, bins: Range<u32>) -> [E; 2] {
        let [first, last] =
            [bins.start, bins.end - 1].map(|bin| self.least + (E::from(bin) << self.shift));
        [first, last + (self.greatest - last).min(!(E::NONE << self.shift))]
    }
}
