//! The largest blocks of a sort that a card's shared memory allows.

use super::sweep;
use super::tuning::{
    FINISH_BLOCKS, FINISH_MIN_SHARED_BYTES, FINISH_THREADS, SHORT_SWEEP_MAX_THREADS,
    SHORT_SWEEP_ROWS, STATIC_SHARED_BYTES, SWEEP_MAX_THREADS, SWEEP_MIN_THREADS, sweep_rows,
};
use crate::intrinsics::warp::WARP_SIZE;
use crate::kernels::bounds::{Bounds, SharedLimit};

/// What the launch of each of `blocks` on one multiprocessor can ask for.
pub const fn dynamic_bytes(limit: SharedLimit, blocks: u32) -> usize {
    limit.each_of(blocks) - STATIC_SHARED_BYTES
}

/// Those of the finish.
pub fn finish(limit: SharedLimit) -> Bounds {
    let blocks = limit.blocks(STATIC_SHARED_BYTES + FINISH_MIN_SHARED_BYTES, FINISH_BLOCKS);
    Bounds { threads: FINISH_THREADS, blocks }
}

/// Those of the passes over a short input.
pub fn short(limit: SharedLimit, key_bytes: usize, value_bytes: usize) -> Bounds {
    passes(limit, SHORT_SWEEP_MAX_THREADS, SHORT_SWEEP_ROWS, key_bytes.max(value_bytes))
}

/// Those of the passes over a long input.
pub fn long(limit: SharedLimit, key_bytes: usize, value_bytes: usize) -> Bounds {
    let rows = sweep_rows(key_bytes, value_bytes);
    passes(limit, SWEEP_MAX_THREADS, rows, key_bytes.max(value_bytes))
}

fn passes(limit: SharedLimit, most: u32, rows: usize, item_bytes: usize) -> Bounds {
    let fits =
        |&threads: &u32| sweep::shared_bytes(threads, rows, item_bytes) <= dynamic_bytes(limit, 1);
    let mut sizes =
        (SWEEP_MIN_THREADS / WARP_SIZE..=most / WARP_SIZE).map(|warps| warps * WARP_SIZE);
    Bounds { threads: sizes.rfind(fits).unwrap_or(SWEEP_MIN_THREADS), blocks: 1 }
}
