//! Finding data races, and their likely fixes.

use super::event::{WarpAccess, WarpView};
use super::happens_before::HappensBefore;
use super::numbering::{Distance, Numbering};
use super::shadow::{AccessFlags, Record, Shadow, WORD};
use crate::alu::atomic::AtomicOp;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{Access, AccessKind, Scope, Semantics};
use crate::lanes;
use crate::memory::address::Object;
use crate::program::Program;
use crate::run::report::describe;
use crate::run::report::draft::Draft;
use crate::run::state::machine::Machine;
use crate::run::state::point::Point;

pub struct Race {
    old: Record,
    new: Record,
    /// Of the word, in its region.
    offset: usize,
    lacks_only_acquire: bool,
}

/// Records an access in the shadow of its region, which no thread beyond `widest` can reach.
pub fn detect(
    view: &WarpView<'_, '_>,
    order: &mut HappensBefore<'_>,
    shadow: &mut Shadow,
    widest: Scope,
    event: &WarpAccess<'_>,
) -> Vec<Race> {
    let WarpAccess { instruction, access, group, .. } = event;
    // A reduction has no result, so its thread does not learn what was there.
    let has_result = !instruction.outputs.is_empty();
    let semantics =
        access.semantics.map(|given| Semantics { scope: given.scope.min(widest), ..given });
    let is_device_wide = semantics.is_some_and(|semantics| semantics.scope == Scope::Device);
    let mut common = AccessFlags::empty();
    common.set(AccessFlags::READS, access.kind.reads());
    common.set(AccessFlags::STRONG, semantics.is_some());
    common.set(AccessFlags::DEVICE_SCOPE, is_device_wide);
    common.set(AccessFlags::LOCKSTEP, access.is_volatile && widest == Scope::Block);

    let mut races = Vec::new();
    for lane in lanes::each_from(group.lanes, event.first_lane) {
        let (offset, writes) = (group.offsets[lane], event.writers >> lane & 1 != 0);
        let mut flags = common;
        if writes {
            flags |= AccessFlags::WRITES;
            flags.set(
                AccessFlags::LOCKSTEP,
                common.contains(AccessFlags::LOCKSTEP) && !order.has_fenced(lane),
            );
        }
        let items = (offset..offset + access.bytes).step_by(access.ty.bytes());
        if let Some(semantics) = semantics.filter(|_| has_result && !shadow.releases.is_empty()) {
            let releases = items.clone().filter_map(|item| shadow.releases.get(&item));
            releases.for_each(|sequence| order.read_from(lane, semantics, sequence));
        }
        let new = Record {
            thread: order.number(lane),
            time: order.now(),
            point: view.point(lane),
            bytes: ((1 << access.bytes.min(WORD)) - 1) << (offset % WORD),
            flags,
            has_lost_readers: false,
        };
        for word in offset / WORD..(offset + access.bytes).div_ceil(WORD) {
            shadow.add(order, lane, word, new, |old| {
                let lacks_only_acquire =
                    races.is_empty() && order.awaits_acquire(old.thread, old.time);
                races.push(Race { old, new, offset: word * WORD, lacks_only_acquire });
            });
        }
        if let Some(semantics) = semantics.filter(|_| writes) {
            items.for_each(|item| publish(order, shadow, lane, item, semantics, access.kind));
        }
    }
    // One instruction meets another once, however many words they share.
    races.dedup_by_key(|race| (race.old.thread, race.old.point, race.new.thread));
    races
}

fn publish(
    order: &mut HappensBefore<'_>,
    shadow: &mut Shadow,
    lane: usize,
    offset: usize,
    semantics: Semantics,
    kind: AccessKind,
) {
    // A read-modify-write continues any sequence.
    if !kind.reads()
        && shadow.releases.get(&offset).is_some_and(|sequence| !order.continues(lane, sequence))
    {
        shadow.releases.remove(&offset);
    }
    if semantics.releases || order.has_fenced(lane) {
        order.write_to(lane, semantics, shadow.releases.entry(offset).or_default());
    }
}

impl Race {
    pub fn report(
        &self,
        view: &mut WarpView<'_, '_>,
        numbering: &Numbering,
        object: &Object,
    ) -> Result<()> {
        let first_byte = (self.old.bytes & self.new.bytes).trailing_zeros() as usize;
        let address = object.address_of(self.offset + first_byte);
        let mut points = [self.old.point, self.new.point];
        points.sort_unstable();
        let distance = numbering.distance(self.old.thread, self.new.thread);
        let draft = || self.draft(view.machine, numbering, address, distance);
        view.reports.report_with_reach(
            view.machine,
            FindingKind::DataRace,
            &points,
            distance as u8,
            draft,
        )
    }

    fn draft(
        &self,
        machine: &Machine<'_>,
        numbering: &Numbering,
        address: u64,
        distance: Distance,
    ) -> Draft {
        let who = match distance {
            Distance::Grid => "two blocks",
            Distance::Block => "two warps",
            Distance::Warp | Distance::Thread => "two lanes of a warp",
        };
        let message = format!("{who} race on {}", describe::address(machine, address));
        let draft = Draft::new(message).about(address).help(self.help(machine.program, distance));
        [self.old, self.new].iter().fold(draft, |draft, record| {
            let action = describe::access(machine.program, record.point);
            draft.site(numbering.thread_id(record.thread), record.point, action)
        })
    }

    fn help(&self, program: &Program, distance: Distance) -> String {
        let both = self.old.flags & self.new.flags;
        if both.contains(AccessFlags::LOCKSTEP) {
            return "`volatile` does not keep lanes in step: put a warp barrier between each write and the reads around it, or use shuffles".into();
        }
        if both.contains(AccessFlags::STRONG) {
            return "an atomic of block scope is not atomic for other blocks: give both device scope".into();
        }
        if self.lacks_only_acquire {
            return "the first access is released, but not acquired: put a fence after the read of the flag or the lock, with a scope that holds both threads".into();
        }
        let line = |point: Point| {
            let location = program.locations[program.code[point.pc() as usize].location? as usize];
            Some((location.file, location.line))
        };
        let is_one_statement = self.old.point == self.new.point
            || line(self.old.point).is_some_and(|old| Some(old) == line(self.new.point));
        let barrier = match distance {
            Distance::Grid => "split the kernel into two launches: no barrier orders two blocks",
            Distance::Block => "put a block barrier between the two",
            Distance::Warp | Distance::Thread => {
                "put a warp barrier between the two: lanes do not run in lockstep, and shuffles and votes order no memory"
            }
        };
        let accesses =
            || program.code.iter().filter_map(|instruction| instruction.operation.as_access());
        if is_one_statement && !accesses().any(may_lock) {
            format!(
                "if threads are meant to update one value together, use an atomic\notherwise give each its own address, or {barrier}"
            )
        } else if accesses().any(may_signal) {
            format!(
                "if a lock or a flag is meant to order the two, test its logic: the thread that sets it must fence before, and the thread that reads it after\notherwise {barrier}"
            )
        } else {
            barrier.into()
        }
    }
}

fn may_signal(access: &Access) -> bool {
    access.kind.reads() && access.semantics.is_some()
}

fn may_lock(access: &Access) -> bool {
    matches!(access.kind, AccessKind::Atomic(AtomicOp::CompareAndSwap | AtomicOp::Exchange))
}
