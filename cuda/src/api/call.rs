//! A call that is being answered.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bytemuck::Pod;
use parking_lot::{Condvar, MutexGuard};

use super::state::{Setting, State, Thread};
use crate::device::gpu::Gpu;
use crate::device::issue::Tie;
use crate::device::streams::{LEGACY, PER_THREAD};
use crate::device::work::Work;
use crate::fault::{Fault, Result, Stop, require};
use crate::order::clock::Clock;
use crate::peer::arena::Protection;
use crate::peer::link::Link;
use crate::peer::memory::Pointer;
use crate::peer::symbols::Origin;
use crate::report::finding::Actor;
use crate::status::Status;
use crate::wire::Action;

/// `None` if the call is not in a file's table.
pub type Answer = Option<Result>;

/// The name that a call of the runtime shares with its twin in the driver.
pub fn unprefixed(name: &str) -> Option<&str> {
    name.strip_prefix("cuda").or(name.strip_prefix("cu"))
}

/// It holds the process's lock, except while it waits.
pub struct Call<'a> {
    pub state: MutexGuard<'a, State>,
    pub changed: &'a Condvar,
    pub link: &'a mut Link,
    pub origin: Arc<Origin>,
    /// The runtime's major version, or 0 for the driver.
    pub runtime: u64,
    pub thread: u64,
    /// Whether stream 0 means the thread's own.
    pub is_per_thread: bool,
    /// What it returns, if that is not its status.
    pub result: Option<u64>,
}

impl Deref for Call<'_> {
    type Target = Gpu;

    fn deref(&self) -> &Gpu {
        &self.state.gpu
    }
}

impl DerefMut for Call<'_> {
    fn deref_mut(&mut self) -> &mut Gpu {
        &mut self.state.gpu
    }
}

