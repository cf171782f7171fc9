//! Putting the accesses of one instruction into the shadow of their region.

use std::cell::Cell;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::judge::Judge;
use super::race::Race;
use super::shadow::{Conflict, Shadow};
use crate::instruction::{AccessKind, Pc};
use crate::lanes::{self, Mask};
use crate::memory::address::Region;
use crate::ordering::{Proxy, Scope, Semantics};
use crate::program::Program;
use crate::run::check::event::{WarpAccess, WarpView};
use crate::run::check::order::happens_before::HappensBefore;
use crate::run::check::order::record::{Mode, Record, WORD};
use crate::run::report::harm::Causes;

pub struct Probe<'p> {
    pub order: HappensBefore<'p>,
    pub shadow: &'p mut Shadow,
    pub program: &'p Program,
    pub open_loads: &'p FxHashSet<Pc>,
    /// Whether the accesses are to the system's shared memory.
    pub is_reserved: bool,
    pub races: Vec<Race>,
}

/// What each lane's record of a load, a store or an atomic starts from.
pub fn common_mode(event: &WarpAccess<'_>) -> Mode {
    let (access, is_shared) =
        (event.access, matches!(event.group.object.region, Region::Shared(_)));
    // No thread beyond its cluster can reach shared memory.
    let widen = |scope| if is_shared && scope >= Scope::Cluster { Scope::Device } else { scope };
    let strong = access.semantics.map(|it| Mode::strong(widen(it.scope), access.ty.bytes()));
    let mut mode = strong.unwrap_or(Mode::empty());
    mode.set(Mode::READS, access.kind.reads());
    mode.set(Mode::LOCKSTEP, access.is_volatile && is_shared);
    mode.set(Mode::READ_ONLY, access.is_read_only);
    mode
}

impl Probe<'_> {
    /// Records one access of `lane` to some ranges, each with whether its bytes have changed.
    #[inline]
    pub fn touch(
        &mut self,
        lane: usize,
        record: Record,
        proxy: Option<Proxy>,
        ranges: impl IntoIterator<Item = (Range<usize>, bool)>,
    ) {
        let Self { order, shadow, program, open_loads, is_reserved, races } = self;
        let judge = Judge { order, lane, proxy, program, open_loads, passed: Cell::new(None) };
        for (Range { start, end }, has_changed) in ranges {
            for word in start / WORD..end.div_ceil(WORD) {
                let new = Record { mode: record.mode | Mode::bytes(word, start, end), ..record };
                shadow.add(
                    &judge,
                    word,
                    new,
                    has_changed,
                    |Conflict { old, gap, is_equal, is_further }| {
                        let is_mbarrier = |it: &Record| {
                            program.code[it.point.pc() as usize].operation.as_mbarrier().is_some()
                        };
                        // NVIDIA's headers let one lane speak for its warp, and tell the others by a shuffle: in the
                        // system's shared memory, and when the last user of an mbarrier invalidates it.
                        let is_by_warp = *is_reserved && !is_equal
                            || old.reads() && is_mbarrier(&old) && is_mbarrier(&new);
                        if is_by_warp && order.follows_as_warp(&old) {
                            return;
                        }
                        let lacks_only_acquire = races.is_empty() && order.awaits_acquire(&old);
                        let (offset, causes) = (word * WORD, Causes::default());
                        races.push(Race {
                            old,
                            new,
                            lane,
                            offset,
                            gap,
                            is_equal,
                            is_further,
                            lacks_only_acquire,
                            causes,
                        });
                    },
                );
            }
        }
    }

    /// Records a load, a store or an atomic, and the releases that it takes or leaves.
    #[inline]
    pub fn access(&mut self, view: &WarpView<'_, '_>, event: &WarpAccess<'_>) {
        let WarpAccess { instruction, access, group, .. } = event;
        // A reduction has no result, so its thread does not learn what was there.
        let (common, has_result) = (common_mode(event), !instruction.outputs.is_empty());
        if let Region::Global(_) = group.object.region {
            self.shadow.prefetch(lanes::each(group.lanes).map(|lane| group.offsets[lane] / WORD));
        }
        let recorded = if common == Mode::READS { self.broadcast(view, event) } else { 0 };
        for lane in lanes::each_from(group.lanes & !recorded, event.first_lane) {
            let (offset, writes) = (group.offsets[lane], event.writers >> lane & 1 != 0);
            let mut mode = common;
            if writes {
                mode |= Mode::WRITES;
                mode.set(
                    Mode::LOCKSTEP,
                    common.contains(Mode::LOCKSTEP) && !self.order.has_fenced(lane),
                );
            }
            let range = offset..offset + access.bytes;
            let items = || range.clone().step_by(access.ty.bytes());
            if let Some(semantics) = access.semantics.filter(|_| has_result) {
                for item in items() {
                    let sequence = self.shadow.releases.get(&item);
                    self.order.read_from(lane, group.object.address_of(item), semantics, sequence);
                }
            }
            let (thread, time) = (self.order.number(lane), self.order.now());
            let record = Record { thread, time, point: view.point(lane), version: 0, mode };
            self.touch(lane, record, None, [(range.clone(), event.changed >> lane & 1 != 0)]);
            if let Some(semantics) = access.semantics.filter(|_| writes) {
                items().for_each(|item| self.publish(lane, item, semantics, access.kind));
            }
        }
    }

    /// Where many lanes load one settled address, records all but the last two at once, since those
    /// would push them out. Returns them.
    fn broadcast(&mut self, view: &WarpView<'_, '_>, event: &WarpAccess<'_>) -> Mask {
        let (WarpAccess { access, group, .. }, turn) = (event, event.first_lane);
        let (mut open, mut recorded) = (group.lanes, 0);
        while let Some(first) = lanes::each(open).next() {
            let (start, point) = (group.offsets[first], view.point(first));
            let same = open & lanes::such_that(|lane| group.offsets[lane] == start);
            let without_last =
                |lanes: Mask| lanes & (Mask::MAX >> 1).unbounded_shr(lanes.leading_zeros());
            let early = without_last(without_last(same.rotate_right(turn))).rotate_left(turn);
            let (end, thread, time) =
                (start + access.bytes, self.order.number(0), self.order.now());
            let words = start / WORD..end.div_ceil(WORD);
            if early == 0
                || !lanes::each(early).all(|lane| view.point(lane) == point)
                || !words.clone().all(|word| self.shadow.is_settled(&self.order, word))
            {
                break;
            }
            for word in words {
                let mode = Mode::READS | Mode::bytes(word, start, end);
                self.shadow.add_readers(
                    word,
                    Record { thread, time, point, version: 0, mode },
                    early,
                );
            }
            (open, recorded) = (open & !same, recorded | early);
        }
        recorded
    }

    fn publish(&mut self, lane: usize, offset: usize, semantics: Semantics, kind: AccessKind) {
        let Self { order, shadow: Shadow { releases, .. }, .. } = self;
        // A read-modify-write continues any sequence.
        if !kind.reads() && releases.get(&offset).is_some_and(|it| !order.continues(lane, it)) {
            releases.remove(&offset);
        }
        if semantics.releases || order.has_fenced(lane) {
            order.write_to(lane, semantics, releases.entry(offset).or_default());
        }
    }
}
