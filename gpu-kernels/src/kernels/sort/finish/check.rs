//! Seeing whether keys are in order, at the speed of reading them.

use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{no_unroll, sync_threads_or, thread_idx_x};
use crate::intrinsics::warp::WARP_SIZE;
use crate::kernels::key::{Key, Recoding};
use crate::kernels::sort::Params;
use crate::kernels::sort::tuning::{CHECK_ROWS as ROWS, FINISH_THREADS as THREADS};
use crate::warp::tile;

/// Whether no key is below its predecessor. The first has one only if it `follows` another.
///
/// # Safety
/// The whole block calls this, and may read all those keys. There is at least one.
#[inline(always)]
pub unsafe fn is_ascending<K: Key>(
    params: &Params,
    (keys, len): (Global<K>, u32),
    follows: bool,
) -> bool {
    // Padding repeats the last key, which changes no answer.
    let last = keys.at((len - 1).into()).read();
    let mut start = thread_idx_x() / WARP_SIZE * tile::len(ROWS, 1);
    let mut descends = false;
    while start < len {
        no_unroll();
        let before = u64::from(start).wrapping_sub((start > 0 || follows).into());
        let previous = keys.at(before).read().encode(params.recoding);
        let mut tile = tile::load::<K, ROWS, 1>(keys.at(start.into()), (len - start).into(), last);
        if params.recoding != Recoding::UNSIGNED {
            tile = tile.map(|[number]| [number.encode(params.recoding)]);
        }
        let mut predecessors = tile;
        tile::shift_in(&mut predecessors, previous);
        for row in 0..ROWS {
            descends |= tile[row][0] < predecessors[row][0];
        }
        start += THREADS * ROWS as u32;
    }
    !sync_threads_or(descends)
}
