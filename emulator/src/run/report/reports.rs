//! Collecting the findings of a launch.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::describe;
use super::draft::Draft;
use super::source::Sources;
use crate::error::{Error, Result};
use crate::finding::{Finding, FindingKind, Line, Site};
use crate::kernel::Kernel;
use crate::launch::coordinates;
use crate::limits;
use crate::run::state::machine::Machine;
use crate::run::state::point::{Point, ThreadId};

/// The most calls that a site lists.
const CALL_DEPTH: usize = 16;
/// A launch ends when this many instructions, or pairs of them, have been at fault.
const KNOWN_MISTAKES: usize = 1 << 12;

pub struct Reports<'a> {
    sources: Sources<'a>,
    findings: Vec<Finding>,
    /// For each finding, the start of the object that it is about, and the reach that it shows.
    subjects: Vec<(Option<u64>, u8)>,
    /// Which finding a mistake at these instructions belongs to.
    known: FxHashMap<(FindingKind, SmallVec<[Point; 2]>, u8), usize>,
}

impl<'a> Reports<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        Self {
            sources: Sources::new(kernel),
            findings: Vec::new(),
            subjects: Vec::new(),
            known: FxHashMap::default(),
        }
    }

    /// Records a mistake that a run can go on from. `points` tell it from others of its kind.
    pub fn report(
        &mut self,
        machine: &Machine<'_>,
        kind: FindingKind,
        points: &[Point],
        draft: impl FnOnce() -> Draft,
    ) -> Result<()> {
        self.report_with_reach(machine, kind, points, 0, draft)
    }

    /// A finding shows the mistake that reaches furthest, since its fix also fixes the others.
    pub fn report_with_reach(
        &mut self,
        machine: &Machine<'_>,
        kind: FindingKind,
        points: &[Point],
        reach: u8,
        draft: impl FnOnce() -> Draft,
    ) -> Result<()> {
        let key = (kind, SmallVec::from_slice(points), reach);
        let index = match self.known.get(&key) {
            Some(&index) => index,
            None => {
                let index = self.record(machine, kind, reach, draft());
                *self.known.entry(key).or_insert(index)
            }
        };
        let Self { findings, known, .. } = self;
        findings[index].count += 1;
        let has_room = findings.len() < limits::FINDINGS
            && findings[index].count < limits::REPEATS
            && known.len() < KNOWN_MISTAKES;
        if machine.device.config.checks && has_room { Ok(()) } else { Err(self.all_findings()) }
    }

    /// Records a mistake that ends the launch.
    pub fn stop(&mut self, machine: &Machine<'_>, kind: FindingKind, draft: Draft) -> Error {
        let index = self.record(machine, kind, 0, draft);
        self.findings[index].count += 1;
        self.all_findings()
    }

    pub fn conclude(mut self, outcome: Result<()>) -> Result<()> {
        if self.findings.is_empty() { outcome } else { Err(self.all_findings()) }
    }

    fn all_findings(&mut self) -> Error {
        let mut findings = std::mem::take(&mut self.findings);
        findings.sort_by_key(|finding| finding.kind);
        Error::Findings(findings)
    }

    /// Returns the finding's index. A compiler makes many instructions of one line, so findings of
    /// one kind on the same lines are one.
    fn record(
        &mut self,
        machine: &Machine<'_>,
        kind: FindingKind,
        reach: u8,
        draft: Draft,
    ) -> usize {
        let Draft { message, sites, help, subject } = draft;
        let sites: Vec<_> = sites
            .into_iter()
            .map(|(thread, point, action)| self.site(machine, thread, point, action))
            .collect();
        let subject = subject
            .map(|address| describe::object_at(machine, address).map_or(0, |(start, _)| start));
        let Self { findings, subjects, .. } = self;
        let same = findings.iter().zip(&*subjects).position(|(other, &(other_subject, _))| {
            let is_related =
                subject.is_some() && subject == other_subject && share_a_line(&other.sites, &sites);
            other.kind == kind && (is_related || lines(&other.sites) == lines(&sites))
        });
        let (kernel, seed) = (machine.kernel.signature().name(), machine.device.config.seed);
        let finding = Finding { kind, kernel, message, sites, help, seed, count: 0 };
        let Some(index) = same else {
            subjects.push((subject, reach));
            findings.push(finding);
            return findings.len() - 1;
        };
        if reach > subjects[index].1 {
            subjects[index] = (subject, reach);
            findings[index] = Finding { count: findings[index].count, ..finding };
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
            block: coordinates(block, machine.launch.grid),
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
