//! Putting tasks, calls and addresses into findings.

use std::sync::Arc;

use warpwise_emulator::__private::{Usage, is_library, lines};
use warpwise_emulator::FindingKind;

use super::allocations::{Deed, Owner};
use super::gpu::Gpu;
use super::work::Task;
use crate::order::history::Access;
use crate::peer::symbols::Origin;
use crate::report::finding::{Actor, Finding, Site};
use crate::report::log::Mistake;

pub const FREED_HELP: &str = "free it after its last use: in that stream, or after waiting for it";

impl Gpu {
    /// Such as ``the 1024 bytes from `cudaMalloc` at main.cu:7``.
    pub fn describe_allocation(&mut self, address: u64) -> String {
        match self.memory.near(address).map(|it| (it.len(), &it.owner)) {
            Some((_, Owner::Variable(name))) => format!("`{name}`"),
            Some((len, Owner::Program(origin))) => {
                let origin = origin.clone();
                let line = self.own_line(&origin).map(|line| format!(" at {line}"));
                format!("the {len} bytes from `{}`{}", origin.name, line.unwrap_or_default())
            }
            None => format!("the memory at {address:#x}"),
        }
    }

    pub fn describe_address(&mut self, address: u64) -> String {
        let start = self.memory.near(address).map_or(address, |it| it.range.start);
        let offset = address.wrapping_sub(start) as i64;
        format!("offset {offset} of {}", self.describe_allocation(address))
    }

    /// The innermost line of a call that is not a library's, as `main.cu:7`.
    fn own_line(&mut self, origin: &Origin) -> Option<String> {
        let lines = self.symbols.lines(origin);
        let line = lines.iter().find(|line| !is_library(line) && line.text.is_some())?;
        Some(format!("{}:{}", line.file.rsplit('/').next()?, line.line))
    }

    /// What tells a call from others.
    pub fn identify_call(&mut self, origin: &Origin) -> String {
        self.own_line(origin).unwrap_or_else(|| format!("{:x?}", origin.frames))
    }

    /// The same for a task. All launches of a kernel are one.
    pub fn identify(&mut self, task: &Task) -> String {
        match &task.code {
            Some(code) => code.name.clone(),
            None => self.identify_call(&task.origin),
        }
    }

    pub fn call_site(&mut self, actor: &Actor, origin: &Origin, action: &str) -> Site {
        let (actor, action, source) =
            (actor.clone(), action.to_owned(), self.symbols.lines(origin));
        Site { actor, action, thread: None, ptx: None, source }
    }

    pub fn deed_site(&mut self, deed: &Deed, action: &str) -> Site {
        self.call_site(&deed.actor, &deed.origin, action)
    }

    pub fn access_site(&mut self, Access { task, frames, usage, .. }: &Access<Task>) -> Site {
        let action = match usage {
            Usage::Read => "reads it",
            Usage::AtomicRead => "reads it (atomic)",
            Usage::AtomicWrite => "writes it (atomic)",
            Usage::AtomicUpdate | Usage::CompareAndSwap => "updates it (atomic)",
            Usage::Rewrite | Usage::Write => "writes it",
        };
        let Some(code) = &task.code else {
            return self.call_site(&task.actor, &task.origin, action);
        };
        let (ptx, source) = lines(&code.kernel, frames);
        let (actor, action) = (task.actor.clone(), action.to_owned());
        let mut site = Site { actor, action, thread: None, ptx: Some(ptx), source };
        self.lead_to_user(&mut site, &task.origin);
        site
    }

    /// In a library's kernel, the user's line is the one that launched it.
    pub fn lead_to_user(&mut self, site: &mut Site, launch: &Arc<Origin>) {
        if !site.source.is_empty() && site.source.iter().all(is_library) {
            site.source.extend(self.symbols.lines(launch));
        }
    }

    /// Only the first instance of a mistake is put into words.
    pub fn report(
        &mut self,
        mistake: Mistake,
        help: &str,
        draft: impl FnOnce(&mut Self) -> (String, Vec<Site>),
    ) {
        let Mistake { kind, is_harmless, .. } = mistake;
        if !self.log.repeat(&mistake) {
            let (message, sites) = draft(self);
            self.log
                .add(mistake, Finding { is_harmless, ..Finding::new(kind, message, sites, help) });
        }
    }

    /// Reports a call that `verb`s memory which is freed already.
    pub fn report_freed(
        &mut self,
        actor: &Actor,
        origin: &Origin,
        verb: &str,
        address: u64,
        freed: &Deed,
    ) {
        let places = vec![self.identify_call(origin), self.identify_call(&freed.origin)];
        let is_second_free = verb == "frees";
        let help = if is_second_free { "free it once" } else { FREED_HELP };
        self.report(Mistake::harmful(FindingKind::UseAfterFree, places), help, |gpu| {
            let when = if is_second_free { "a second time" } else { "after they are freed" };
            let message = format!("{actor} {verb} {} {when}", gpu.describe_allocation(address));
            let sites = vec![
                gpu.deed_site(freed, "frees it"),
                gpu.call_site(actor, origin, &format!("{verb} it")),
            ];
            (message, sites)
        });
    }

    /// The same for one whose `len` bytes are not all in their allocation.
    pub fn report_overrun(
        &mut self,
        actor: &Actor,
        origin: &Origin,
        verb: &str,
        address: u64,
        len: usize,
    ) {
        let (places, help) = (
            vec![self.identify_call(origin)],
            "sizes count bytes: compare this one with the allocation's",
        );
        self.report(Mistake::harmful(FindingKind::OutOfBounds, places), help, |gpu| {
            let (place, plural) = (gpu.describe_address(address), if len == 1 { "" } else { "s" });
            let action = format!("{verb} {len} byte{plural}");
            (
                format!("{actor} {action} at {place}, which is out of bounds"),
                vec![gpu.call_site(actor, origin, &action)],
            )
        });
    }
}
