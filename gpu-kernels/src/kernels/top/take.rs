//! Copying the first k items of sorted lines, for a k that is too large for a block.

use bytemuck::{Pod, Zeroable};

use super::tuning::TAKE_THREADS as THREADS;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, launch_bounds, no_unroll, thread_idx_x};
use crate::kernels::indices::Indices;
use crate::kernels::key::Key;
use crate::kernels::lines::Lines;

/// The arguments of [`take`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// The lines as the outputs have them.
    pub lines: Lines,
    /// Their sorted keys, as rows.
    pub sorted_keys: Global<()>,
    /// Where each of those came from.
    pub order: Indices,
    /// Room for `k` keys of each line, or null.
    pub keys: Global<()>,
    /// The same for their indices.
    pub indices: Indices,
    /// The results of each line.
    pub k: u64,
    /// Those of all lines.
    pub results: u64,
    /// Nothing is written unless this is 0.
    pub fault: Global<u64>,
}

/// # Safety
/// Blocks have `TAKE_THREADS`. The outputs are apart from all else.
#[inline(always)]
pub unsafe fn take<K: Key>(params: Params) {
    launch_bounds::<THREADS, 1>();
    let (lines, k) = (params.lines, params.k.max(1));
    let mut result = u64::from(block_idx_x() * THREADS + thread_idx_x());
    let end = if params.fault.read() == 0 { params.results } else { 0 };
    while result < end {
        no_unroll();
        let (number, rank) = (result / k, result % k);
        let line = if lines.are_even() { lines.even(number) } else { lines.segment(number + 1) };
        let (from, to) =
            (line.flat_start + rank, line.results_start(k, lines.inner) + rank * lines.inner);
        if rank < line.len && !params.keys.is_null() {
            params.keys.cast().at(to).write(params.sorted_keys.cast::<K>().at(from).read());
        }
        if rank < line.len && !params.indices.start.is_null() {
            params.indices.write(to, params.order.read(from));
        }
        result += u64::from(grid_dim_x() * THREADS);
    }
}
