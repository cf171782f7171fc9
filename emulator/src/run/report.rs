//! Collecting findings, and putting names to threads, addresses and instructions.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::step::Step;
use crate::error::{Error, Result};
use crate::finding::{Finding, FindingKind, Line, Site};
use crate::kernel::Kernel;
use crate::lanes::{self, Mask};
use crate::launch::coordinates;
use crate::limits;
use crate::memory::address::{LOCAL_WINDOW, PARAMETER_WINDOW};
use crate::memory::value::read_value;
use crate::program::{Operation, Scope};
use crate::run::{Machine, Point, ThreadId};
use crate::source::Sources;
use crate::types::Space;

/// The most calls that a site lists.
const CALL_DEPTH: usize = 16;
/// A launch ends when this many instructions, or pairs of them, have been at fault.
const KNOWN_MISTAKES: usize = 1 << 12;

/// A finding whose sites are still numbers.
pub struct Draft {
    message: String,
    sites: Vec<(ThreadId, Point, String)>,
    help: Option<String>,
    subject: Option<u64>,
}

impl Draft {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), sites: Vec::new(), help: None, subject: None }
    }

    pub fn site(mut self, thread: ThreadId, point: Point, action: impl Into<String>) -> Self {
        self.sites.push((thread, point, action.into()));
        self
    }

    /// Makes it one finding with others of its kind about the object at this address, if they have
    /// a source line in common or have none.
    pub fn about(self, address: u64) -> Self {
        Self { subject: Some(address), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

pub struct Reports<'a> {
    pub kernel: String,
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
            kernel: kernel.signature().name(),
            sources: Sources::new(kernel),
            findings: Vec::new(),
            subjects: Vec::new(),
            known: FxHashMap::default(),
        }
    }
}

