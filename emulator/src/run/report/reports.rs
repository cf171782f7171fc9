//! Collecting the findings of a launch.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::describe;
use super::draft::Draft;
use super::harm::{Causes, Harm};
use super::source::Sources;
use crate::config::Harmless;
use crate::error::{Error, Result};
use crate::finding::{Finding, FindingKind, Line, Site};
use crate::kernel::Kernel;
use crate::launch::coordinates;
use crate::limits;
use crate::run::state::machine::Machine;
use crate::run::state::point::{Point, ThreadId};

/// The most calls that a site lists.
const CALL_DEPTH: usize = 16;
/// A launch ends when this many instructions, or pairs of them, have been at fault,
const KNOWN_MISTAKES: usize = 1 << 12;
/// or this many times as many findings or mistakes, if they are harmless and do not fail it.
const HARMLESS_ROOM: usize = 16;
const HARMLESS_HELP: &str = "harmless: this cannot change the launch's results on this input, and `--harmless warn` or `Harmless::Warn` lets it pass";

/// What tells a mistake from others.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Mistake {
    pub kind: FindingKind,
    pub points: SmallVec<[Point; 2]>,
    /// A finding shows the mistake that reaches furthest, since its fix also fixes the others.
    pub reach: u8,
    pub harm: Harm,
    /// A race with one of a word's earlier accesses is counted only in a finding that has no other.
    pub is_counted: bool,
}

impl Mistake {
    pub fn new(kind: FindingKind, points: &[Point], harm: Harm) -> Self {
        Self { kind, points: SmallVec::from_slice(points), reach: 0, harm, is_counted: true }
    }

    /// Of the mistakes of one finding, it shows the first of the highest rank.
    fn rank(&self) -> (bool, u8) {
        (self.harm != Harm::None, self.reach)
    }
}

struct Entry {
    finding: Finding,
    rank: (bool, u8),
    /// The greatest of its mistakes'.
    harm: Harm,
    /// The mistakes that are not in the finding's count.
    uncounted: u64,
}

pub struct Reports<'a> {
    sources: Sources<'a>,
    entries: Vec<Entry>,
    /// Which finding each mistake belongs to.
    known: FxHashMap<Mistake, usize>,
    /// The findings whose suspect values have been used.
    blamed: Causes,
}

