//! Threads that do not come to a barrier, or to a warp operation that names them.

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::finding::FindingKind;
use crate::lanes::{self, Mask, WARP};
use crate::program::{Instruction, Operation};
use crate::run::block::Block;
use crate::run::report::Draft;
use crate::run::step::Step;
use crate::run::warp::{Path, Warp};
use crate::run::{Machine, Point};

/// Where the lanes of a warp have last been.
#[derive(Default)]
pub struct Trail {
    branches: [Option<Point>; WARP],
    writes: [Option<Point>; WARP],
    /// The lanes that have ever written at each point.
    writers: FxHashMap<Point, Mask>,
    absence: Option<Absence>,
}

/// A meeting that went ahead without a lane of its mask, since that lane had ended.
///
/// That is allowed if the lane left for good. If it only went round, to code that the members run
/// afterwards, a GPU may hold it there until they come, while they wait for it.
#[derive(Clone, Copy)]
struct Absence {
    meeting: Point,
    mask: Mask,
    members: Mask,
    absent: usize,
    last_write: Point,
}

impl Step<'_, '_> {
    #[inline]
    pub(super) fn follow_trail(
        &mut self,
        instruction: &Instruction,
        lanes: Mask,
        active: Mask,
    ) -> Result<()> {
        let is_write = matches!(instruction.operation, Operation::Store(_) | Operation::Atomic(..));
        let is_choice = instruction.guard.is_some()
            && matches!(
                instruction.operation,
                Operation::Branch(_) | Operation::Exit | Operation::Barrier(_)
            );
        if !is_write && !is_choice {
            return Ok(());
        }
        let point = self.warp.point(self.pc, lanes::first(lanes));
        let trail = self.warp.checks.trail.get_or_insert_default();
        if is_choice {
            mark(&mut trail.branches, lanes, point);
            return Ok(());
        }
        mark(&mut trail.writes, active, point);
        *trail.writers.entry(point).or_default() |= active;
        let rejoins =
            |absence: &mut Absence| absence.last_write == point && absence.members & active != 0;
        let Some(Absence { meeting, mask, members, absent, .. }) = trail.absence.take_if(rejoins)
        else {
            return Ok(());
        };
        let [member, absent] =
            [lanes::first(members), absent].map(|lane| self.warp.thread_id(lane));
        self.machine.report(FindingKind::WarpMask, &[meeting], |_| {
            Draft::new(format!("the mask {mask:#010x} names lanes that branch round the operation: only {members:#010x} run it"))
                .site(member, meeting, "runs the operation")
                .site(absent, point, "skips it, and goes on here")
                .help("move the operation out of the branch, or take the mask from a ballot before the branch")
        })
    }

    pub(super) fn note_meeting(&mut self, path: Path, members: Mask) {
        let leader = lanes::first(path.lanes);
        let mask = self.row(self.program.code[path.pc as usize].inputs[0])[leader] as Mask;
        let meeting = self.warp.point(path.pc, leader);
        let Some(trail) = &mut self.warp.checks.trail else { return };
        // If the members have written there too, the lane has only left a loop before them.
        let mut absentees = lanes::each(mask & !members)
            .filter_map(|lane| Some((lane, trail.writes[lane]?)))
            .filter(|(_, write)| trail.writers[write] & members == 0);
        if let Some((absent, last_write)) = absentees.next() {
            trail.absence = Some(Absence { meeting, mask, members, absent, last_write });
        }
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

impl Block {
    /// Looks at a barrier that opens because all live threads have come.
    pub(super) fn find_divergence(&self, machine: &mut Machine<'_>) -> Result<()> {
        let program = machine.program;
        let mut waiting = self.warps.iter().flat_map(|warp| {
            // Without calls, the lanes of a path are all at one point.
            let lanes = |path: &Path| {
                if program.callees.is_empty() { 1 << lanes::first(path.lanes) } else { path.lanes }
            };
            warp.paths.iter().flat_map(move |path| {
                lanes::each(lanes(path))
                    .map(|lane| (warp.thread_id(lane), warp.point(path.pc, lane)))
            })
        });
        let Some((thread, point)) = waiting.next() else { return Ok(()) };
        let is_aligned = |point: Point| matches!(program.code[point.pc() as usize].operation, Operation::Barrier(barrier) if barrier.is_aligned);
        let kind = FindingKind::BarrierDivergence;
        let apart =
            |&(_, other): &(_, Point)| other != point && (is_aligned(point) || is_aligned(other));
        if let Some((other, elsewhere)) = waiting.find(apart) {
            return machine.report(kind, &[point.min(elsewhere), point.max(elsewhere)], |_| {
                Draft::new("threads of a block wait at different barriers")
                    .about(0)
                    .site(thread, point, "waits here")
                    .site(other, elsewhere, "waits here instead")
                    .help("let all threads of the block pass the same barriers: make the branch or the loop's trip count the same for all, and put the test inside")
            });
        }

        let ended = |warp: &Warp| warp.lanes & !warp.live;
        let Some(warp) = self.warps.iter().find(|warp| ended(warp) != 0) else { return Ok(()) };
        let lane = lanes::first(ended(warp));
        machine.report(kind, &[point], |machine| {
            let count: u32 = self.warps.iter().map(|warp| ended(warp).count_ones()).sum();
            let threads = machine.launch.block_threads();
            let branch = warp.checks.trail.as_ref().and_then(|trail| trail.branches[lane]);
            let draft = Draft::new(format!("{count} of a block's {threads} threads end without coming to a barrier"))
                .about(0)
                .site(thread, point, "waits here")
                .help("let every thread come to the barrier, and guard the work around it instead\nGPUs since Volta let the others go on, but CUDA C++ does not promise it");
            branch.into_iter().fold(draft, |draft, branch| {
                draft.site(warp.thread_id(lane), branch, "takes its last branch here, and ends")
            })
        })
    }
}
