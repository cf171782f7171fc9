//! The barrier of a cluster. Each thread arrives on its own, and waits later.

use super::context::Context;
use super::step::Step;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::lanes::{self, Mask};
use crate::run::check::event::{BlockEvent, WarpEvent};
use crate::run::report::draft::Draft;
use crate::run::state::cluster::Cluster;
use crate::run::state::warp::State;

pub fn arrive(step: &mut Step<'_, '_>, releases: bool, lanes: Mask) -> Result<()> {
    if let Some(lane) = lanes::each(lanes & step.warp.owe_cluster_wait).next() {
        step.report(FindingKind::BarrierDivergence, lane, "arrives again", |_| {
            Draft::new("a thread arrives at the cluster's barrier twice, with no wait between")
                .help("follow each arrival with a wait")
        })?;
    }
    step.warp.arrived_at_cluster |= lanes;
    step.warp.owe_cluster_wait |= lanes;
    step.notify(WarpEvent::ClusterArrive { releases, lanes })
}

/// Returns whether all lanes go on. One that has not arrived waits for itself.
pub fn wait(step: &mut Step<'_, '_>, lanes: Mask) -> Result<bool> {
    let passing = lanes & step.warp.owe_cluster_wait & !step.warp.arrived_at_cluster;
    step.warp.owe_cluster_wait &= !passing;
    step.notify(WarpEvent::ClusterWait { lanes: passing })?;
    if passing != lanes {
        step.warp.park(step.pc + 1, passing, State::Ready);
        step.warp.park(step.pc, lanes & !passing, State::AtCluster);
    }
    Ok(passing == lanes)
}

/// Completes the barrier if all threads that have not ended have arrived.
pub fn settle(context: &mut Context<'_>, cluster: &mut Cluster) -> Result<()> {
    if cluster.warps().any(|warp| warp.live & !warp.arrived_at_cluster != 0)
        || cluster.warps().all(|warp| warp.live == 0)
    {
        return Ok(());
    }
    for warp in cluster.blocks.iter_mut().flat_map(|block| &mut block.warps) {
        warp.arrived_at_cluster = 0;
        warp.retry(State::AtCluster);
    }
    context.notify(&cluster.blocks[0], BlockEvent::ClusterCompleted)
}
