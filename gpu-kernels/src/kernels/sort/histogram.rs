//! The sort's first launch: counts the digits at every place in one reading of the keys.

use core::sync::atomic::Ordering::Relaxed;

use super::{Control, Params, PerPlace, Plan};
use crate::intrinsics::memory::field;
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::key::Key;
use crate::tuning::{DIGITS, HISTOGRAM_BLOCKS, HISTOGRAM_THREADS as THREADS};
use crate::warp::tile;
use crate::{Block, Max, Sum, static_shared};

/// A counter for each digit and bank. Bank `b` counts place `b % places`, and the lanes of a warp
/// visit the places in different orders, so no two ever meet in a bank.
#[repr(C, align(16))]
struct Counters([[u32; WARP_SIZE as usize]; DIGITS]);

/// Finds where each digit starts in the output of each pass, makes the plan, and clears what the
/// passes need cleared.
///
/// # Safety
/// Blocks have `HISTOGRAM_THREADS`, and fewer than 2^32 keys each.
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
    let mut at = u64::from(warp_id() * grid_dim_x() + block_idx_x()) * warp_tile;
    while at < params.len {
        let keys = params.input.keys.cast::<K>().at(at);
        // Padding counts as the last digit, and is taken off again below.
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
    while at < u64::from(params.tiles) * (DIGITS as u64 / 2) {
        params.states.cast::<[u64; 2]>().at(at).write_vector([0; 2]);
        at += u64::from(grid_dim_x() * THREADS);
    }
    block.sync();

    // The table of places and digits has this many cells for each thread.
    let cells = places * DIGITS as u32 / THREADS;
    let counts = field!(params.control, Control, counts).cast::<u64>();
    for cell in (0..cells).map(|step| step * THREADS + thread_idx_x()) {
        let (place, digit) = (cell / DIGITS as u32, cell % DIGITS as u32);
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
    if !block.is_last(field!(params.control, Control, arrivals).item(0)) {
        return;
    }

    let first_cell = thread_idx_x() * cells;
    let counts = counts.at(first_cell.into());
    let mut own = [0; size_of::<PerPlace>() / 8 / THREADS as usize];
    for cell in 0..cells as usize {
        own[cell] = counts.at(cell as u64).read();
    }
    if (first_cell + cells).is_multiple_of(DIGITS as u32) {
        own[cells as usize - 1] -= params.len.next_multiple_of(warp_tile) - params.len;
    }
    let commonest = static_shared!(commonest: [u64; (THREADS / WARP_SIZE) as usize]);
    let in_warp = block.warp().reduce::<Max<u64>>(own.into_iter().fold(0, u64::max));
    if lane_id() == 0 {
        commonest.item(warp_id()).write(in_warp);
    }
    // One scan serves all places, since each counts every key once.
    let earlier_cells = block.scan::<Sum<u64>>(own.into_iter().sum()).prefix;
    let mut start = earlier_cells - u64::from(first_cell / DIGITS as u32) * params.len;
    let starts = field!(params.control, Control, starts).cast::<u64>().at(first_cell.into());
    for cell in 0..cells as usize {
        starts.at(cell as u64).write(start);
        counts.at(cell as u64).write(0);
        start += own[cell];
    }

    if thread_idx_x() == 0 {
        let warps = warps / places;
        let most = |place: u32| {
            (0..warps).map(|warp| commonest.item(place * warps + warp).read()).fold(0, u64::max)
        };
        field!(params.control, Control, plan).write(Plan::new(&params, places, most));
        field!(params.control, Control, tickets).item(0).write(0);
        field!(params.control, Control, written).item(0).write(0);
    }
}
