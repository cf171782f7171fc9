//! Threads that do not come to a barrier, or come to it apart.

use super::control_flow::ControlFlow;
use super::trace::Trace;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::lanes;
use crate::run::report::draft::Draft;
use crate::run::report::harm::Harm;
use crate::run::report::reports::{Mistake, Reports};
use crate::run::state::block::Block;
use crate::run::state::machine::Machine;
use crate::run::state::point::{Point, ThreadId};
use crate::run::state::warp::{Path, Warp};

/// Each point that lanes of the warp stand at, with one of them.
fn stands<'w>(
    machine: &Machine<'_>,
    warp: &'w Warp,
) -> impl Iterator<Item = (ThreadId, Point)> + use<'w> {
    // Without calls, the lanes of a path are all at one point.
    let has_calls = !machine.program.callees.is_empty();
    let lanes =
        move |path: &Path| if has_calls { path.lanes } else { 1 << lanes::first(path.lanes) };
    warp.paths.iter().flat_map(move |path| {
        lanes::each(lanes(path)).map(|lane| (warp.thread_id(lane), warp.point(path.pc, lane)))
    })
}

/// Whether threads at these two barriers may not meet.
fn are_apart(machine: &Machine<'_>, one: Point, other: Point) -> bool {
    let is_aligned = |point: Point| {
        let barrier = machine.program.code[point.pc() as usize].operation.as_barrier();
        barrier.is_some_and(|barrier| barrier.is_aligned)
    };
    one != other && (is_aligned(one) || is_aligned(other))
}

/// Looks at a warp that arrives at a barrier with a count, which other warps may come to elsewhere.
pub fn check_arrival(machine: &Machine<'_>, reports: &mut Reports<'_>, warp: &Warp) -> Result<()> {
    let mut lanes = stands(machine, warp);
    let Some((thread, point)) = lanes.next() else { return Ok(()) };
    let Some((other, elsewhere)) = lanes.find(|&(_, other)| are_apart(machine, point, other))
    else {
        return Ok(());
    };
    let points = [point.min(elsewhere), point.max(elsewhere)];
    reports.report(machine, FindingKind::BarrierDivergence, &points, || {
        Draft::new("lanes of a warp come to an aligned barrier by different instructions")
            .about(0)
            .site(thread, point, "comes here")
            .site(other, elsewhere, "comes here instead")
            .help(
                "move the barrier out of the branch, or use `barrier.sync`, which lets lanes part",
            )
    })
}

/// Looks at a barrier that completes because all live threads have come.
pub fn check_barrier<'t>(
    machine: &Machine<'_>,
    reports: &mut Reports<'_>,
    block: &Block,
    flow: &mut ControlFlow,
    trace: impl Fn(&Warp) -> &'t Trace,
) -> Result<()> {
    let mut waiting = block.warps.iter().flat_map(|warp| stands(machine, warp));
    let Some((thread, point)) = waiting.next() else { return Ok(()) };
    let kind = FindingKind::BarrierDivergence;
    if let Some((other, elsewhere)) = waiting.find(|&(_, other)| are_apart(machine, point, other)) {
        let points = [point.min(elsewhere), point.max(elsewhere)];
        return reports.report(machine, kind, &points, || {
            Draft::new("threads of a block wait at different barriers")
                .about(0)
                .site(thread, point, "waits here")
                .site(other, elsewhere, "waits here instead")
                .help("let all threads of the block pass the same barriers: make the branch or the loop's trip count the same for all, and put the test inside")
        });
    }

    let ended = |warp: &Warp| warp.lanes & !warp.live;
    let Some(warp) = block.warps.iter().find(|warp| ended(warp) != 0) else { return Ok(()) };
    let lane = lanes::first(ended(warp));
    // A thread that goes on to write where the others will has not left: it has gone round.
    let have_left = block.warps.iter().all(|warp| {
        let mut writes = lanes::each(ended(warp)).filter_map(|lane| trace(warp).last_write(lane));
        ended(warp) & trace(warp).have_synced == 0
            && !writes.any(|it| flow.leads(machine, point, it))
    });
    let mistake = Mistake::new(kind, &[point], if have_left { Harm::None } else { Harm::Certain });
    let draft = || {
        let count: u32 = block.warps.iter().map(|warp| ended(warp).count_ones()).sum();
        let threads = machine.launch.block_threads();
        let branch = trace(warp).last_branch(lane);
        let draft =
            Draft::new(format!("{count} of a block's {threads} threads end without coming to a barrier"))
                .about(0)
                .site(thread, point, "waits here")
                .help("let every thread come to the barrier, and guard the work around it instead\nGPUs since Volta let the others go on, but CUDA C++ does not promise it");
        branch.into_iter().fold(draft, |draft, branch| {
            draft.site(warp.thread_id(lane), branch, "takes its last branch here, and ends")
        })
    };
    reports.weigh(machine, mistake, draft).map(drop)
}
