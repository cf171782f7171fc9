//! The sort's first launch: counts the digits at every place in one reading of the keys.

use core::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};

use super::{PerPlace, States};
use crate::intrinsics::memory::{Global, field};
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::key::{Key, Recoding};
use crate::tuning::{DIGITS, HISTOGRAM_BLOCKS, HISTOGRAM_THREADS as THREADS};
use crate::warp::tile;
use crate::{Block, Sum, static_shared};

/// The arguments of [`histogram`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// `len` numbers.
    pub keys: Global<()>,
    /// The number of keys: under 2^32 for each block.
    pub len: u64,
    /// Turns the numbers into keys.
    pub recoding: Recoding,
    /// See [`super::Control`].
    pub counts: Global<PerPlace>,
    /// See [`super::Control`].
    pub starts: Global<PerPlace>,
    /// See [`super::Control`].
    pub tickets: Global<u32>,
    /// The look-back states of the sweeps, which this kernel clears.
    pub states: Global<States>,
    /// The number of tiles in a sweep.
    pub tiles: u64,
}

/// A counter for each digit and bank. Bank `b` counts place `b % places`, and the lanes of a warp
/// visit the places in different orders, so no two ever meet in a bank.
#[repr(C, align(16))]
struct Counters([[u32; WARP_SIZE as usize]; DIGITS]);

/// Finds where each digit starts in the output of each sweep, and clears the sweeps' states.
///
/// # Safety
/// Blocks have `HISTOGRAM_THREADS`. `params` describes memory that nothing else writes meanwhile.
#[inline(always)]
pub unsafe fn histogram<K: Key, const ROWS: usize, const RUN: usize>(params: Params) {
    let block = Block::of::<THREADS, HISTOGRAM_BLOCKS>();
    let places = size_of::<K>() as u32;
    let counters = field!(static_shared!(counters: Counters), Counters, 0);
    for step in 0..DIGITS as u32 * WARP_SIZE / 4 / THREADS {
        counters.cast::<[u32; 4]>().at(step * THREADS + thread_idx_x()).write_vector([0; 4]);
    }
    block.sync();

    let warps = THREADS / WARP_SIZE;
    let warp_tile = u64::from(tile::len(ROWS, RUN));
    let mut at = u64::from(block_idx_x() * warps + warp_id()) * warp_tile;
    while at < params.len {
        let keys = params.keys.cast::<K>().at(at);
        // Padding counts as the last digit, whose count moves no start.
        let padding = K::LAST.decode(params.recoding);
        let tile = tile::load::<K, ROWS, RUN>(keys, params.len - at, padding);
        for row in 0..ROWS {
            for item in 0..RUN {
                let key = tile[row][item].encode(params.recoding);
                for turn in 0..places {
                    let bank = lane_id() ^ turn;
                    counters.item(key.digit(bank % places)).item(bank).increment();
                }
            }
        }
        at += u64::from(grid_dim_x() * warps) * warp_tile;
    }

    let mut at = u64::from(block_idx_x() * THREADS + thread_idx_x());
    while at < params.tiles * (DIGITS as u64 / 2) {
        params.states.cast::<[u64; 2]>().at(at).write_vector([0; 2]);
        at += u64::from(grid_dim_x() * THREADS);
    }
    block.sync();

    // From here a thread has some consecutive cells of the table of places and digits.
    let cells = places * DIGITS as u32 / THREADS;
    let first_cell = thread_idx_x() * cells;
    let counts = params.counts.cast::<u64>().at(first_cell.into());
    for cell in 0..cells {
        let (place, digit) =
            ((first_cell + cell) / DIGITS as u32, (first_cell + cell) % DIGITS as u32);
        let mut count = 0;
        for copy in 0..WARP_SIZE / places {
            let bank = ((copy + lane_id()) * places + place) % WARP_SIZE;
            count += counters.item(digit).item(bank).read();
        }
        if count != 0 {
            counts.at(cell.into()).atomic().fetch_add(count.into(), Relaxed);
        }
    }
    block.sync();
    if !block.is_last(params.tickets) {
        return;
    }

    let mut own = [0; size_of::<PerPlace>() / 8 / THREADS as usize];
    let mut total = 0;
    for cell in 0..cells as usize {
        own[cell] = total;
        total += counts.at(cell as u64).read();
        counts.at(cell as u64).write(0);
    }
    // One scan serves all places, since each counts every key and all the padding once.
    let earlier_cells = block.scan::<Sum<u64>>(total).prefix;
    let earlier_places =
        u64::from(first_cell / DIGITS as u32) * params.len.next_multiple_of(warp_tile);
    let starts = params.starts.cast::<u64>().at(first_cell.into());
    for cell in 0..cells as usize {
        starts.at(cell as u64).write(earlier_cells - earlier_places + own[cell]);
    }
}
