//! Counting one digit of a block's keys.

use core::sync::atomic::Ordering::Relaxed;

use super::tuning::THREADS;
use super::{COUNTERS, Digit, NOT_KEPT, Params, State};
use crate::intrinsics::memory::{Global, Shared, field};
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, no_unroll, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::kernels::key::{AnyBits, Key};
use crate::warp::tile::{self, Mask, Tile};
use crate::{Block, Max, Sum};

/// One block's counting.
pub(super) struct Tally<'a, K> {
    pub block: Block,
    pub params: &'a Params,
    pub digit: Digit<K>,
    pub counters: Shared<[u32; COUNTERS]>,
    /// How many keys it has tried to keep in this launch.
    pub kept: Shared<u32>,
}

#[allow(clippy::missing_safety_doc, reason = "`pass` states the contract")]
impl<K: Key> Tally<'_, K> {
    /// Counts the block's share of the input, or else the keys that it `was_kept`.
    #[inline(always)]
    pub unsafe fn count<const ROWS: usize, const RUN: usize>(&self, was_kept: u32) {
        let params = self.params;
        let (warp_tile, warps) = (u64::from(tile::len(ROWS, RUN)), THREADS / WARP_SIZE);
        let (items, len, first, step) = match was_kept {
            NOT_KEPT => {
                let first = warp_id() * grid_dim_x() + block_idx_x();
                (params.input.cast(), params.len, first, warps * grid_dim_x())
            }
            _ => (self.own_room(), was_kept.into(), warp_id(), warps),
        };
        let first_number = params.input.cast::<K>().read();
        let (mut varying, mut greatest) = (K::FIRST, K::FIRST);
        let mut at = u64::from(first) * warp_tile;
        while at < len {
            no_unroll();
            let numbers = tile::load::<K, ROWS, RUN>(items.at(at), len - at, first_number);
            let keys = tile::map(numbers, |number| number.encode(params.recoding));
            let present = tile::present::<ROWS, RUN>(len - at);
            if params.number == 0 {
                for (&key, bit) in keys.as_flattened().iter().zip(0..) {
                    varying = varying | key ^ first_number.encode(params.recoding);
                    greatest = greatest.max(key);
                    if present >> bit & 1 != 0 {
                        self.counters.item(self.digit.of(key)).increment();
                    }
                }
            } else {
                self.count_matches(&keys, present, was_kept == NOT_KEPT);
            }
            at += u64::from(step) * warp_tile;
        }
        if params.number == 0 {
            let warp = self.block.warp();
            let varying = warp.reduce::<AnyBits<u64>>(varying.widen());
            let greatest = warp.reduce::<Max<u64>>(greatest.widen());
            let [varying, greatest] = [
                self.block.reduce_warps::<AnyBits<u64>>(varying),
                self.block.reduce_warps::<Max<u64>>(greatest),
            ];
            if thread_idx_x() == 0 {
                field!(params.state, State, varying).atomic().fetch_or(varying, Relaxed);
                field!(params.state, State, greatest).atomic().fetch_max(greatest, Relaxed);
            }
        }
    }

    /// Counts the keys that have some rank's prefix. If it `keeps` them, it does so until they are
    /// too many.
    #[inline(always)]
    unsafe fn count_matches<const ROWS: usize, const RUN: usize>(
        &self,
        keys: &Tile<K, ROWS, RUN>,
        present: Mask,
        keeps: bool,
    ) {
        let (params, warp, mut matches) = (self.params, self.block.warp(), 0);
        for row in 0..ROWS {
            let groups = self.digit.groups(keys[row].map(|key| key & self.digit.known));
            for item in 0..RUN {
                if let Some(group) = groups[item]
                    && tile::has::<RUN>(present, row, item)
                {
                    let counter = group << self.digit.bits | self.digit.of(keys[row][item]);
                    self.counters.item(counter).increment();
                    matches |= 1 << (row * RUN + item);
                }
            }
        }
        if !keeps || warp.ballot(matches != 0) == 0 {
            return;
        }
        let scanned = warp.scan::<Sum<u32>>(Mask::count_ones(matches));
        let reserve = || self.kept.atomic().fetch_add(scanned.total, Relaxed);
        let first = warp.shuffle(if lane_id() == 0 { reserve() } else { 0 }, 0);
        if first + scanned.total <= params.room {
            let mut target = self.own_room().at((first + scanned.prefix).into());
            for (&key, bit) in keys.as_flattened().iter().zip(0..) {
                if matches >> bit & 1 != 0 {
                    target.write(key.decode(params.recoding));
                    target = target.at(1);
                }
            }
        }
    }

    #[inline(always)]
    fn own_room(&self) -> Global<K> {
        self.params.kept.cast().at(u64::from(block_idx_x()) * u64::from(self.params.room))
    }
}
