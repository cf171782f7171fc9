//! Judging a task's accesses by those of other tasks, and by the lives of their allocations.

use std::cmp::Reverse;
use std::sync::{Arc, LazyLock};

use warpwise_emulator::__private::{Footprint, PAGE_BYTES, PageMask, Phase, Usage};
use warpwise_emulator::FindingKind;

use super::allocations::{Deed, Kind};
use super::describe::FREED_HELP;
use super::gpu::{Gpu, MissingWait};
use super::transfer::{Extent, Place};
use super::work::{Pending, Task};
use crate::order::clock::Clock;
use crate::order::history::{Access, Pages, Past, Race, Record};
use crate::report::finding::brief;
use crate::report::library::is_library_kernel;
use crate::report::log::Mistake;

/// The missing waits that are remembered.
const MISSING_WAITS: usize = 16;

const STREAM_HELP: &str = "record an event after the first and let the second's stream wait for it, or put both in one stream";
const GRAPH_HELP: &str = "give the graph an edge between the two; in a capture, an event that one stream records and the other waits for makes it";
const DEPENDENT_HELP: &str = "a dependent launch may start before the other has ended: call `cudaGridDependencySynchronize()` before this access";
const ALLOCATED_HELP: &str =
    "let this stream wait for an event that is recorded after the allocation";

pub fn of_launch(task: &Arc<Task>, footprint: Footprint) -> Pages<Task> {
    let mut pages = Pages::new();
    for accesses in footprint.accesses {
        let (frames, usage, phase) = (accesses.frames, accesses.usage, accesses.phase);
        let access =
            Arc::new(Access { task: task.clone(), stamp: task.stamp, frames, usage, phase });
        for (page, bytes) in accesses.pages {
            pages
                .entry(page)
                .or_default()
                .push(Record { access: access.clone(), bytes: bytes.into() });
        }
    }
    pages
}

/// Adds one side of a copy.
pub fn add_rows(
    pages: &mut Pages<Task>,
    task: &Arc<Task>,
    usage: Usage,
    place: Place,
    extent: Extent,
) {
    static WHOLE: LazyLock<Arc<PageMask>> =
        LazyLock::new(|| Arc::new(PageMask::of(0, PAGE_BYTES as usize)));
    let (stamp, phase) = (task.stamp, Phase::default());
    let access = Arc::new(Access { task: task.clone(), stamp, frames: Vec::new(), usage, phase });
    for (address, len) in place.rows(extent) {
        let end = address + len as u64;
        for page in address / PAGE_BYTES..end.div_ceil(PAGE_BYTES) {
            let [low, high] =
                [address, end].map(|at| at.saturating_sub(page * PAGE_BYTES).min(PAGE_BYTES));
            let records = pages.entry(page).or_default();
            if !records.last().is_some_and(|last| Arc::ptr_eq(&last.access, &access)) {
                let bytes = if high - low == PAGE_BYTES { WHOLE.clone() } else { Arc::default() };
                records.push(Record { access: access.clone(), bytes });
            }
            if let Some(last) = records.last_mut().filter(|_| high - low < PAGE_BYTES) {
                Arc::make_mut(&mut last.bytes).add(low as usize, high as usize);
            }
        }
    }
}

