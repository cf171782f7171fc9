//! Finding data races, and their likely cures.

use super::order::{Distance, History};
use super::shadow::{Manner, Record, Shadow, WORD};
use crate::alu::atomic::Update;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::lanes::{self, WARP};
use crate::memory::address::Region;
use crate::program::{Operation, Order, Program, Scope};
use crate::run::check::{LaunchChecks, Served};
use crate::run::report::Draft;
use crate::run::step::Step;
use crate::run::{Machine, Point};

struct Race {
    old: Record,
    new: Record,
    /// Of the word, in its region.
    offset: usize,
    lacks_only_acquire: bool,
}

impl Step<'_, '_> {
    pub(super) fn find_races(&mut self, served: &Served<'_>) -> Result<()> {
        let Served { access, group, .. } = served;
        let points: [Point; WARP] = std::array::from_fn(|lane| self.warp.point(self.pc, lane));
        let LaunchChecks { numbering, joiner, shadows, shadow_bytes } = &mut self.machine.checks;
        let mut history =
            History::new(numbering, joiner, &mut self.block_checks.history, self.warp);
        let (shadow, widest) = match group.object.region {
            Region::Global(allocation) => (shadows.entry(allocation).or_default(), Scope::Device),
            _ => (&mut self.block_checks.shadow, Scope::Block),
        };
        let order = access.order.map(|order| Order { scope: order.scope.min(widest), ..order });
        let mut common = Manner::empty();
        common.set(Manner::READS, !served.is_store());
        common.set(Manner::STRONG, order.is_some());
        common.set(Manner::DEVICE_SCOPE, order.is_some_and(|order| order.scope == Scope::Device));
        common.set(Manner::LOCKSTEP, access.is_volatile && widest == Scope::Block);

        let (bytes_before, mut races) = (shadow.bytes(), Vec::new());
        for lane in lanes::each_from(group.lanes, served.start) {
            let (offset, writes) = (group.offsets[lane], served.writers >> lane & 1 != 0);
            let mut manner = common;
            if writes {
                manner |= Manner::WRITES;
                manner.set(
                    Manner::LOCKSTEP,
                    common.contains(Manner::LOCKSTEP) && !history.has_fenced(lane),
                );
            }
            let items = (offset..offset + access.bytes).step_by(access.ty.bytes());
            if let Some(order) = order.filter(|_| served.reads() && !shadow.cargoes.is_empty()) {
                let cargoes = items.clone().filter_map(|item| shadow.cargoes.get(&item));
                cargoes.for_each(|cargo| history.receive(lane, order, cargo));
            }
            let new = Record {
                thread: history.number(lane),
                time: history.now(),
                point: points[lane],
                bytes: ((1 << access.bytes.min(WORD)) - 1) << (offset % WORD),
                manner,
                has_lost_readers: false,
            };
            for word in offset / WORD..(offset + access.bytes).div_ceil(WORD) {
                shadow.add(&history, lane, word, new, |old| {
                    let lacks_only_acquire =
                        races.is_empty() && history.has_seen(old.thread, old.time);
                    races.push(Race { old, new, offset: word * WORD, lacks_only_acquire });
                });
            }
            if let Some(order) = order.filter(|_| writes) {
                items.for_each(|item| {
                    publish(&mut history, shadow, lane, item, order, served.is_store())
                });
            }
        }
        *shadow_bytes = *shadow_bytes + shadow.bytes() - bytes_before;

        // One instruction meets another once, however many words they share.
        races.dedup_by_key(|race| (race.old.thread, race.old.point, race.new.thread));
        for race in races {
            let first_byte = (race.old.bytes & race.new.bytes).trailing_zeros() as usize;
            let address = group.object.address_of(race.offset + first_byte);
            let mut points = [race.old.point, race.new.point];
            points.sort_unstable();
            let distance = self.machine.checks.numbering.distance(race.old.thread, race.new.thread);
            let draft = |machine: &Machine<'_>| race.draft(machine, address, distance);
            self.machine.report_with_reach(
                FindingKind::DataRace,
                &points,
                distance as u8,
                draft,
            )?;
        }
        Ok(())
    }
}

fn publish(
    history: &mut History<'_>,
    shadow: &mut Shadow,
    lane: usize,
    offset: usize,
    order: Order,
    is_store: bool,
) {
    if is_store && shadow.cargoes.get(&offset).is_some_and(|cargo| !history.continues(lane, cargo))
    {
        shadow.cargoes.remove(&offset);
    }
    if order.releases || history.has_fenced(lane) {
        history.send(lane, order, shadow.cargoes.entry(offset).or_default());
    }
}

impl Race {
    fn draft(&self, machine: &Machine<'_>, address: u64, distance: Distance) -> Draft {
        let numbering = &machine.checks.numbering;
        let who = match distance {
            Distance::Grid => "two blocks",
            Distance::Block => "two warps",
            _ => "two lanes of a warp",
        };
        let message = format!("{who} race on {}", machine.describe_address(address));
        let draft = Draft::new(message).about(address).help(self.cure(machine.program, distance));
        [self.old, self.new].iter().fold(draft, |draft, record| {
            let action = machine.describe_access(record.point);
            draft.site(numbering.thread_id(record.thread), record.point, action)
        })
    }

    fn cure(&self, program: &Program, distance: Distance) -> String {
        let both = self.old.manner & self.new.manner;
        if both.contains(Manner::LOCKSTEP) {
            return "`volatile` does not keep lanes in step: put a warp barrier between each write and the reads around it, or use shuffles".into();
        }
        if both.contains(Manner::STRONG) {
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
            _ => {
                "put a warp barrier between the two: lanes do not run in lockstep, and shuffles and votes order no memory"
            }
        };
        if is_one_statement
            && !program.code.iter().any(|instruction| may_lock(&instruction.operation))
        {
            format!(
                "if threads are meant to update one value together, use an atomic\notherwise give each its own address, or {barrier}"
            )
        } else if program.code.iter().any(|instruction| may_signal(&instruction.operation)) {
            format!(
                "if a lock or a flag is meant to order the two, test its logic: the thread that sets it must fence before, and the thread that reads it after\notherwise {barrier}"
            )
        } else {
            barrier.into()
        }
    }
}

fn may_signal(operation: &Operation) -> bool {
    match operation {
        Operation::Load(access) | Operation::Atomic(access, _) => access.order.is_some(),
        _ => false,
    }
}

fn may_lock(operation: &Operation) -> bool {
    matches!(operation, Operation::Atomic(_, Update::CompareAndSwap | Update::Exchange))
}
