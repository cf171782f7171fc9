//! The checker's state, and which analyses hear of each event.

use rustc_hash::FxHashMap;

use super::clock::{Clock, Joiner};
use super::divergence::{self, Trace};
use super::event::{BlockEvent, WarpAccess, WarpEvent, WarpView};
use super::happens_before::{BlockClocks, HappensBefore, WarpClocks};
use super::numbering::Numbering;
use super::race;
use super::shadow::Shadow;
use super::taint::Taints;
use crate::error::{Error, Result};
use crate::instruction::{Collective, Scope};
use crate::lanes;
use crate::launch::Launch;
use crate::limits;
use crate::memory::address::Region;
use crate::run::report::reports::Reports;
use crate::run::state::block::{BARRIERS, Block};
use crate::run::state::machine::Machine;
use crate::run::state::warp::{Path, Warp, lanes_of};

/// Watches one launch.
pub struct Checker {
    launch: LaunchState,
    /// Of the resident blocks, by their index.
    blocks: FxHashMap<u32, (BlockState, Vec<WarpState>)>,
}

/// The part of a [`Checker`] that watches one running warp.
pub struct WarpChecker<'c> {
    launch: &'c mut LaunchState,
    block: &'c mut BlockState,
    warp: &'c mut WarpState,
}

struct LaunchState {
    numbering: Numbering,
    joiner: Joiner,
    /// By allocation.
    shadows: FxHashMap<u32, Shadow>,
    /// What these shadows take, and those of the resident blocks.
    shadow_bytes: usize,
}

#[derive(Default)]
struct BlockState {
    clocks: BlockClocks,
    /// What the warps that have arrived at each barrier come after.
    barriers: [Clock; BARRIERS],
    shadow: Shadow,
}

#[derive(Default)]
struct WarpState {
    clocks: WarpClocks,
    taints: Taints,
    trace: Trace,
}

impl Checker {
    pub fn new(launch: &Launch) -> Self {
        let launch = LaunchState {
            numbering: Numbering::new(launch),
            joiner: Joiner::default(),
            shadows: FxHashMap::default(),
            shadow_bytes: 0,
        };
        Self { launch, blocks: FxHashMap::default() }
    }

    /// An error ends the launch.
    pub fn observe(
        &mut self,
        machine: &Machine<'_>,
        reports: &mut Reports<'_>,
        block: &Block,
        event: BlockEvent,
    ) -> Result<()> {
        match event {
            BlockEvent::Started => {
                let warps = block.warps.iter().map(|_| WarpState::default()).collect();
                self.blocks.insert(block.index, (BlockState::default(), warps));
            }
            BlockEvent::Arrived { warp, barrier } => {
                self.arrive(block, &block.warps[warp], barrier)
            }
            BlockEvent::Completed { barrier } => self.complete(machine, reports, block, barrier)?,
            BlockEvent::Ended => {
                let ended = self.blocks.remove(&block.index);
                self.launch.shadow_bytes -= ended.map_or(0, |(block, _)| block.shadow.bytes());
            }
        }
        Ok(())
    }

    /// Finds the warp's state once, for all the events of a time slice.
    pub fn warp(&mut self, warp: &Warp) -> WarpChecker<'_> {
        let (block, warps) = self.blocks.get_mut(&warp.block).expect("its block has started");
        WarpChecker { launch: &mut self.launch, block, warp: &mut warps[warp.index as usize] }
    }

    fn arrive(&mut self, block: &Block, warp: &Warp, barrier: usize) {
        let mut checker = self.warp(warp);
        let mut gathered = std::mem::take(&mut checker.block.barriers[barrier]);
        checker.order(warp).arrive(&mut gathered, block.barriers[barrier].expected != 0);
        checker.block.barriers[barrier] = gathered;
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
            let (_, warps) = &self.blocks[&block.index];
            let last_branch =
                |warp: &Warp, lane| warps[warp.index as usize].trace.last_branch(lane);
            divergence::check_barrier(machine, reports, block, last_branch)?;
        }
        let gathered = std::mem::take(&mut self.warp(first).block.barriers[barrier]);
        if arrivals.expected == 0 {
            self.warp(first).order(first).sync_block(&gathered);
        } else {
            for warp in lanes::each(arrivals.waiting).map(|index| &block.warps[index]) {
                self.warp(warp).order(warp).leave_barrier(&gathered);
            }
        }
        Ok(())
    }
}

impl WarpChecker<'_> {
    /// An error ends the launch.
    // Every caller names its event, so inlining leaves one arm.
    #[inline(always)]
    pub fn observe(&mut self, view: &mut WarpView<'_, '_>, event: WarpEvent<'_>) -> Result<()> {
        match event {
            WarpEvent::Instruction { instruction, lanes, active } => {
                self.warp.taints.propagate(view, instruction, lanes, active)?;
                self.warp.trace.follow(view, instruction, lanes, active)?;
            }
            WarpEvent::Access(access) => self.access(view, access)?,
            WarpEvent::Fence { semantics, lanes } => {
                let mut order = self.order(view.warp);
                lanes::each(lanes).for_each(|lane| order.fence(lane, semantics));
            }
            WarpEvent::Collective { collective, paths, sources } => {
                self.collective(view, collective, paths, sources)
            }
        }
        Ok(())
    }

    fn order(&mut self, warp: &Warp) -> HappensBefore<'_> {
        let LaunchState { numbering, joiner, .. } = self.launch;
        HappensBefore::new(
            numbering,
            joiner,
            &mut self.block.clocks,
            &mut self.warp.clocks,
            warp.thread_id(0),
        )
    }

    fn access(&mut self, view: &mut WarpView<'_, '_>, access: &WarpAccess<'_>) -> Result<()> {
        let LaunchState { numbering, joiner, shadows, shadow_bytes } = self.launch;
        let object = &access.group.object;
        let (shadow, widest) = match object.region {
            Region::Global(allocation) if !view.machine.device.memory[allocation].is_constant => {
                (shadows.entry(allocation).or_default(), Scope::Device)
            }
            Region::Shared => (&mut self.block.shadow, Scope::Block),
            // No other thread writes these.
            Region::Global(_) | Region::Local | Region::Parameter => return Ok(()),
        };
        let (block, warp) = (&mut self.block.clocks, &mut self.warp.clocks);
        let mut order = HappensBefore::new(numbering, joiner, block, warp, view.warp.thread_id(0));
        *shadow_bytes -= shadow.bytes();
        let races = race::detect(view, &mut order, shadow, widest, access);
        *shadow_bytes += shadow.bytes();
        races.iter().try_for_each(|race| race.report(view, numbering, object))?;
        self.warp.taints.load(view, access)?;
        if *shadow_bytes + Clock::bytes_in_use() > limits::CHECKER_BYTES {
            let what = "bytes in the checker's record of one launch";
            return Err(Error::over_limit(what, limits::CHECKER_BYTES));
        }
        Ok(())
    }

    fn collective(
        &mut self,
        view: &WarpView<'_, '_>,
        collective: Collective,
        paths: &[Path],
        sources: &[usize],
    ) {
        let members = lanes_of(paths);
        self.warp.trace.collective(view, paths[0], members);
        match collective {
            Collective::Sync => {
                self.order(view.warp).sync_lanes(members, members == view.warp.lanes)
            }
            Collective::Shuffle(_) => self.warp.taints.shuffle(view, paths, members, sources),
            Collective::Aggregate(_) => {}
        }
    }
}
