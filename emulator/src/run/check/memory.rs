//! What the checker does about an access to memory.

use super::event::{WarpAccess, WarpView};
use super::gathered::Gathered;
use super::lifetime;
use super::order::happens_before::HappensBefore;
use super::order::record::{Agent, Mode, Record, WORD};
use super::races::probe::{Probe, common_mode};
use super::races::race::Race;
use super::races::replay::{Cell, LateWrite};
use super::state::{LaunchState, WarpChecker};
use super::values::flow::Taint;
use crate::error::{Error, Result};
use crate::instruction::Access;
use crate::lanes;
use crate::limits;
use crate::memory::address::{Object, Region};
use crate::run::report::harm::{Causes, Harm};

/// What a storing instruction weighs beside its lanes, and the growth that weighs as one access.
const STORE_WEIGHT: usize = 2;
const BYTES_PER_ACCESS: usize = 4;

type Racing = [Taint<Causes>; Access::MOST_ITEMS];

impl WarpChecker<'_> {
    pub(super) fn access(
        &mut self,
        view: &mut WarpView<'_, '_>,
        event: &WarpAccess<'_>,
    ) -> Result<()> {
        let (object, bytes) = (&event.group.object, self.launch.shadow_bytes);
        if matches!(object.region, Region::Shared(rank) if rank != view.warp.rank) {
            for lane in lanes::each(event.group.lanes) {
                let mode = if event.writers >> lane & 1 != 0 { Mode::WRITES } else { Mode::READS };
                let record = self.record(view, lane, mode);
                self.visit(view, lane, record, object, event.group.offsets[lane])?;
            }
        }
        self.launch.borrows.check(view, event)?;
        let races = self.probe(view, object, |probe, view| probe.access(view, event))?;
        self.launch.accesses += weight(event, self.launch.shadow_bytes.saturating_sub(bytes));
        let may_race = !races.is_empty() || view.machine.is_replay;
        let racing = if may_race && event.access.kind.reads() {
            self.racing(view, event, &races)
        } else {
            None
        };
        let stains = match object.region {
            Region::Shared(rank) => Some(&mut self.shared[usize::from(rank)].stains),
            Region::Global(_) | Region::Local | Region::Parameter => None,
        };
        self.warp.taints.access(view, event, racing.as_ref(), stains)?;
        self.stain(object, &races);
        Ok(())
    }

    /// Of an access that `lane` makes itself, now.
    pub(super) fn record(&mut self, view: &WarpView<'_, '_>, lane: usize, mode: Mode) -> Record {
        let order = self.order(view.warp);
        Record {
            thread: order.number(lane),
            time: order.now(),
            point: view.point(lane),
            version: 0,
            mode,
        }
    }

    /// Has `touch` record accesses to an object. Reports their races, and returns them.
    #[inline]
    pub(super) fn probe(
        &mut self,
        view: &mut WarpView<'_, '_>,
        object: &Object,
        touch: impl FnOnce(&mut Probe<'_>, &WarpView<'_, '_>),
    ) -> Result<Vec<Race>> {
        let footprint_bytes = self.launch.footprint.as_ref().map_or(0, Gathered::bytes);
        let LaunchState { clocks, shadows, shadow_bytes, touched_bytes, open_loads, .. } =
            self.launch;
        let (shadow, is_global) = match object.region {
            Region::Global(allocation) if !view.machine.device.memory[allocation].is_constant => {
                (shadows.entry(allocation).or_default(), true)
            }
            Region::Shared(rank) => (&mut self.shared[usize::from(rank)].shadow, false),
            // No other thread writes these.
            Region::Global(_) | Region::Local | Region::Parameter => return Ok(Vec::new()),
        };
        let is_reserved =
            !is_global && view.machine.shared.reserved_range().contains(&object.start);
        let (bytes, touched) = (shadow.bytes(), shadow.touched_bytes());
        let order =
            HappensBefore::new(clocks, &mut self.block.clocks, &mut self.warp.clocks, view.warp);
        let mut probe = Probe {
            order,
            shadow,
            program: view.machine.program,
            open_loads,
            is_reserved,
            races: Vec::new(),
        };
        touch(&mut probe, view);
        let Probe { shadow, mut races, .. } = probe;
        shadow.keep_in_bounds()?;
        *shadow_bytes = *shadow_bytes + shadow.bytes() - bytes;
        *touched_bytes += if is_global { shadow.touched_bytes() - touched } else { 0 };
        if *shadow_bytes + clocks.bytes() + footprint_bytes > limits::CHECKER_BYTES {
            let what = "bytes in the checker's record of one launch";
            return Err(Error::over_limit(what, limits::CHECKER_BYTES));
        }
        if !races.is_empty() {
            self.report(view, object, &mut races)?;
        }
        Ok(races)
    }

    fn report(
        &mut self,
        view: &mut WarpView<'_, '_>,
        object: &Object,
        races: &mut [Race],
    ) -> Result<()> {
        self.launch.accesses += races.len() as u64;
        let (numbering, program) = (self.launch.clocks.numbering, view.machine.program);
        // One instruction meets another once, however many words they share.
        let pair = |race: &Race| (race.old.thread, race.old.point, race.new.thread);
        for same in races.chunk_by_mut(|a, b| pair(a) == pair(b)) {
            let harms = same.iter().map(|race| (race.harm(program, object.region), race));
            let (harm, worst) =
                harms.rev().max_by_key(|&(harm, _)| harm).expect("no chunk is empty");
            let causes = worst.report(view, &numbering, object, harm)?;
            for race in same.iter_mut().filter(|race| harm == Harm::IfUsed && !race.is_equal) {
                race.causes = causes;
                if !causes.is_empty()
                    && race.old.reads()
                    && race.new.writes()
                    && !view.machine.is_replay
                {
                    self.note_late_write(view, object, race);
                }
            }
        }
        Ok(())
    }

    fn note_late_write(&mut self, view: &mut WarpView<'_, '_>, object: &Object, race: &Race) {
        let (cell, past) =
            (cell(view, object, race.offset / WORD), self.order(view.warp).past(race.lane));
        let write =
            LateWrite { made_at: view.machine.clock, record: race.new, past, causes: race.causes };
        if !self.launch.late_writes.add(cell, write) {
            view.reports.blame(race.causes);
        }
    }

    /// For each item, the lanes that read it in a race with a write, made or still to come.
    fn racing(
        &mut self,
        view: &WarpView<'_, '_>,
        event: &WarpAccess<'_>,
        races: &[Race],
    ) -> Option<Racing> {
        let (WarpAccess { access, group, .. }, mut racing) = (event, None::<Racing>);
        let mut add = |lane: usize, bytes: std::ops::Range<usize>, label: Causes| {
            let item = |offset: usize| {
                (offset.max(group.offsets[lane]) - group.offsets[lane]).min(access.bytes - 1)
                    / access.ty.bytes()
            };
            if !label.is_empty() {
                for taint in
                    &mut racing.get_or_insert_default()[item(bytes.start)..=item(bytes.end - 1)]
                {
                    *taint = taint.clone().or(Taint { lanes: 1 << lane, label });
                }
            }
        };
        races
            .iter()
            .filter(|race| race.old.writes())
            .for_each(|race| add(race.lane, race.bytes(), race.causes));
        for lane in lanes::each(if view.machine.is_replay { group.lanes } else { 0 }) {
            let (start, end) = (group.offsets[lane], group.offsets[lane] + access.bytes);
            for word in start / WORD..end.div_ceil(WORD) {
                let read =
                    self.record(view, lane, common_mode(event) | Mode::bytes(word, start, end));
                let (LaunchState { late_writes, clocks, .. }, cell) =
                    (&*self.launch, cell(view, &group.object, word));
                add(
                    lane,
                    word * WORD..(word + 1) * WORD,
                    late_writes.spoiling(clocks, cell, &read, view.machine.clock),
                );
            }
        }
        racing
    }

    /// Marks the shared bytes that racing writes have left.
    #[inline]
    pub(super) fn stain(&mut self, object: &Object, races: &[Race]) {
        let Region::Shared(rank) = object.region else { return };
        for race in races.iter().filter(|race| race.spoils_memory() && !race.causes.is_empty()) {
            self.shared[usize::from(rank)].stains.add(race.bytes(), &race.causes);
        }
    }

    /// Looks at an access to shared memory that the block which owns it may not outlast.
    pub(super) fn visit(
        &mut self,
        view: &mut WarpView<'_, '_>,
        lane: usize,
        record: Record,
        object: &Object,
        offset: usize,
    ) -> Result<()> {
        let Region::Shared(rank) = object.region else { return Ok(()) };
        let (address, is_peers) = (object.address_of(offset), rank != view.warp.rank);
        if is_peers || matches!(record.mode.agent(), Agent::BulkRead | Agent::SignalledBulk) {
            self.shared[usize::from(rank)].visitors.add(&self.launch.clocks, record, address);
        }
        if !is_peers {
            return Ok(());
        }
        let block = view.warp.block - u32::from(view.warp.rank) + u32::from(rank);
        lifetime::check_start(view, &self.order(view.warp), lane, block, &record, address)
    }
}

/// How many accesses an instruction counts as, toward a runaway. Spinning on a flag is free, and a
/// store to global memory takes the checker longest, above all if its records have `grown`.
fn weight(event: &WarpAccess<'_>, grown: usize) -> u64 {
    let lanes = if event.access.semantics.is_none() { event.group.lanes } else { event.writers };
    let is_global = matches!(event.group.object.region, Region::Global(_));
    let stores = if is_global { event.writers } else { 0 };
    let extra = if event.writers == 0 { 0 } else { STORE_WEIGHT + grown / BYTES_PER_ACCESS };
    u64::from(lanes.count_ones() + stores.count_ones()) + extra as u64
}

fn cell(view: &WarpView<'_, '_>, &Object { region, .. }: &Object, word: usize) -> Cell {
    let cluster = if let Region::Shared(_) = region {
        view.warp.block - u32::from(view.warp.rank)
    } else {
        0
    };
    Cell { region, cluster, word }
}
