//! Which analyses hear of each event of a warp.

use super::event::{TileChunk, WarpEvent, WarpView};
use super::order::clock::Clock;
use super::order::happens_before::HappensBefore;
use super::state::WarpChecker;
use crate::error::Result;
use crate::instruction::{Aligned, Collective, Control, Instruction};
use crate::lanes::Mask;
use crate::ordering::{Scope, Semantics};
use crate::run::state::warp::{Path, Warp, lanes_of};

impl WarpChecker<'_> {
    /// An error ends the launch.
    // Every caller names its event, so inlining leaves one arm.
    #[inline(always)]
    pub fn observe(&mut self, view: &mut WarpView<'_, '_>, event: WarpEvent<'_>) -> Result<()> {
        match event {
            WarpEvent::Instruction { instruction, lanes, active } => {
                self.warp.taints.propagate(view, instruction, lanes, active)?;
                self.warp.accumulators.follow(view, instruction, active)?;
                self.warp.trace.follow(view, instruction, lanes, active)?;
                if active != 0 && matches!(instruction.operation.as_control(), Some(Control::Exit))
                {
                    (self.launch.accesses, self.launch.first_step) = (0, Clock::steps_made());
                }
            }
            WarpEvent::Access(access) => {
                self.gather_access(view, access);
                self.access(view, access)?
            }
            WarpEvent::Fence { semantics, lanes } => self.order(view.warp).fence(lanes, semantics),
            WarpEvent::Collective { collective, paths, sources } => {
                self.collective(view, collective, paths, sources)?
            }
            WarpEvent::Aligned { instruction, operation, chunks } => {
                self.aligned(view, instruction, operation, chunks)?
            }
            WarpEvent::TensorMapRead { at, lane } => self.read_tensor_map(view, at, lane)?,
            WarpEvent::Copy(copied) => {
                self.gather_copy(view, copied);
                self.copy(view, copied)?
            }
            WarpEvent::Commit { queue, lanes } => self.order(view.warp).commit(lanes, queue),
            WarpEvent::Wait { queue, pending, lanes } => {
                self.order(view.warp).wait(lanes, queue, pending)
            }
            WarpEvent::ProxyFence { proxies, lanes } => {
                self.order(view.warp).proxy_fence(lanes, proxies)
            }
            WarpEvent::Mbarrier { at, event } => self.mbarrier(view, at, event)?,
            WarpEvent::ClusterArrive { releases, lanes } => {
                self.meet_cluster(view.warp, lanes, Some(releases))
            }
            WarpEvent::Dependency { dependency, lanes } => self.depend(view, dependency, lanes),
            WarpEvent::ClusterWait { lanes } => self.meet_cluster(view.warp, lanes, None),
        }
        Ok(())
    }

    fn collective(
        &mut self,
        view: &mut WarpView<'_, '_>,
        collective: Collective,
        paths: &[Path],
        sources: &[usize],
    ) -> Result<()> {
        let members = lanes_of(paths);
        self.warp.trace.collective(view, paths[0], members);
        match collective {
            Collective::Sync => self.order(view.warp).sync_lanes(members),
            Collective::Shuffle(_) => self.warp.taints.shuffle(view, paths, sources),
            Collective::Aggregate(_) => self.warp.taints.aggregate(view, paths)?,
        }
        Ok(())
    }

    fn aligned(
        &mut self,
        view: &mut WarpView<'_, '_>,
        instruction: &Instruction,
        operation: &Aligned,
        chunks: &[TileChunk],
    ) -> Result<()> {
        if let Aligned::MultiplyTiles(tiles) = operation {
            self.warp.accumulators.start(view, instruction);
            self.multiply_tiles(view, tiles, chunks)?;
        }
        let stains = &self.shared[usize::from(view.warp.rank)].stains;
        self.warp.taints.aligned(view, instruction, operation, chunks, stains)
    }

    /// An arrival says whether it releases, and a wait does not.
    fn meet_cluster(&mut self, warp: &Warp, lanes: Mask, releases: Option<bool>) {
        let (launch, block, clocks) =
            (&mut self.launch.clocks, &mut self.block.clocks, &mut self.warp.clocks);
        let mut order = HappensBefore::new(launch, block, clocks, warp);
        let semantics =
            Semantics { scope: Scope::Cluster, acquires: true, releases: releases == Some(true) };
        match releases {
            Some(_) => order.arrive_at(self.cluster_barrier, lanes, semantics, false),
            None => order.pass(self.cluster_barrier, lanes, semantics),
        }
    }
}
