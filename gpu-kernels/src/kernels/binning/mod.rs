//! The last step of binning: where each cell starts among the sorted items.

pub mod entry;
pub mod tuning;

use bytemuck::{Pod, Zeroable};

use self::tuning::THREADS;
use super::fault::{self, Fault};
use super::indices::Indices;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, launch_bounds, thread_idx_x};

/// The arguments of [`cell_offsets`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// The cells of `len` items, in order.
    pub sorted: Global<u32>,
    /// The index that each had.
    pub order: Indices,
    /// The number of items.
    pub len: u64,
    /// Room for one more offset than there are cells.
    pub offsets: Indices,
    /// The number of cells.
    pub cells: u64,
    /// Where an item past the last cell is reported.
    pub fault: Global<u64>,
}

/// Each thread searches for one offset, so full cells and empty ones cost the same.
///
/// # Safety
/// Blocks of `THREADS` cover the offsets. Nothing else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn cell_offsets(params: Params) {
    launch_bounds::<THREADS, 1>();
    let cell = u64::from(block_idx_x()) * u64::from(THREADS) + u64::from(thread_idx_x());
    if cell > params.cells {
        return;
    }
    let (mut first, mut end) = (0, params.len);
    while first < end {
        let middle = first + (end - first) / 2;
        if u64::from(params.sorted.at(middle).read()) < cell {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    params.offsets.write(cell, first);
    if cell == params.cells && first < params.len {
        fault::report(params.fault, Fault::NoSuchCell, params.order.read(first));
    }
}
