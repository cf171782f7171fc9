//! The checker of a launch, and the events of its blocks.

use rustc_hash::FxHashMap;

use super::divergence;
use super::event::BlockEvent;
use super::order::clock::Clock;
use super::order::happens_before::BlockClocks;
use super::races::replay::LateWrites;
use super::state::{BlockState, ClusterState, LaunchState, SharedState, WarpChecker, WarpState};
use crate::error::Result;
use crate::footprint::Footprint;
use crate::instruction::TileProduct;
use crate::lanes;
use crate::run::report::harm::Causes;
use crate::run::report::reports::Reports;
use crate::run::state::block::Block;
use crate::run::state::machine::Machine;
use crate::run::state::warp::Warp;

/// Checking a lane's access takes about as long as this many instructions of a warp.
const ACCESS_EFFORT: u64 = 2;
/// The same for a step of a clock.
const STEP_EFFORT: u64 = 12;
/// An arrival at a barrier counts as this many accesses.
const ARRIVAL_WEIGHT: u64 = 4;
/// A launch may make this many accesses for each byte of global memory that it has touched, and
/// they count for nothing.
const FREE_ACCESSES: u64 = 8;

/// Watches one launch.
pub struct Checker {
    launch: LaunchState,
    /// Of the resident clusters, by their first block.
    clusters: FxHashMap<u32, ClusterState>,
}

fn first_block(warp: &Warp) -> u32 {
    warp.block - u32::from(warp.rank)
}

impl Checker {
    pub fn new(machine: &Machine<'_>) -> Self {
        Self {
            launch: LaunchState::new(machine, LateWrites::default()),
            clusters: FxHashMap::default(),
        }
    }

    /// The checker for a second run, if that can tell whether any of the `suspects` does harm.
    pub fn for_replay(self, machine: &Machine<'_>, suspects: Causes) -> Option<Self> {
        let late_writes = self.launch.late_writes;
        let is_needed = suspects.without(late_writes.causes) != suspects;
        is_needed.then(|| Self {
            launch: LaunchState { footprint: None, ..LaunchState::new(machine, late_writes) },
            clusters: FxHashMap::default(),
        })
    }

    pub fn take_footprint(&mut self, machine: &Machine<'_>) -> Footprint {
        self.launch.footprint.take().unwrap_or_default().finish(&machine.contexts)
    }

    /// What it has done since a thread last ended, in instructions of a warp.
    pub fn effort(&self) -> u64 {
        let free = FREE_ACCESSES * self.launch.touched_bytes as u64;
        ACCESS_EFFORT * self.launch.accesses.saturating_sub(free)
            + STEP_EFFORT * (Clock::steps_made() - self.launch.first_step)
    }

    /// An error ends the launch.
    pub fn observe(
        &mut self,
        machine: &Machine<'_>,
        reports: &mut Reports<'_>,
        block: &Block,
        event: BlockEvent,
    ) -> Result<()> {
        let first = &block.warps[0];
        match event {
            BlockEvent::Started => {
                let cluster = self.clusters.entry(first_block(first)).or_default();
                let clocks = BlockClocks::new(&self.launch.clocks.numbering, block.index);
                let warps = block.warps.iter().map(|_| WarpState::default()).collect();
                cluster.blocks.push((BlockState { clocks, ..BlockState::default() }, warps));
                cluster.shared.push(SharedState::default());
            }
            BlockEvent::Arrived { warp, barrier } => {
                let (warp, is_counted) =
                    (&block.warps[warp], block.barriers[barrier].expected != 0);
                self.arrive(warp, barrier, is_counted);
                self.launch.accesses += ARRIVAL_WEIGHT;
                if is_counted {
                    divergence::check_arrival(machine, reports, warp)?;
                }
            }
            BlockEvent::Completed { barrier } => self.complete(machine, reports, block, barrier)?,
            BlockEvent::ProductsEnded { warp: index, groups } => {
                let mut checker = self.warp(&block.warps[index]);
                let gathered = checker.block.warpgroups[index / TileProduct::WARPS].clone();
                checker.order(&block.warps[index]).end_products(groups, &gathered);
                checker.warp.accumulators.end(groups);
            }
            BlockEvent::Ended => self.end(machine, reports, block)?,
            BlockEvent::ClusterCompleted => self.warp(first).cluster_barrier.complete(),
            BlockEvent::ClusterEnded => {
                let ended = self.clusters.remove(&block.index).unwrap_or_default();
                self.launch.shadow_bytes -=
                    ended.shared.iter().map(|it| it.shadow.bytes()).sum::<usize>();
            }
        }
        Ok(())
    }

    /// Finds the warp's state once, for all the events of a time slice.
    pub fn warp(&mut self, warp: &Warp) -> WarpChecker<'_> {
        let ClusterState { shared, blocks, barrier } =
            self.clusters.get_mut(&first_block(warp)).expect("it has started");
        let (block, warps) = &mut blocks[usize::from(warp.rank)];
        let warp = &mut warps[warp.index as usize];
        WarpChecker { launch: &mut self.launch, shared, cluster_barrier: barrier, block, warp }
    }

    fn arrive(&mut self, warp: &Warp, barrier: usize, is_counted: bool) {
        let mut checker = self.warp(warp);
        let mut gathered = std::mem::take(&mut checker.block.barriers[barrier]);
        checker.order(warp).arrive(&mut gathered, is_counted);
        checker.block.barriers[barrier] = gathered;
        checker.warp.trace.have_synced |= warp.live;
    }

    fn complete(
        &mut self,
        machine: &Machine<'_>,
        reports: &mut Reports<'_>,
        block: &Block,
        barrier: usize,
    ) -> Result<()> {
        let (arrivals, first) = (&block.barriers[barrier], &block.warps[0]);
        if arrivals.expected == 0 || arrivals.count < arrivals.expected {
            let (_, warps) = &self.clusters[&first_block(first)].blocks[usize::from(first.rank)];
            let trace = |warp: &Warp| &warps[warp.index as usize].trace;
            divergence::check_barrier(machine, reports, block, &mut self.launch.flow, trace)?;
        }
        let gathered = std::mem::take(&mut self.warp(first).block.barriers[barrier]);
        if arrivals.expected == 0 {
            self.warp(first).order(first).sync_block(&gathered);
        } else {
            for warp in lanes::each(arrivals.waiting).map(|index| &block.warps[index]) {
                self.warp(warp).order(warp).acquire(warp.lanes, &gathered);
            }
        }
        Ok(())
    }

    fn end(
        &mut self,
        machine: &Machine<'_>,
        reports: &mut Reports<'_>,
        block: &Block,
    ) -> Result<()> {
        let first = &block.warps[0];
        let visitors =
            std::mem::take(&mut self.warp(first).shared[usize::from(first.rank)].visitors);
        if visitors.is_empty() {
            return Ok(());
        }
        let mut past = Clock::default();
        block
            .warps
            .iter()
            .for_each(|warp| past.join(&self.warp(warp).order(warp).release(warp.lanes)));
        visitors.check_end(machine, reports, &self.launch.clocks, &past)
    }
}
