//! Running one launch.

use std::time::{Duration, Instant};

use warpwise_emulator::__private::{Outcome, Usage, subject};
use warpwise_emulator::{self as emulator, FindingKind};

use super::accesses;
use super::describe::FREED_HELP;
use super::gpu::Gpu;
use super::work::{KernelWork, Pending, Task};
use crate::fault::{Fault, Result, Stop};
use crate::report::finding::Finding;
use crate::report::library::is_excused;
use crate::report::log::{Event, Mistake};
use crate::status::Status;

/// How long a kernel that spins on global memory is tried again, in case the host or another
/// stream is to release it.
const STUCK_FOR: Duration = Duration::from_secs(1);

/// Registered memory as a launch finds it, by address.
type Mirrored = Vec<(u64, Vec<u8>)>;

impl Gpu {
    /// Returns false if it has been taken back, to run again.
    pub fn run_kernel(&mut self, pending: &mut Pending, work: &KernelWork) -> Result<bool> {
        let (task, code) = (pending.task.clone(), &work.code);
        let (mirrored, printed) = (self.mirror(work), self.running.lock().printed.len());
        let mut outcome = self.emulate(&task, work)?;
        let number = task.actor.launch.unwrap_or_default();
        if may_be_released(&outcome)
            && pending.stuck_since.get_or_insert_with(Instant::now).elapsed() < STUCK_FOR
            && self.memory.emulator.undo(&mut outcome)
        {
            self.running.lock().printed.truncate(printed);
            let findings = outcome.findings.into_iter().map(|it| self.explain(&task, it)).collect();
            self.log.set_stuck(number, findings);
            return Ok(false);
        }
        self.log.set_stuck(number, Vec::new());
        self.log.count_launch(code.is_checked);
        self.write_back(mirrored)?;

        let Outcome { findings, warnings, ending, footprint, .. } = outcome;
        let has_waited = footprint.waits_before_trigger || !code.is_checked;
        let after = &pending.after;
        pending
            .trigger
            .get_or_init(|| if has_waited { after.all.clone() } else { after.at_start() });
        // A race between launches tends to cause the findings within them.
        self.judge(pending, accesses::of_launch(&task, footprint));
        let fatal =
            findings.iter().max_by_key(|it| (is_stop(it.kind), it.kind == FindingKind::Deadlock));
        let fatal = fatal.map(|it| (it.kind, it.message.clone()));
        for found in findings.into_iter().chain(warnings) {
            let finding = self.explain(&task, found);
            match is_stop(finding.kind) {
                true => self.log.tell(Event::Found(&finding)),
                false if is_excused(&finding) => {}
                false => self.log.add(Mistake::at_lines(&finding), finding),
            }
        }
        match (ending, fatal) {
            (Ok(()), _) => {}
            (Err(emulator::Error::Findings(_)), Some((kind, why))) => {
                self.end_early(&task, kind, &why)?
            }
            (Err(limit), _) => return Err(Fault::of_emulator(&task.actor.to_string(), &limit)),
        }
        Ok(true)
    }

    fn emulate(
        &mut self,
        task: &Task,
        KernelWork { code, launch, arguments, .. }: &KernelWork,
    ) -> Result<Outcome> {
        let arguments: Vec<_> = arguments.iter().map(Vec::as_slice).collect();
        self.running.lock().launch = Some(task.actor.clone());
        self.log.tell(Event::Started(&task.actor));
        let outcome = self.memory.emulator.run(&code.kernel, *launch, &arguments, code.is_checked);
        self.log.tell(Event::Ended);
        outcome.map_err(|error| Fault::of_emulator(&task.actor.to_string(), &error))
    }

    /// Where a GPU gives an error the program gets it, and where a GPU hangs the program ends.
    fn end_early(&mut self, task: &Task, kind: FindingKind, why: &str) -> Result {
        let message = format!("{} did not run to its end: {why}", task.actor);
        let (status, kind) = match kind {
            FindingKind::Trap if why.starts_with("the assertion") => (Status::ASSERT, "trap"),
            FindingKind::Trap => (Status::LAUNCH_FAILED, "trap"),
            FindingKind::OutOfBounds | FindingKind::UseAfterFree => {
                (Status::ILLEGAL_ADDRESS, "trap")
            }
            FindingKind::Misaligned => (Status::MISALIGNED_ADDRESS, "trap"),
            FindingKind::Runaway => {
                let message = format!("{message}; if it does end, raise --patience");
                return Err(Fault::Stop(Stop { kind: "runaway", message }));
            }
            _ => return Err(Fault::Stop(Stop { kind: "hang", message })),
        };
        self.log.stop(Stop { kind, message });
        self.failure = Some(status);
        Ok(())
    }

    /// Adds what only the whole program shows.
    fn explain(&mut self, task: &Task, found: emulator::Finding) -> Finding {
        let address = subject(&found).filter(|_| found.kind == FindingKind::UseAfterFree);
        let mut finding = Finding::within(&task.actor, found);
        finding.sites.iter_mut().for_each(|site| self.lead_to_user(site, &task.origin));
        if let Some(address) = address
            && let Some(freed) = self.memory.near(address).and_then(|it| it.freed.clone())
        {
            let what = self.describe_allocation(address);
            finding.message = format!("{} uses {what} after they are freed", task.actor);
            finding.help = Some(FREED_HELP.to_owned());
            finding.sites.insert(0, self.deed_site(&freed, "frees it"));
        }
        finding
    }

    /// Brings the emulator's copies of registered memory up to date, if the kernel may reach them.
    fn mirror(&mut self, work: &KernelWork) -> Mirrored {
        let mut mirrored = Mirrored::new();
        for address in self.memory.registered.clone() {
            let Some(allocation) = self.memory.starting_at(address) else { continue };
            let mut words = work.arguments.iter().flat_map(|bytes| bytes.as_chunks().0);
            allocation.is_exposed |=
                words.any(|&it| allocation.range.contains(&u64::from_le_bytes(it)));
            let len = allocation.len();
            if allocation.is_exposed
                && let Ok(bytes) = self.host.bytes(address, len)
                && let Ok(mirror) = self.memory.emulator.bytes_mut(address, len)
            {
                mirror.copy_from_slice(&bytes);
                mirrored.push((address, bytes));
            }
        }
        mirrored
    }

    /// Only what the launch has changed, since other threads may be writing the rest.
    fn write_back(&mut self, mirrored: Mirrored) -> Result {
        for (address, old) in mirrored {
            let (new, mut start) =
                (self.memory.emulator.bytes(address, old.len()).unwrap_or(&old), 0);
            while let Some(first) = (start..old.len()).find(|&at| old[at] != new[at]) {
                start = (first..old.len()).find(|&at| old[at] == new[at]).unwrap_or(old.len());
                self.host.write(address + first as u64, &new[first..start])?;
            }
        }
        Ok(())
    }
}

/// Whether it is the report's error, and not one of its findings.
fn is_stop(kind: FindingKind) -> bool {
    matches!(kind, FindingKind::Trap | FindingKind::Runaway)
}

fn may_be_released(Outcome { findings, footprint, .. }: &Outcome) -> bool {
    let polls = |usage: Usage| usage.is_atomic() && usage != Usage::AtomicWrite;
    findings.iter().any(|finding| finding.kind == FindingKind::Deadlock)
        && footprint.accesses.iter().any(|accesses| polls(accesses.usage))
}
