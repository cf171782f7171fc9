//! The first k items of each long line in a stable sort, at about the speed of reading them.
//!
//! A block takes a bound from a sample of its line, and keeps the items that meet it. It then ranks
//! the best k of those. Each [`candidate`] carries its index, so ties need no care and
//! the order of the input does not matter. If too few meet the bound, or too many, the block goes
//! through the line again and tightens the bound as it goes.
//!
//! The whole grid first filters a very long line in the same way: see [`staged`]. For a greater k
//! there is [`bulk`].

pub mod bulk;
pub mod candidate;
pub mod entry;
pub mod pool;
pub mod sampling;
mod source;
pub mod staged;
pub mod take;
pub mod tuning;

use bytemuck::{Pod, Zeroable};
use candidate::Candidate;
use pool::Pool;
use sampling::Sampling;
use source::Source;
use staged::{Head, Stage};

use self::tuning::MAX_THREADS;
use super::indices::Indices;
use super::key::{Key, Recoding};
use super::lines::{Line, Lines};
use crate::Block;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_dim_x, block_idx_x, grid_dim_x, no_unroll, thread_idx_x};

/// The arguments of each kernel. Nothing else uses the memory meanwhile.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// The long ones are searched.
    pub lines: Lines,
    /// Their items.
    pub keys: Global<()>,
    /// Room for `k` items of each line, or null.
    pub best: Global<()>,
    /// The same for their indices.
    pub indices: Indices,
    /// Turns numbers into keys, and back.
    pub recoding: Recoding,
    /// One for each `1 << staged_bits` items.
    pub heads: Global<Head>,
    /// Room for as many as [`staged::room_shift`] leaves of the items.
    pub candidates: Global<()>,
    /// Chooses the samples.
    pub seed: u64,
    /// A line with at least this many bits in its length is filtered by the whole grid first.
    pub staged_bits: u64,
    /// The most candidates that it keeps of one, which is at most [`staged::MAX_KEPT`].
    pub most_kept: u64,
    /// The results of each line: at least 1, and for a block that picks at most `MAX_K`.
    pub k: u32,
    /// The candidates in the pool of a block that picks. They are more than `k`.
    pub room: u32,
    /// Those in the pool of a block that samples.
    pub most_samples: u32,
    /// The items of a block that filters.
    pub span: u32,
}

impl Params {
    /// # Safety
    /// The result `at` this place may be written.
    #[inline(always)]
    unsafe fn write<K: Key, E: Candidate>(&self, at: u64, candidate: E) {
        let (key, index) = candidate.split::<K>();
        if !self.best.is_null() {
            self.best.cast().at(at).write(key.decode(self.recoding));
        }
        if !self.indices.start.is_null() {
            self.indices.write(at, index);
        }
    }
}

/// Writes the results of one even line. A loop over several would spill.
///
/// # Safety
/// The grid has a block for each, with a power of two of threads and the shared memory of its pool.
/// It has filtered the very long lines.
#[inline(always)]
pub unsafe fn pick<K: Key, E: Candidate>(params: Params) {
    let block = Block::of_at_most::<MAX_THREADS, 1>();
    pick_of::<K, E>(block, &params, params.lines.even(block_idx_x().into()));
}

/// Writes the results of each long segment.
///
/// # Safety
/// As for [`pick`], with any number of blocks. The segments are listed.
#[inline(always)]
pub unsafe fn pick_segments<K: Key, E: Candidate>(params: Params) {
    let block = Block::of_at_most::<MAX_THREADS, 1>();
    let params = Params { lines: Lines { inner: 1, ..params.lines }, ..params };
    let (count, mut place) = (params.lines.long(block.warp()), u64::from(block_idx_x()));
    while place < count {
        no_unroll();
        pick_of::<K, E>(block, &params, params.lines.listed(place));
        block.sync();
        place += u64::from(grid_dim_x());
    }
}

/// # Safety
/// As for [`pick`]. The whole block calls this, with one of the lines.
#[inline(always)]
unsafe fn pick_of<K: Key, E: Candidate>(block: Block, params: &Params, line: Line) {
    let (pool, inner) = (Pool::<E>::new(block, params.room), params.lines.inner);
    let (k, mut source) = (line.len.min(params.k.into()) as u32, Source::of_line(params, line));
    if let Some(stage) = Stage::<E>::of::<K>(params, line) {
        source = stage.source::<K>(source, k);
    }
    let held = gather(pool, params.room, source, k, params.seed + line.flat_start);

    let first = line.results_start(params.k.into(), inner);
    let put =
        |rank: u32, candidate: E| params.write::<K, E>(first + u64::from(rank) * inner, candidate);
    if !pool.try_rank(held, k, put) {
        pool.keep_best(held, k);
        block.sort_shared_by((pool.candidates, k), E::cmp);
        let mut rank = thread_idx_x();
        while rank < k {
            no_unroll();
            put(rank, pool.candidates.at(rank).read());
            rank += block_dim_x();
        }
    }
}

/// Puts candidates in the pool that include the best `k`, and returns how many.
///
/// # Safety
/// The whole block calls this with the same arguments, and the source has so many.
#[inline(always)]
unsafe fn gather<K: Key, E: Candidate>(
    pool: Pool<E>,
    room: u32,
    source: Source<K, E>,
    k: u32,
    seed: u64,
) -> u32 {
    if source.len <= room.into() {
        return pool.fill(source);
    }
    source.prefetch(pool.block);
    let sampling = Sampling::new(source.len, k, room.into(), [block_dim_x(), room]);
    let mut bound =
        sampling.map_or(E::ANY, |sampling| pool.sample(source, (sampling, false), seed));
    let (mut is_guess, mut start, mut held) = (sampling.is_some(), 0, 0);
    while start < source.len {
        no_unroll();
        let end =
            if is_guess { source.len } else { source.len.min(start + u64::from(room - held)) };
        (start, held) = (end, pool.add(source, start..end, bound, held));
        if is_guess && !(k..=room).contains(&held) {
            (bound, is_guess, start, held) = (E::ANY, false, 0, 0);
        } else if start < source.len && held > (k + room) / 2 {
            (bound, held) = (pool.keep_best(held, k), k);
        }
    }
    held
}