impl<'a> Reports<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        let (entries, known, blamed) = Default::default();
        Self { sources: Sources::new(kernel), entries, known, blamed }
    }

    /// Records a harmful mistake that a run can go on from. `points` tell it from others of its kind.
    pub fn report(
        &mut self,
        machine: &Machine<'_>,
        kind: FindingKind,
        points: &[Point],
        draft: impl FnOnce() -> Draft,
    ) -> Result<()> {
        self.weigh(machine, Mistake::new(kind, points, Harm::Certain), draft).map(drop)
    }

    /// The same for any mistake. Returns what to [`blame`](Self::blame) if its value is used.
    pub fn weigh(
        &mut self,
        machine: &Machine<'_>,
        mistake: Mistake,
        draft: impl FnOnce() -> Draft,
    ) -> Result<Causes> {
        let is_counted = mistake.is_counted;
        let (index, is_new) = match self.known.get(&mistake) {
            Some(&index) => (index, false),
            None => {
                let index = self.record(machine, &mistake, draft());
                (*self.known.entry(mistake).or_insert(index), true)
            }
        };
        let Entry { finding, uncounted, .. } = &mut self.entries[index];
        *(if is_counted { &mut finding.count } else { uncounted }) += 1;
        let config = &machine.device.config;
        if !config.checks {
            return Err(Self::ended());
        }
        let fails = |index: usize| config.harmless == Harmless::Fail || self.is_harmful(index);
        if self.entries[index].finding.count >= limits::REPEATS && fails(index) {
            return Err(Error::over_limit("repeats of one finding", limits::REPEATS as usize));
        }
        let is_full = || {
            let room = if fails(index) { 1 } else { HARMLESS_ROOM };
            (0..self.entries.len()).filter(|&index| fails(index)).count() >= limits::FINDINGS
                || self.entries.len() >= HARMLESS_ROOM * limits::FINDINGS
                || self.known.len() >= room * KNOWN_MISTAKES
        };
        if is_new && is_full() {
            return Err(Error::over_limit("findings in a launch", limits::FINDINGS));
        }
        Ok(if self.is_harmful(index) { Causes::default() } else { Causes::of(index) })
    }

    /// Records a mistake that ends the launch.
    pub fn stop(&mut self, machine: &Machine<'_>, kind: FindingKind, draft: Draft) -> Error {
        let index = self.record(machine, &Mistake::new(kind, &[], Harm::Certain), draft);
        self.entries[index].finding.count += 1;
        Self::ended()
    }

    /// Ends a launch. Its findings come from [`conclude`](Self::conclude).
    fn ended() -> Error {
        Error::Findings(Vec::new())
    }

    /// A suspect value has been used, or may have been.
    #[inline]
    pub fn blame(&mut self, causes: Causes) {
        self.blamed = self.blamed.union(causes);
    }

    pub fn blamed(&self) -> Causes {
        self.blamed
    }

    /// The findings that are harmless so far, only because no use of their values has been seen.
    pub fn suspects(&self) -> Causes {
        let indices = 0..self.entries.len();
        let open =
            indices.filter(|&at| self.entries[at].harm == Harm::IfUsed && !self.is_harmful(at));
        open.map(Causes::of).fold(Causes::default(), Causes::union)
    }

    fn is_harmful(&self, index: usize) -> bool {
        match self.entries[index].harm {
            Harm::None => false,
            Harm::IfUsed => self.blamed.contains(Causes::of(index)),
            Harm::Certain => true,
        }
    }

    /// The findings that fail the launch, and the warnings.
    pub fn conclude(mut self, harmless: Harmless) -> (Vec<Finding>, Vec<Finding>) {
        for index in 0..self.entries.len() {
            self.entries[index].finding.is_harmless = !self.is_harmful(index);
            let Entry { finding, uncounted, .. } = &mut self.entries[index];
            finding.count = if finding.count == 0 { *uncounted } else { finding.count };
        }
        let mut findings: Vec<_> = self.entries.into_iter().map(|entry| entry.finding).collect();
        findings.sort_by_key(|finding| (finding.is_harmless, finding.kind));
        for finding in findings.iter_mut().filter(|finding| finding.is_harmless) {
            finding.is_warning = harmless != Harmless::Fail;
            if !finding.is_warning {
                let lines = finding.help.iter().map(String::as_str).chain([HARMLESS_HELP]);
                finding.help = Some(lines.collect::<Vec<_>>().join("\n"));
            }
        }
        findings.retain(|finding| !finding.is_warning || harmless == Harmless::Warn);
        findings.into_iter().partition(|finding| !finding.is_warning)
    }

    /// Returns the finding's index. A compiler makes many instructions of one line, so findings of
    /// one kind on the same lines are one.
    fn record(&mut self, machine: &Machine<'_>, mistake: &Mistake, draft: Draft) -> usize {
        let (Draft { message, sites, help, subject }, kind) = (draft, mistake.kind);
        let sites: Vec<_> = sites
            .into_iter()
            .map(|(thread, point, action)| self.site(machine, thread, point, action))
            .collect();
        let subject = subject
            .map(|address| describe::object_at(machine, address).map_or(0, |(start, _)| start));
        let same = self.entries.iter().position(|Entry { finding: other, .. }| {
            let is_related =
                subject.is_some() && subject == other.subject && share_a_line(&other.sites, &sites);
            other.kind == kind && (is_related || lines(&other.sites) == lines(&sites))
        });
        let finding = Finding {
            kind,
            kernel: machine.kernel.signature().name(),
            message,
            sites,
            help,
            seed: machine.device.config.seed,
            count: 0,
            is_harmless: false,
            is_warning: false,
            subject,
        };
        let mut new = Entry { finding, rank: mistake.rank(), harm: mistake.harm, uncounted: 0 };
        let Some(index) = same else {
            self.entries.push(new);
            return self.entries.len() - 1;
        };
        let old = &mut self.entries[index];
        old.harm = old.harm.max(new.harm);
        if new.rank > old.rank {
            (new.finding.count, new.uncounted, new.harm) =
                (old.finding.count, old.uncounted, old.harm);
            *old = new;
        }
        index
    }

    fn site(
        &mut self,
        machine: &Machine<'_>,
        ThreadId { block, thread }: ThreadId,
        point: Point,
        action: String,
    ) -> Site {
        let frames = machine.contexts.backtrace(point).take(CALL_DEPTH);
        Site {
            action,
            block: machine.launch.block_position(block),
            thread: coordinates(thread, machine.launch.block),
            ptx: self.sources.ptx_line(point.pc()),
            source: frames.flat_map(|frame| self.sources.source_lines(frame.pc())).collect(),
        }
    }
}

/// Sites with no line information count as being on one line.
fn share_a_line(some: &[Site], others: &[Site]) -> bool {
    let place = |site: &Site| site.source.first().map(|line| (line.file.clone(), line.line));
    some.iter().any(|site| others.iter().any(|other| place(site) == place(other)))
}

/// The files and lines of each site, whatever the order of the sites.
fn lines(sites: &[Site]) -> Vec<Vec<(&str, u32)>> {
    let of_sites = sites.iter().map(|Site { source, ptx, .. }| {
        let lines: &[Line] = if source.is_empty() { std::slice::from_ref(ptx) } else { source };
        lines.iter().map(|line| (line.file.as_str(), line.line)).collect()
    });
    let mut lines: Vec<_> = of_sites.collect();
    lines.sort_unstable();
    lines
}
