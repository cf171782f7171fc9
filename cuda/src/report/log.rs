//! Gathering the findings of all launches and processes.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use warpwise_emulator::__private::is_library;
use warpwise_emulator::{Config, FindingKind, Harmless};

use super::finding::{Actor, Finding, Site};
use crate::fault::Stop;

/// Further remarks are left out.
const MOST_REMARKS: usize = 20;

/// Something to show while the program runs.
pub enum Event<'a> {
    /// A mistake has been made for the first time, or a kernel has trapped or run away.
    Found(&'a Finding),
    /// Something that the program may have overlooked, such as a call that CUDA refuses.
    Remark(&'a str),
    /// A launch starts.
    Started(&'a Actor),
    /// Comes many times a second.
    Progress {
        /// The launch.
        launch: &'a Actor,
        /// Its blocks that have ended.
        done: usize,
        /// All its blocks.
        blocks: usize,
    },
    /// That launch has ended.
    Ended,
}

/// All that a run has found.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// With the warnings, in the order of their first instances.
    pub findings: Vec<Finding>,
    /// Those that have run.
    pub launches: u64,
    /// Those of them that were checked.
    pub checked: u64,
    /// What cut a launch or the program short.
    pub stop: Option<Stop>,
}

/// What tells a mistake from others.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Mistake {
    pub kind: FindingKind,
    pub is_harmless: bool,
    /// The lines or the kernels that take part, in order.
    places: Vec<String>,
}

impl Mistake {
    pub fn new(kind: FindingKind, is_harmless: bool, mut places: Vec<String>) -> Self {
        places.sort_unstable();
        Self { kind, is_harmless, places }
    }

    pub fn harmful(kind: FindingKind, places: Vec<String>) -> Self {
        Self::new(kind, false, places)
    }

    /// By the user's innermost lines, so that it is one whatever kernel or instance calls them.
    pub fn at_lines(finding: &Finding) -> Self {
        Self::new(finding.kind, finding.is_harmless, finding.sites.iter().map(place).collect())
    }
}

fn place(Site { source, ptx, actor, .. }: &Site) -> String {
    let line = source.iter().find(|line| !is_library(line)).or(source.first()).or(ptx.as_ref());
    line.map_or_else(|| actor.name.clone(), |line| format!("{}:{}", line.file, line.line))
}

#[derive(Default)]
struct State {
    report: Report,
    known: FxHashMap<Mistake, usize>,
    remarks: FxHashSet<String>,
    issued: u64,
    /// By launch: the deadlocks that other work may yet resolve.
    stuck: BTreeMap<u64, Vec<Finding>>,
}

pub struct Log {
    pub config: Config,
    listener: Box<dyn Fn(Event<'_>) + Send + Sync>,
    state: Mutex<State>,
}

impl Log {
    pub fn new(config: Config, listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self { config, listener: Box::new(listener), state: Mutex::default() }
    }

    pub fn tell(&self, event: Event<'_>) {
        (self.listener)(event);
    }

    /// Numbers a launch as the program makes it.
    pub fn next_launch(&self) -> u64 {
        let mut state = self.state.lock();
        state.issued += 1;
        state.issued
    }

    pub fn count_launch(&self, is_checked: bool) {
        let report = &mut self.state.lock().report;
        report.launches += 1;
        report.checked += u64::from(is_checked);
    }

    /// Counts one more instance of a mistake. Returns false if it is new.
    pub fn repeat(&self, mistake: &Mistake) -> bool {
        let state = &mut *self.state.lock();
        state.known.get(mistake).map(|&index| state.report.findings[index].count += 1).is_some()
    }

    pub fn add(&self, mistake: Mistake, mut finding: Finding) {
        let Config { harmless, seed, .. } = self.config;
        if finding.is_harmless && harmless == Harmless::Hide {
            return;
        }
        (finding.seed, finding.is_warning) =
            (seed, finding.is_harmless && harmless == Harmless::Warn);
        let State { report, known, .. } = &mut *self.state.lock();
        let same = known.get(&mistake).copied();
        let index = same.or_else(|| report.findings.iter().position(|it| is_alike(it, &finding)));
        known.insert(mistake, index.unwrap_or(report.findings.len()));
        match index {
            Some(index) => report.findings[index].count += finding.count,
            None => {
                self.tell(Event::Found(&finding));
                report.findings.push(finding);
            }
        }
    }

    pub fn remark(&self, remark: String) {
        let remarks = &mut self.state.lock().remarks;
        if remarks.len() < MOST_REMARKS && !remarks.contains(&remark) {
            self.tell(Event::Remark(&remark));
            remarks.insert(remark);
        }
    }

    /// The first stop is the cause of any others.
    pub fn stop(&self, stop: Stop) {
        self.state.lock().report.stop.get_or_insert(stop);
    }

    /// Keeps the findings of a launch that is to run again, in case it never does.
    pub fn set_stuck(&self, launch: u64, findings: Vec<Finding>) {
        let stuck = &mut self.state.lock().stuck;
        match findings.is_empty() {
            true => stuck.remove(&launch),
            false => stuck.insert(launch, findings),
        };
    }

    pub fn conclude(&self) -> Report {
        let stuck = std::mem::take(&mut self.state.lock().stuck);
        for findings in stuck.into_values() {
            self.count_launch(true);
            findings.into_iter().for_each(|finding| self.add(Mistake::at_lines(&finding), finding));
        }
        self.state.lock().report.clone()
    }
}

/// Within one launch, the checker shows one of the pairs of lines that a mistake spoils. Another
/// launch may show another pair.
fn is_alike(old: &Finding, new: &Finding) -> bool {
    let is_within = |finding: &Finding| finding.sites.iter().all(|site| site.thread.is_some());
    let (Some(first), Some(second)) = (old.launch(), new.launch()) else { return false };
    (old.kind, old.is_harmless, &first.name) == (new.kind, new.is_harmless, &second.name)
        && first.launch != second.launch
        && is_within(old)
        && is_within(new)
        && old.sites.iter().any(|site| new.sites.iter().any(|other| place(site) == place(other)))
}