impl Machine<'_> {
    /// Records a mistake that a run can go on from. `points` tell it from others of its kind.
    pub fn report(
        &mut self,
        kind: FindingKind,
        points: &[Point],
        draft: impl FnOnce(&Self) -> Draft,
    ) -> Result<()> {
        self.report_with_reach(kind, points, 0, draft)
    }

    /// A finding shows the mistake that reaches furthest, since its cure also cures the others.
    pub fn report_with_reach(
        &mut self,
        kind: FindingKind,
        points: &[Point],
        reach: u8,
        draft: impl FnOnce(&Self) -> Draft,
    ) -> Result<()> {
        let key = (kind, SmallVec::from_slice(points), reach);
        let index = match self.reports.known.get(&key) {
            Some(&index) => index,
            None => {
                let index = self.record(kind, reach, draft(self));
                *self.reports.known.entry(key).or_insert(index)
            }
        };
        let Reports { findings, known, .. } = &mut self.reports;
        findings[index].count += 1;
        let has_room = findings.len() < limits::FINDINGS
            && findings[index].count < limits::REPEATS
            && known.len() < KNOWN_MISTAKES;
        if self.is_checked && has_room { Ok(()) } else { Err(self.all_findings()) }
    }

    /// Records a mistake that ends the launch.
    pub fn stop(&mut self, kind: FindingKind, draft: Draft) -> Error {
        let index = self.record(kind, 0, draft);
        self.reports.findings[index].count += 1;
        self.all_findings()
    }

    pub fn conclude(mut self, outcome: Result<()>) -> Result<()> {
        if self.reports.findings.is_empty() { outcome } else { Err(self.all_findings()) }
    }

    fn all_findings(&mut self) -> Error {
        let mut findings = std::mem::take(&mut self.reports.findings);
        findings.sort_by_key(|finding| finding.kind);
        Error::Findings(findings)
    }

    /// Returns the finding's index. A compiler makes many instructions of one line, so findings of
    /// one kind on the same lines are one.
    fn record(&mut self, kind: FindingKind, reach: u8, draft: Draft) -> usize {
        let Draft { message, sites, help, subject } = draft;
        let sites: Vec<_> = sites
            .into_iter()
            .map(|(thread, point, action)| self.site(thread, point, action))
            .collect();
        let subject = subject.map(|address| self.object_at(address).map_or(0, |(start, _)| start));
        let Reports { findings, subjects, kernel, .. } = &mut self.reports;
        let same = findings.iter().zip(&*subjects).position(|(other, &(other_subject, _))| {
            let is_related =
                subject.is_some() && subject == other_subject && share_a_line(&other.sites, &sites);
            other.kind == kind && (is_related || lines(&other.sites) == lines(&sites))
        });
        let (kernel, seed) = (kernel.clone(), self.device.config.seed);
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

    fn site(&mut self, ThreadId { block, thread }: ThreadId, point: Point, action: String) -> Site {
        let caller = |point: &Point| Some(self.calls[point.context().checked_sub(1)? as usize]);
        let frames = std::iter::successors(Some(point), caller).take(CALL_DEPTH);
        Site {
            action,
            block: coordinates(block, self.launch.grid),
            thread: coordinates(thread, self.launch.block),
            ptx: self.reports.sources.ptx_line(point.pc()),
            source: frames
                .flat_map(|frame| self.reports.sources.source_lines(frame.pc()))
                .collect(),
        }
    }

    /// Such as ``offset 16 of shared `tile` ``.
    pub fn describe_address(&self, address: u64) -> String {
        match self.object_at(address) {
            Some((start, name)) => {
                format!("offset {} of {name}", address.wrapping_sub(start) as i64)
            }
            None => format!("address {address:#x}"),
        }
    }

    /// The start and the name of the object that an address lies in, or has strayed from.
    fn object_at(&self, address: u64) -> Option<(u64, String)> {
        let memory = &self.device.memory;
        match Space::of(address) {
            Space::Shared => self
                .shared
                .variable_near(address)
                .map(|(object, name)| (object.address, name.to_owned())),
            Space::Local => Some((LOCAL_WINDOW, "local memory".to_owned())),
            Space::Parameter => Some((PARAMETER_WINDOW, "the parameters".to_owned())),
            _ => memory
                .allocation_near(address)
                .map(|index| (memory.object(index).address, self.name_allocation(index))),
        }
    }

    fn name_allocation(&self, index: u32) -> String {
        let memory = &self.device.memory;
        let points_here = |argument: &&[u8]| {
            argument
                .chunks_exact(8)
                .any(|word| memory.allocation_near(read_value(word)) == Some(index))
        };
        match (&memory[index].name, self.arguments.iter().position(points_here)) {
            (Some(name), _) => name.clone(),
            _ if !memory[index].is_live => "a freed buffer".to_owned(),
            (_, Some(argument)) => format!("the buffer in argument {argument}"),
            _ => format!("the buffer at {:#x}", memory.object(index).address),
        }
    }

    /// Such as `writes 4 bytes`.
    pub fn describe_access(&self, point: Point) -> String {
        let (verb, access) = match &self.program.code[point.pc() as usize].operation {
            Operation::Load(access) => ("reads", access),
            Operation::Store(access) => ("writes", access),
            Operation::Atomic(access, _) => ("updates", access),
            _ => return "is here".to_owned(),
        };
        let manner = match access.order {
            None => "",
            _ if access.is_volatile => " (volatile)",
            Some(order) if order.scope == Scope::Block => " (atomic within its block)",
            Some(_) => " (atomic)",
        };
        format!("{verb} {} byte{}{manner}", access.bytes, if access.bytes == 1 { "" } else { "s" })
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

impl Step<'_, '_> {
    /// Ends the launch at the first of `lanes`.
    pub fn trap(&mut self, lanes: Mask, message: &str, action: &str) -> Error {
        let lane = lanes::first(lanes);
        let draft = Draft::new(message).site(
            self.warp.thread_id(lane),
            self.warp.point(self.pc, lane),
            action,
        );
        self.machine.stop(FindingKind::Trap, draft)
    }
}