impl Call<'_> {
    pub fn is_runtime(&self) -> bool {
        self.runtime != 0
    }

    /// CUDA 13's runtime gave the plain names to what CUDA 12's calls `_v2` or `_v3`.
    pub fn is_revised(&self, suffix: &str) -> bool {
        self.runtime >= 13 || self.origin.name.ends_with(suffix)
    }

    pub fn own(&mut self) -> &mut Thread {
        self.state.threads.entry(self.thread).or_default()
    }

    pub fn actor(&self) -> Actor {
        Actor { name: self.origin.name.clone(), launch: None, stream: None }
    }

    pub fn get<T: Pod>(&self, from: Pointer<T>) -> Result<T> {
        self.host.get(from)
    }

    pub fn put<T: Pod>(&self, to: Pointer<T>, value: T) -> Result {
        self.host.put(to, value)
    }

    pub fn returns(&mut self, value: u64) -> Result {
        self.result = Some(value);
        Ok(())
    }

    /// The address of a copy that lasts as long as the program.
    pub fn keep(&mut self, bytes: &[u8]) -> Result<u64> {
        if let Some(&address) = self.state.kept.get(bytes) {
            return Ok(address);
        }
        let address = self.link.ask(Action::Keep, &[], bytes)?;
        self.state.kept.insert(bytes.to_vec(), address);
        Ok(address)
    }

    pub fn keep_text(&mut self, text: &str) -> Result<u64> {
        self.keep(&[text.as_bytes(), &[0]].concat())
    }

    pub fn setting(&self, setting: Setting, default: u64) -> u64 {
        self.state.settings.get(&setting).copied().unwrap_or(default)
    }

    pub fn set(&mut self, setting: Setting, value: u64) -> Result {
        self.state.settings.insert(setting, value);
        Ok(())
    }

    /// Fails, and tells the user why, since programs often overlook such a failure.
    pub fn refuse<T>(
        &self,
        status: Status,
        subject: &str,
        why: impl std::fmt::Display,
    ) -> Result<T> {
        let (name, _) = status.describe(self.is_runtime()).unwrap_or_default();
        self.log.remark(format!("{subject} fails with {name}: {why}"));
        Err(status.into())
    }

    /// The stream that a handle stands for in this call.
    pub fn stream(&mut self, handle: u64) -> Result<u64> {
        match handle {
            0 if !self.is_per_thread => Ok(LEGACY),
            0 | PER_THREAD => {
                let own = self.own().stream.filter(|&it| self.streams.get(it).is_ok());
                let stream = own.unwrap_or_else(|| self.streams.create(0, 0));
                Ok(*self.own().stream.insert(stream))
            }
            _ => self.streams.get(handle).map(|_| handle),
        }
    }

    /// Gives work to the stream with this handle, and waits for it if that is its tie.
    pub fn enqueue(&mut self, stream: u64, work: Work, tie: Tie) -> Result {
        let (stream, origin) = (self.stream(stream)?, self.origin.clone());
        if tie == Tie::Awaited {
            self.allow_wait(stream)?;
        }
        let clock = self.submit(stream, work, &origin, tie)?;
        if tie == Tie::Awaited { self.wait(&clock) } else { Ok(()) }
    }

    /// Nobody can wait for a stream that is being captured.
    pub fn allow_wait(&mut self, stream: u64) -> Result {
        match self.streams.get(stream)?.frontier.as_ref().map(|it| it.capture) {
            Some(capture) => self.invalidate(capture, Status::CAPTURE_UNSUPPORTED),
            None => Ok(()),
        }
    }

    /// For a call that no graph can hold.
    pub fn allow_outside_graph(&mut self) -> Result {
        let (thread, mode) = (self.thread, self.own().capture_mode);
        self.allow_uncaptured(thread, mode)
    }

    /// Blocks until some tasks are done, and orders all later work after them.
    pub fn wait(&mut self, clock: &Clock) -> Result {
        while !self.progress.done.covers(clock) {
            require(!self.own().runs_callbacks, Status::NOT_PERMITTED)?;
            self.serve_pending()?;
            self.changed.wait(&mut self.state);
            if self.state.has_ended {
                return Err(Fault::Ended);
            }
        }
        self.note_awaited(clock);
        self.print()?;
        self.state.sticky = self.state.sticky.or(self.failure);
        self.state.sticky.map_or(Ok(()), |status| Err(status.into()))
    }

    pub fn wait_for_all(&mut self) -> Result {
        self.wait(&self.progress.issued.clone())
    }

    /// The first query about some work calls it unfinished, as on a GPU it may be. A program that
    /// goes on all the same has not waited for it.
    pub fn query(&mut self, clock: &Clock) -> Result {
        let is_known = self.progress.seen.covers(clock) || self.state.queried.covers(clock);
        self.state.queried.join(clock);
        require(is_known && self.progress.done.covers(clock), Status::NOT_READY)?;
        self.wait(clock)
    }

    /// Hands the program what its kernels have printed.
    pub fn print(&mut self) -> Result {
        let printed = std::mem::take(&mut self.running.lock().printed);
        if !printed.is_empty() {
            self.link.ask(Action::Print, &[], printed.as_bytes())?;
        }
        Ok(())
    }

    /// Wakes the thread that sees to tasks which could not run at once.
    pub fn serve_pending(&mut self) -> Result {
        if !self.pending.is_empty() && !std::mem::replace(&mut self.state.is_served, true) {
            self.link.ask(Action::Serve, &[], &[])?;
        }
        self.changed.notify_all();
        Ok(())
    }

    /// Brings the protection of the program's shared pages up to date.
    pub fn protect(&mut self) -> Result {
        self.update_guards();
        for (pages, protection) in std::mem::take(&mut self.memory.arena.changes) {
            let words = [pages.start, pages.end - pages.start, protection as u64];
            // A guard that is missing only hides a race.
            if self.link.ask(Action::Protect, &words, &[])? != 0 && protection == Protection::All {
                let message = "the program has too many pinned and managed allocations; raise vm.max_map_count";
                return Err(Fault::Stop(Stop { kind: "limit", message: message.to_owned() }));
            }
        }
        Ok(())
    }
}