impl Gpu {
    pub fn judge(&mut self, pending: &Pending, pages: Pages<Task>) {
        let (all, at_start) = (&pending.after.all, &pending.after.at_start());
        let mut races = self.history.races(&pages, &Past { all, at_start });
        races.sort_by_key(|race| (race.is_harmless, Reverse(race.old.stamp)));
        for race in races {
            self.report_race(&race, all);
        }
        let mut may_signal =
            pending.task.code.as_ref().is_some_and(|it| it.attributes.names_system_scope);
        for (&page, records) in &pages {
            let Some(allocation) = self.memory.near(page * PAGE_BYTES) else { continue };
            if allocation.kind == Kind::Pooled {
                let early = allocation.allocated.clone().filter(|deed| !all.has(deed.stamp));
                let (address, access) = (allocation.range.start, &records[0].access);
                match (allocation.freed.clone(), early) {
                    // Of other memory that is freed, the emulator reports the use.
                    (Some(freed), _) if self.memory.kept.contains(&address) => {
                        self.report_unordered(access, address, &freed, true)
                    }
                    (None, Some(allocated)) => {
                        self.report_unordered(access, address, &allocated, false)
                    }
                    _ => {}
                }
            } else if !allocation.kind.is_device_only() {
                let is_flag = |usage| matches!(usage, Usage::AtomicRead | Usage::AtomicWrite);
                may_signal |= records.iter().any(|record| is_flag(record.access.usage));
                let is_guarded = allocation.kind.is_shared() && !pending.is_awaited;
                self.guards.touched.extend(is_guarded.then_some(page));
            }
        }
        if may_signal {
            self.progress.seen.join(all);
            self.progress.seen.add(pending.task.stamp);
        }
        if !pending.is_awaited {
            self.history.add(pages, all);
        }
    }

    fn report_race(&mut self, Race { old, new, address, is_harmless }: &Race<Task>, past: &Clock) {
        // Only the library can ask for a dependent launch of its own kernel.
        if past.has(old.stamp) && is_library_kernel(&new.task.actor.name) {
            let kernel = brief(&new.task.actor.name);
            return self.log.remark(format!("`{kernel}` starts early and races with the launch before it; that is the library's own mistake, and is not counted"));
        }
        let cures = |wait: &&MissingWait| {
            old.stamp.leads_to(wait.from) && (wait.to == new.stamp || past.has(wait.to))
        };
        if self.missing_waits.iter().find(cures).is_some_and(|wait| self.log.repeat(&wait.mistake))
        {
            return;
        }
        let help = match () {
            _ if past.has(old.stamp) => DEPENDENT_HELP,
            _ if old.task.is_in_graph && new.task.is_in_graph => GRAPH_HELP,
            _ => STREAM_HELP,
        };
        let places = vec![self.identify(&old.task), self.identify(&new.task)];
        let mistake = Mistake::new(FindingKind::DataRace, *is_harmless, places);
        if !is_harmless {
            let (from, to) = (self.progress.done.last_with(old.stamp), new.stamp);
            self.missing_waits.push_front(MissingWait { from, to, mistake: mistake.clone() });
            self.missing_waits.truncate(MISSING_WAITS);
        }
        self.report(mistake, help, |gpu| {
            let (first, second) = (&old.task.actor, &new.task.actor);
            let message =
                format!("{first} and {second} race on {}", gpu.describe_address(*address));
            (message, vec![gpu.access_site(old), gpu.access_site(new)])
        });
    }

    /// Of an access that does not come before its memory is freed, or after it is allocated.
    fn report_unordered(&mut self, access: &Access<Task>, address: u64, deed: &Deed, frees: bool) {
        let places = vec![self.identify(&access.task), self.identify_call(&deed.origin)];
        let (help, when, action) = match frees {
            true => (FREED_HELP, "after they are freed", "frees it"),
            false => (ALLOCATED_HELP, "before they are allocated", "allocates it"),
        };
        self.report(Mistake::harmful(FindingKind::UseAfterFree, places), help, |gpu| {
            let (actor, what) = (&access.task.actor, gpu.describe_allocation(address));
            let sites = vec![gpu.deed_site(deed, action), gpu.access_site(access)];
            (format!("{actor} may use {what} {when}"), sites)
        });
    }

    /// Ends the life of an allocation, after the tasks in `past`.
    pub fn free(&mut self, address: u64, task: &Task, past: &Clock) {
        let Some(allocation) = self.memory.starting_at(address) else { return };
        if let Some(freed) = allocation.freed.clone() {
            return self.report_freed(&task.actor, &task.origin, "frees", address, &freed);
        }
        let (mut open, deed) = (self.history.remove(&allocation.range), task.deed());
        open.retain(|access| !past.has(access.stamp));
        open.sort_by_key(|access| access.stamp);
        open.dedup_by_key(|access| access.stamp);
        open.iter().for_each(|access| self.report_unordered(access, address, &deed, true));
        self.memory.free(address, Some(deed));
    }
}
