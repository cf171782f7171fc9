//! The two launches by which the whole grid leaves few candidates of a very long line.

use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};

use super::Params;
use super::candidate::Candidate;
use super::pool::Pool;
use super::sampling::{Sampling, root};
use super::source::Source;
use super::tuning::{CANDIDATE_SHARE_BITS, CHUNK, FILTER_BLOCKS, FILTER_THREADS, MAX_THREADS};
use crate::Block;
use crate::intrinsics::memory::{Global, field};
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, no_unroll, thread_idx_x};
use crate::kernels::key::Key;
use crate::kernels::lines::{Line, Lines};

/// Counts stay within 32 bits, since each warp stops at the first that passes the room.
pub const MAX_KEPT: u64 = 1 << 31;

/// What the launches tell each other of a line.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Head {
    /// A candidate.
    bound: [u64; 2],
    /// How many have met it.
    count: u32,
    padding: u32,
    /// That number, once it is known to suit a sort of them all.
    pub confirmed: u64,
}

/// By how many bits there are fewer candidates than keys.
pub const fn room_shift(key_bytes: usize, candidate_bytes: usize) -> u32 {
    CANDIDATE_SHARE_BITS + (candidate_bytes / key_bytes).ilog2()
}

/// How to sample a line that has `room` for candidates, and whether by chunks.
#[inline(always)]
pub fn sampling(
    len: u64,
    k: u32,
    (room, most_samples): (u64, u32),
    is_contiguous: bool,
) -> Option<(Sampling, bool)> {
    let wanted = (root(len as f32) as u32).min(most_samples);
    let samples = [1 << wanted.max(1).ilog2(), most_samples];
    // A chunk is that many times as likely to have one of the best, and may be as good as one key.
    // Its stratum must hold one, however that is aligned.
    let chunked = Sampling::new(len, k.saturating_mul(CHUNK as u32), room, samples)
        .filter(|it| is_contiguous && u64::from(it.samples) * 2 * CHUNK as u64 <= len);
    Some((chunked.or_else(|| Sampling::new(len, k, room, samples))?, chunked.is_some()))
}

/// The scratch of a line that the grid filters. Lines do not overlap, so their positions give it.
#[derive(Clone, Copy)]
pub(super) struct Stage<E> {
    head: Global<Head>,
    candidates: Global<E>,
    room: u32,
    /// And whether it is of chunks.
    pub sampling: (Sampling, bool),
}

impl<E: Candidate> Stage<E> {
    /// That of `line`, if it is one of those.
    #[inline(always)]
    pub fn of<K>(params: &Params, line: Line) -> Option<Self> {
        if line.len >> params.staged_bits == 0 {
            return None;
        }
        let shift = room_shift(size_of::<K>(), size_of::<E>());
        let room = (line.len >> shift).min(params.most_kept);
        let sampling =
            sampling(line.len, params.k, (room, params.most_samples), params.lines.inner == 1)?;
        Some(Self {
            head: params.heads.at(line.flat_start >> params.staged_bits),
            candidates: params.candidates.cast().at(line.flat_start >> shift),
            room: room as u32,
            sampling,
        })
    }

    #[inline(always)]
    pub fn count(self) -> Global<u32> {
        field!(self.head, Head, count)
    }

    #[inline(always)]
    pub fn confirmed(self) -> Global<u64> {
        field!(self.head, Head, confirmed)
    }

    /// How many candidates there are, unless they are too few or were too many.
    ///
    /// # Safety
    /// The filter has run.
    #[inline(always)]
    pub unsafe fn kept(self, k: u32) -> Option<u32> {
        Some(self.count().read()).filter(|count| (k..=self.room).contains(count))
    }

    /// Those candidates in place of the `line`, if they will do.
    ///
    /// # Safety
    /// As for [`Self::kept`].
    #[inline(always)]
    pub unsafe fn source<K: Key>(self, line: Source<K, E>, k: u32) -> Source<K, E> {
        let (kept, len) = match self.kept(k) {
            Some(count) => (self.candidates, count.into()),
            None => (Global::NULL, line.len),
        };
        line.with_kept(kept, len)
    }

    /// Adds the candidates of a range of the `line` that meet a bound.
    ///
    /// # Safety
    /// As for [`Source::filter`].
    #[inline(always)]
    pub unsafe fn keep<K: Key>(self, block: Block, line: Source<K, E>, meeting: (Range<u64>, E)) {
        let reserve = |count: u32| self.count().atomic().fetch_add(count, Relaxed);
        let put = |place: u32, candidate: E| self.candidates.at(place.into()).write(candidate);
        line.filter(block, meeting, (self.room, reserve), put);
    }
}

/// Gives each line that the grid filters a bound.
///
/// # Safety
/// Blocks have a power of two of threads, and a pool with room for `most_samples`. The heads cover
/// the items.
#[inline(always)]
pub unsafe fn sample<K: Key, E: Candidate>(params: Params) {
    let block = Block::of_at_most::<MAX_THREADS, 1>();
    let lines = Lines { long_class: params.staged_bits, ..params.lines };
    let (count, mut place) = (lines.long(block.warp()), u64::from(block_idx_x()));
    while place < count {
        no_unroll();
        let line = lines.listed(place);
        if let Some(stage) = Stage::<E>::of::<K>(&params, line) {
            let (pool, source) =
                (Pool::new(block, params.most_samples), Source::<K, E>::of_line(&params, line));
            let bound = pool.sample(source, stage.sampling, params.seed + line.flat_start);
            if thread_idx_x() == 0 {
                field!(stage.head, Head, bound).cast().write(bound);
                stage.count().write(0);
            }
        }
        place += u64::from(grid_dim_x());
    }
}

/// Keeps the candidates that meet their line's bound.
///
/// # Safety
/// The sample has run. The spans of the blocks of `FILTER_THREADS` cover the items.
#[inline(always)]
pub unsafe fn filter<K: Key, E: Candidate>(params: Params) {
    let block = Block::of::<FILTER_THREADS, FILTER_BLOCKS>();
    let lines = Lines { long_class: params.staged_bits, ..params.lines };
    if lines.long(block.warp()) == 0 {
        return;
    }
    let items = if lines.are_even() { lines.count * lines.len } else { lines.len };
    let start = u64::from(block_idx_x()) * u64::from(params.span);
    let end = items.min(start + u64::from(params.span));
    // A span is no longer than such a line, so each that it meets holds one of its ends.
    let mut item = start;
    loop {
        no_unroll();
        let line = lines.around(item);
        let range = start.saturating_sub(line.flat_start)..line.len.min(end - line.flat_start);
        if let Some(stage) = Stage::<E>::of::<K>(&params, line) {
            let bound = field!(stage.head, Head, bound).cast::<E>().read();
            stage.keep(block, Source::<K, E>::of_line(&params, line), (range, bound));
        }
        if item == end - 1 || line.flat_start + line.len >= end {
            return;
        }
        item = end - 1;
    }
}
