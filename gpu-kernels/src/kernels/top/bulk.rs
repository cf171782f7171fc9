//! The launches before and after a sort of all that the grid has kept of one line, for a k that is too
//! large for a block.

use super::Params;
use super::pool::Pool;
use super::source::Source;
use super::staged::Stage;
use super::tuning::{MAX_THREADS, TAKE_THREADS};
use crate::Block;
use crate::intrinsics::thread::{block_idx_x, launch_bounds, no_unroll, thread_idx_x};
use crate::kernels::key::Key;
use crate::kernels::sample::GOLDEN;

/// Draws new samples until the candidates are neither too few nor too many, as they nearly always
/// are already. It then gives the sort their number.
///
/// # Safety
/// The grid is one block of the sample's shape. The filter has run on the line.
#[inline(always)]
pub unsafe fn confirm<K: Key>(params: Params) {
    let (block, line) = (Block::of_at_most::<MAX_THREADS, 1>(), params.lines.even(0));
    let Some(stage) = Stage::<u64>::of::<K>(&params, line) else { return };
    let (pool, source) =
        (Pool::new(block, params.most_samples), Source::<K, _>::of_line(&params, line));
    let mut seed = params.seed;
    loop {
        no_unroll();
        if let Some(kept) = stage.kept(params.k) {
            if thread_idx_x() == 0 {
                stage.confirmed().write(kept.into());
            }
            return;
        }
        seed = seed.wrapping_add(GOLDEN) >> 1;
        let bound = pool.sample(source, stage.sampling, seed);
        if thread_idx_x() == 0 {
            stage.count().write(0);
        }
        block.sync();
        stage.keep(block, source, (0..line.len, bound));
        block.sync();
    }
}

/// Writes the first `k` of the sorted candidates as results.
///
/// # Safety
/// The grid has a thread for each, in blocks of `TAKE_THREADS`.
#[inline(always)]
pub unsafe fn unpack<K: Key>(params: Params) {
    launch_bounds::<TAKE_THREADS, 1>();
    let rank = block_idx_x() * TAKE_THREADS + thread_idx_x();
    if rank < params.k {
        params.write::<K, u64>(rank.into(), params.candidates.cast().at(rank.into()).read());
    }
}
