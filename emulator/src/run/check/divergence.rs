//! Threads that do not come to a barrier, or to a warp operation that names them.

use rustc_hash::FxHashMap;

use super::event::WarpView;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{Control, Instruction, Operation};
use crate::lanes::{self, Mask, WARP};
use crate::run::report::draft::Draft;
use crate::run::report::reports::Reports;
use crate::run::state::block::Block;
use crate::run::state::machine::Machine;
use crate::run::state::point::Point;
use crate::run::state::warp::{Path, Warp};

/// Where the lanes of a warp have last been.
#[derive(Default)]
pub struct Trace(Option<Box<Visits>>);

/// Made at a warp's first write or guarded branch.
#[derive(Default)]
struct Visits {
    branches: [Option<Point>; WARP],
    writes: [Option<Point>; WARP],
    /// The lanes that have ever written at each point.
    writers: FxHashMap<Point, Mask>,
    absence: Option<Absence>,
}

/// A collective that went ahead without a lane of its mask, since that lane had ended.
///
/// That is allowed if the lane left for good. If it only went round, to code that the members run
/// afterwards, a GPU may hold it there until they come, while they wait for it.
#[derive(Clone, Copy)]
struct Absence {
    collective: Point,
    mask: Mask,
    members: Mask,
    absent: usize,
    last_write: Point,
}

impl Trace {
    #[inline]
    pub fn follow(
        &mut self,
        view: &mut WarpView<'_, '_>,
        instruction: &Instruction,
        lanes: Mask,
        active: Mask,
    ) -> Result<()> {
        let point = || view.point(lanes::first(lanes));
        match &instruction.operation {
            Operation::Access(access) if access.kind.may_write() => {
                return self.write(view, point(), active);
            }
            Operation::Control(Control::Branch(_) | Control::Exit) | Operation::Barrier(_) => {
                if instruction.guard.is_some() {
                    mark(&mut self.0.get_or_insert_default().branches, lanes, point());
                }
            }
            Operation::Control(
                Control::IndexedBranch(_) | Control::Call(_) | Control::Return | Control::Trap,
            )
            | Operation::Value(_)
            | Operation::Access(_)
            | Operation::Fence(_)
            | Operation::Collective(_)
            | Operation::Nop => {}
        }
        Ok(())
    }

    fn write(&mut self, view: &mut WarpView<'_, '_>, point: Point, active: Mask) -> Result<()> {
        let visits = self.0.get_or_insert_default();
        mark(&mut visits.writes, active, point);
        *visits.writers.entry(point).or_default() |= active;
        let rejoins =
            |absence: &mut Absence| absence.last_write == point && absence.members & active != 0;
        let Some(Absence { collective, mask, members, absent, .. }) =
            visits.absence.take_if(rejoins)
        else {
            return Ok(());
        };
        let [member, absent] =
            [lanes::first(members), absent].map(|lane| view.warp.thread_id(lane));
        view.report(FindingKind::WarpMask, &[collective], || {
            Draft::new(format!("the mask {mask:#010x} names lanes that branch round the operation: only {members:#010x} run it"))
                .site(member, collective, "runs the operation")
                .site(absent, point, "skips it, and goes on here")
                .help("move the operation out of the branch, or take the mask from a ballot before the branch")
        })
    }

    /// Notes a lane that the mask of the collective at `path` names in vain.
    pub fn collective(&mut self, view: &WarpView<'_, '_>, path: Path, members: Mask) {
        let leader = lanes::first(path.lanes);
        let mask = view.row(view.instruction(&path).inputs[0])[leader] as Mask;
        let collective = view.warp.point(path.pc, leader);
        let Some(visits) = &mut self.0 else { return };
        // If the members have written there too, the lane has only left a loop before them.
        let mut absentees = lanes::each(mask & !members)
            .filter_map(|lane| Some((lane, visits.writes[lane]?)))
            .filter(|(_, write)| visits.writers[write] & members == 0);
        if let Some((absent, last_write)) = absentees.next() {
            visits.absence = Some(Absence { collective, mask, members, absent, last_write });
        }
    }

    pub fn last_branch(&self, lane: usize) -> Option<Point> {
        self.0.as_ref()?.branches[lane]
    }
}

#[inline]
fn mark(points: &mut [Option<Point>; WARP], lanes: Mask, point: Point) {
    if lanes == Mask::MAX {
        points.fill(Some(point));
    } else {
        lanes::each(lanes).for_each(|lane| points[lane] = Some(point));
    }
}

/// Looks at a barrier that completes because all live threads have come.
pub fn check_barrier(
    machine: &Machine<'_>,
    reports: &mut Reports<'_>,
    block: &Block,
    last_branch: impl Fn(&Warp, usize) -> Option<Point>,
) -> Result<()> {
    let program = machine.program;
    let mut waiting = block.warps.iter().flat_map(|warp| {
        // Without calls, the lanes of a path are all at one point.
        let lanes = |path: &Path| {
            if program.callees.is_empty() { 1 << lanes::first(path.lanes) } else { path.lanes }
        };
        warp.paths.iter().flat_map(move |path| {
            lanes::each(lanes(path)).map(|lane| (warp.thread_id(lane), warp.point(path.pc, lane)))
        })
    });
    let Some((thread, point)) = waiting.next() else { return Ok(()) };
    let is_aligned = |point: Point| {
        let barrier = program.code[point.pc() as usize].operation.as_barrier();
        barrier.is_some_and(|barrier| barrier.is_aligned)
    };
    let kind = FindingKind::BarrierDivergence;
    let apart =
        |&(_, other): &(_, Point)| other != point && (is_aligned(point) || is_aligned(other));
    if let Some((other, elsewhere)) = waiting.find(apart) {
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
    reports.report(machine, kind, &[point], || {
        let count: u32 = block.warps.iter().map(|warp| ended(warp).count_ones()).sum();
        let threads = machine.launch.block_threads();
        let branch = last_branch(warp, lane);
        let draft =
            Draft::new(format!("{count} of a block's {threads} threads end without coming to a barrier"))
                .about(0)
                .site(thread, point, "waits here")
                .help("let every thread come to the barrier, and guard the work around it instead\nGPUs since Volta let the others go on, but CUDA C++ does not promise it");
        branch.into_iter().fold(draft, |draft, branch| {
            draft.site(warp.thread_id(lane), branch, "takes its last branch here, and ends")
        })
    })
}
