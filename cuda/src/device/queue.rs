//! Running tasks, each as soon as those that it comes after are done.

use warpwise_emulator::__private::{UNINIT, Usage};

use super::accesses::add_rows;
use super::allocations::is_device_address;
use super::gpu::Gpu;
use super::transfer::{Place, Transfer};
use super::work::{Callback, Pending, Work};
use crate::fault::{Fault, Result};
use crate::order::clock::Stamp;
use crate::order::history::Pages;
use crate::peer::symbols::Origin;
use crate::report::finding::Actor;
use crate::status::Status;

/// So many unwritten bytes in a row are not the gap in a struct.
const MORE_THAN_PADDING: usize = 16;

impl Gpu {
    /// Runs all that can run here, which callbacks cannot. A kernel that is stuck is tried again
    /// with `retries`, or when another task has run.
    pub fn drain(&mut self, mut retries: bool) -> Result {
        let mut next = 0;
        while let Some(pending) = self.pending.get(next) {
            let is_ready = self.progress.done.covers(&pending.after.all)
                && !matches!(pending.work, Work::Callback(_))
                && (retries || pending.stuck_since.is_none());
            let Some(mut pending) = is_ready.then(|| self.pending.remove(next)).flatten() else {
                next += 1;
                continue;
            };
            if self.failure.is_some() || self.run(&mut pending)? {
                self.progress.done.add(pending.task.stamp);
                (next, retries) = (0, true);
            } else {
                self.pending.insert(next, pending);
                next += 1;
            }
        }
        Ok(())
    }

    pub fn has_stuck_kernel(&self) -> bool {
        self.pending.iter().any(|pending| pending.stuck_since.is_some())
    }

    /// One that may run now. The host may then touch what it comes after.
    pub fn due_callback(&mut self) -> Option<(Stamp, Callback)> {
        self.pending.iter().find_map(|Pending { task, work, after, .. }| match *work {
            Work::Callback(callback) if self.progress.done.covers(&after.all) => {
                self.progress.seen.join(&after.all);
                Some((task.stamp, callback))
            }
            _ => None,
        })
    }

    pub fn end_callback(&mut self, stamp: Stamp) -> Result {
        let index = self.pending.iter().position(|pending| pending.task.stamp == stamp);
        index.and_then(|index| self.pending.remove(index));
        self.progress.done.add(stamp);
        self.drain(true)
    }

    /// Returns whether it has ended.
    fn run(&mut self, pending: &mut Pending) -> Result<bool> {
        match &pending.work.clone() {
            Work::Kernel(work) => return self.run_kernel(pending, work),
            Work::Transfer(transfer) => match self.transfer(pending, transfer) {
                Err(Fault::Status(_)) if !pending.is_awaited => {
                    self.failure = Some(Status::ILLEGAL_ADDRESS)
                }
                Err(fault) => {
                    self.progress.done.add(pending.task.stamp);
                    return Err(fault);
                }
                Ok(()) => {}
            },
            Work::Allocate(address) => self.memory.revive(**address, pending.task.deed()),
            &Work::Free(address) => self.free(address, &pending.task, &pending.after.all),
            Work::Callback(_) | Work::Nothing => {}
        }
        Ok(true)
    }

    /// Reports a copy or a set that is not within live allocations, and fails as CUDA does.
    pub fn check_bounds(&mut self, actor: &Actor, origin: &Origin, transfer: &Transfer) -> Result {
        let sides = transfer.source().map(|from| (from, "reads")).into_iter();
        for (place, verb) in sides.chain([(transfer.to, "writes")]) {
            let (address, len) = (place.address, place.span(transfer.extent));
            let end = address.saturating_add(len as u64);
            match self.memory.near(address).map(|it| (it.range.clone(), it.freed.clone())) {
                Some((_, Some(freed))) => self.report_freed(actor, origin, verb, address, &freed),
                Some((range, None)) if range.start <= address && end <= range.end => continue,
                Some(_) => self.report_overrun(actor, origin, verb, address, len),
                None if is_device_address(address) || self.memory.arena.holds(address) => {}
                None if self.host.probe(address..end).is_ok() => continue,
                None => {}
            }
            return Err(Status::INVALID_VALUE.into());
        }
        Ok(())
    }

    fn transfer(&mut self, pending: &Pending, transfer: &Transfer) -> Result {
        if transfer.is_empty() {
            return Ok(());
        }
        let task = &pending.task;
        // Its memory may have been freed since it was issued.
        self.check_bounds(&task.actor, &task.origin, transfer)?;
        let has_changed = self.mover.perform(&mut self.memory, &self.host, transfer)?;
        let (mut pages, write) =
            (Pages::new(), if has_changed { Usage::Write } else { Usage::Rewrite });
        let sides = transfer.source().map(|from| (from, Usage::Read)).into_iter();
        for (place, usage) in sides.chain([(transfer.to, write)]) {
            if self.memory.near(place.address).is_some() {
                add_rows(&mut pages, task, usage, place, transfer.extent);
            }
        }
        self.judge(pending, pages);
        self.remark_on_download(&task.actor.name, transfer);
        Ok(())
    }

    /// It is no mistake unless the host uses them, which is not seen.
    fn remark_on_download(&mut self, call: &str, transfer: &Transfer) {
        let is_to_host = self.memory.at(transfer.to.address).is_none_or(|it| it.kind.is_on_host());
        let on_device = |from: &Place| is_to_host && is_device_address(from.address);
        let Some(from) = transfer.source().filter(on_device) else { return };
        let rows = from.rows(transfer.extent);
        let mut runs = rows.flat_map(|(at, len)| self.memory.emulator.unwritten(at, len)).flatten();
        if runs.any(|run| run.len() >= MORE_THAN_PADDING) {
            let what = self.describe_allocation(from.address);
            self.log.remark(format!(
                "`{call}` gives the host unwritten parts of {what}, which read as {UNINIT:#x}"
            ));
        }
    }
}
