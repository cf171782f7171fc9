//! Where lanes have been, and those that do not come to a warp operation that names them.

use rustc_hash::FxHashMap;

use super::event::WarpView;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{Control, Instruction, Operation};
use crate::lanes::{self, Mask, WARP};
use crate::run::report::draft::Draft;
use crate::run::state::point::Point;
use crate::run::state::warp::Path;

/// Where the lanes of a warp have last been.
#[derive(Default)]
pub struct Trace {
    visits: Option<Box<Visits>>,
    /// The lanes that have ever come to a block barrier.
    pub have_synced: Mask,
}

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
                    mark(&mut self.visits.get_or_insert_default().branches, lanes, point());
                }
            }
            Operation::Control(
                Control::IndexedBranch(_) | Control::Call(_) | Control::Return | Control::Trap,
            )
            | Operation::Value(_)
            | Operation::Access(_)
            | Operation::Fence(_)
            | Operation::Collective(_)
            | Operation::Aligned(_)
            | Operation::Asynchronous(_)
            | Operation::Dependency(_)
            | Operation::Nop => {}
        }
        Ok(())
    }

    fn write(&mut self, view: &mut WarpView<'_, '_>, point: Point, active: Mask) -> Result<()> {
        let visits = self.visits.get_or_insert_default();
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
        let Some(visits) = &mut self.visits else { return };
        // If the members have written there too, the lane has only left a loop before them.
        let mut absentees = lanes::each(mask & !members)
            .filter_map(|lane| Some((lane, visits.writes[lane]?)))
            .filter(|(_, write)| visits.writers[write] & members == 0);
        if let Some((absent, last_write)) = absentees.next() {
            visits.absence = Some(Absence { collective, mask, members, absent, last_write });
        }
    }

    pub fn last_branch(&self, lane: usize) -> Option<Point> {
        self.visits.as_ref()?.branches[lane]
    }

    pub fn last_write(&self, lane: usize) -> Option<Point> {
        self.visits.as_ref()?.writes[lane]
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
