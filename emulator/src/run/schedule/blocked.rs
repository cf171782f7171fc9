//! Reporting threads that all wait for each other.

use crate::error::Error;
use crate::finding::FindingKind;
use crate::instruction::Aligned;
use crate::lanes;
use crate::run::execute::context::Context;
use crate::run::report::draft::Draft;
use crate::run::state::block::Block;
use crate::run::state::cluster::Cluster;
use crate::run::state::warp::{Path, Rendezvous, State, Warp};

/// Reports a block in which no thread can run, and none waits for another block.
pub fn block(context: &mut Context<'_>, block: &Block) -> Error {
    let in_state = |state| block.warps.iter().find(|warp| warp.lanes_in(state) != 0);
    if let Some(warp) = in_state(State::AtCollective) {
        at_collective(context, warp)
    } else if let Some(warp) = in_state(State::AtAligned) {
        at_aligned(context, warp)
    } else if let Some(warp) = in_state(State::AtWarpgroup) {
        let draft = Draft::new("a warp waits for products that its warpgroup does not start")
            .help("let all four warps of a warpgroup run the same `wgmma` instructions");
        context.stop(
            FindingKind::Deadlock,
            with_another(draft, warp, State::AtWarpgroup, block.warps.iter()),
        )
    } else {
        at_barriers(context, block)
    }
}

/// Reports a cluster in which no thread can run.
pub fn cluster(context: &mut Context<'_>, cluster: &Cluster) -> Error {
    let waiter = cluster.warps().find(|warp| warp.lanes_in(State::AtCluster) != 0);
    let draft = Draft::new("threads wait at the cluster's barrier for others that never arrive")
        .help("let every thread of the cluster arrive and then wait, equally often");
    let waiter = waiter.expect("any other block has been reported");
    let draft = with_another(draft, waiter, State::AtCluster, cluster.warps());
    context.stop(FindingKind::BarrierDivergence, draft)
}

/// Adds a lane of `warp` that is in `state`, and a lane of `others` that is not.
fn with_another<'w>(
    draft: Draft,
    warp: &Warp,
    state: State,
    mut others: impl Iterator<Item = &'w Warp>,
) -> Draft {
    let draft = waiting_site(draft, warp, lanes::first(warp.lanes_in(state)));
    let other =
        others.find_map(|it| Some((it, lanes::each(it.live & !it.lanes_in(state)).next()?)));
    other.into_iter().fold(draft, |draft, (other, lane)| waiting_site(draft, other, lane))
}

fn at_collective(context: &mut Context<'_>, warp: &Warp) -> Error {
    let lane = lanes::first(warp.lanes_in(State::AtCollective));
    let Rendezvous { mask, arrived, .. } = warp.rendezvous(context.machine.program, lane);
    let absent = mask & warp.live & !arrived;
    let draft =
        Draft::new(format!("the mask {mask:#010x} names lanes that never come: {absent:#010x}"));
    let draft = waiting_site(waiting_site(draft, warp, lane), warp, lanes::first(absent));
    let help = "let every lane in the mask run the operation with the same mask, or take the mask from a ballot before the branch";
    context.stop(FindingKind::WarpMask, draft.help(help))
}

fn at_aligned(context: &mut Context<'_>, warp: &Warp) -> Error {
    let lane = lanes::first(warp.lanes_in(State::AtAligned));
    let Path { pc, lanes: here, .. } = warp.path_of(lane);
    let is_barrier = matches!(
        context.machine.program.code[pc as usize].operation.as_aligned(),
        Some(Aligned::Converge)
    );
    let kind = if is_barrier { FindingKind::BarrierDivergence } else { FindingKind::WarpMask };
    let draft = Draft::new(format!("only the lanes {here:#010x} come to an aligned operation"));
    let draft =
        waiting_site(waiting_site(draft, warp, lane), warp, lanes::first(warp.live & !here));
    context.stop(kind, draft.help("let all lanes of the warp run this very instruction"))
}

fn at_barriers(context: &mut Context<'_>, block: &Block) -> Error {
    let mut waiting =
        block.warps.iter().flat_map(|warp| warp.paths.iter().map(move |path| (warp, path)));
    let (warp, path) = waiting.next().expect("a block that is not done has a path");
    let (State::AtBarrier(number) | State::Arrived(number)) = path.state else {
        unreachable!("all other lanes wait at barriers")
    };
    let arrivals = &block.barriers[usize::from(number)];
    let other = waiting.find(|(_, other)| other.pc != path.pc);
    let (kind, message, help) = match arrivals.expected {
        0 => (
            FindingKind::BarrierDivergence,
            "threads of a block wait at different barriers".to_owned(),
            "let all threads of the block pass the same barriers in the same order",
        ),
        expected => (
            FindingKind::Deadlock,
            format!(
                "barrier {number} waits for {expected} threads, and {} have come",
                arrivals.count
            ),
            "make the barrier's count the number of threads that come to it",
        ),
    };
    let sites = [(warp, path)].into_iter().chain(other);
    let draft = sites.fold(Draft::new(message), |draft, (warp, path)| {
        waiting_site(draft, warp, lanes::first(path.lanes))
    });
    context.stop(kind, draft.help(help))
}

pub fn waiting_site(draft: Draft, warp: &Warp, lane: usize) -> Draft {
    let path = warp.path_of(lane);
    let action = match path.state {
        State::AtBarrier(number) | State::Arrived(number) => format!("waits at barrier {number}"),
        State::AtCollective | State::AtAligned | State::Ready => {
            "waits for lanes of its warp".to_owned()
        }
        State::AtWarpgroup => "waits for its warpgroup".to_owned(),
        State::AtCluster => "waits for its cluster".to_owned(),
    };
    draft.site(warp.thread_id(lane), warp.point(path.pc, lane), action)
}
