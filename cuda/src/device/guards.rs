//! Catching the host's own loads and stores that race with work it has not waited for.
//!
//! A page of pinned or managed memory is protected while such work has touched all of it. Any fault
//! there is then a race, and a correct program never meets one, in a system call either.

use warpwise_emulator::__private::{PAGE_BYTES, PageMask};
use warpwise_emulator::FindingKind;

use super::gpu::Gpu;
use crate::order::history::union;
use crate::peer::arena::Protection;
use crate::peer::symbols::Origin;
use crate::report::finding::Actor;
use crate::report::log::Mistake;

const HELP: &str = "launches and asynchronous copies return before they have run: first wait, as with `cudaStreamSynchronize` or `cudaDeviceSynchronize`";

impl Gpu {
    /// Leaves the changes with the arena.
    pub fn update_guards(&mut self) {
        let mut pages = std::mem::take(&mut self.guards.touched);
        if !self.guards.seen.covers(&self.progress.seen) {
            self.guards.seen = self.progress.seen.clone();
            pages.extend(self.guards.pages.keys());
        }
        for page in pages {
            let wanted = self.protection(page);
            let former = match wanted {
                Some(Protection::All) | None => self.guards.pages.remove(&page),
                Some(guard) => self.guards.pages.insert(page, guard),
            };
            if let Some(wanted) = wanted.filter(|&it| it != former.unwrap_or(Protection::All)) {
                self.memory.arena.protect(page * PAGE_BYTES..(page + 1) * PAGE_BYTES, wanted);
            }
        }
    }

    /// `None` if the page is not allocated.
    fn protection(&self, page: u64) -> Option<Protection> {
        let start = page * PAGE_BYTES;
        let len = (self.memory.at(start)?.range.end - start).min(PAGE_BYTES);
        let records = self.history.page(page).iter();
        let open = records.filter(|record| !self.progress.seen.has(record.access.stamp));
        let is_whole = |touched: PageMask| touched.covers(&PageMask::of(0, len as usize));
        Some(if is_whole(union(open.clone().filter(|record| record.access.usage.writes()))) {
            Protection::None
        } else if is_whole(union(open)) {
            Protection::Read
        } else {
            Protection::All
        })
    }

    /// Reports a fault of the host in the arena. Returns whether it may try again.
    pub fn judge_fault(&mut self, origin: &Origin, address: u64, writes: bool) -> bool {
        let host = Actor { name: Actor::HOST.to_owned(), launch: None, stream: None };
        let (page, verb) = (address / PAGE_BYTES, if writes { "writes" } else { "reads" });
        let Some(allocation) = self.memory.near(address) else { return false };
        if let Some(freed) = allocation.freed.clone() {
            self.report_freed(&host, origin, verb, address, &freed);
            return false;
        } else if !allocation.pages().contains(&page) {
            self.report_overrun(&host, origin, verb, address, 1);
            return false;
        }
        let offset = (address % PAGE_BYTES) as usize;
        let byte = PageMask::of(offset, offset + 1);
        let rivals = self.history.page(page).iter().filter(|record| {
            !self.progress.seen.has(record.access.stamp) && (writes || record.access.usage.writes())
        });
        // With none, another thread has waited meanwhile.
        let rival = rivals.max_by_key(|record| record.bytes.first_common(&byte).is_some());
        let Some(access) = rival.map(|record| record.access.clone()) else { return true };
        let places = vec![self.identify(&access.task), Actor::HOST.to_owned()];
        self.report(Mistake::harmful(FindingKind::DataRace, places), HELP, |gpu| {
            let (actor, place) = (&access.task.actor, gpu.describe_address(address));
            let sites =
                vec![gpu.access_site(&access), gpu.call_site(&host, origin, &format!("{verb} it"))];
            (format!("{actor} and the host race on {place}"), sites)
        });
        self.progress.seen.add(access.stamp);
        true
    }
}
