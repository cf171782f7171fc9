//! Printing what a check found.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::{Value, json};
use warpwise::emulator::{self, Finding, FindingKind, Site, printable};

use crate::findings::{self, COULD_NOT_CHECK, line};
use crate::message::tell;

/// All that a check has to say.
#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub warnings: Vec<Finding>,
    /// Those that have run, in order.
    pub seeds: Vec<u64>,
    /// What kept the check from its end, other than a finding.
    pub error: Option<anyhow::Error>,
}

impl Report {
    /// Returns the exit status. A kernel that trapped or ran away has not been checked to its end,
    /// so it is never called clean.
    pub fn print(&self, as_json: bool) -> ExitCode {
        let (stops, findings): (Vec<_>, Vec<_>) = self
            .findings
            .iter()
            .partition(|finding| matches!(finding.kind, FindingKind::Trap | FindingKind::Runaway));
        let has_ended = stops.is_empty() && self.error.is_none();
        let text = match as_json {
            true => self.json(&findings, stops.first().copied()),
            false => self.text(&findings, has_ended),
        };
        // With a closed pipe, the status still tells.
        let unwritten = write!(io::stdout(), "{text}")
            .err()
            .filter(|it| it.kind() != io::ErrorKind::BrokenPipe);
        stops
            .iter()
            .for_each(|stop| tell(format_args!("the kernel did not run to its end\n{stop}")));
        self.error.iter().for_each(|error| tell(printable(&format!("{error:#}"))));
        unwritten.iter().for_each(tell);
        match findings.is_empty() {
            _ if unwritten.is_some() => COULD_NOT_CHECK.into(),
            true if has_ended => ExitCode::SUCCESS,
            true => COULD_NOT_CHECK.into(),
            false => ExitCode::FAILURE,
        }
    }

    fn text(&self, findings: &[&Finding], has_ended: bool) -> String {
        let [first, last] =
            [self.seeds.first(), self.seeds.last()].map(|it| it.copied().unwrap_or(0));
        let shown = findings.iter().copied().chain(&self.warnings).map(|it| format!("{it}\n\n"));
        let summary = match findings.len() {
            0 if !has_ended => return shown.collect(),
            0 if first == last => format!("no findings with seed {first}"),
            0 => format!("no findings with seeds {first} to {last}"),
            1 => format!("1 finding; --seed {last} repeats it"),
            count => format!("{count} findings; --seed {last} repeats them"),
        };
        let warnings = match self.warnings.len() {
            0 => "\n".to_owned(),
            1 => "; 1 harmless warning\n".to_owned(),
            count => format!("; {count} harmless warnings\n"),
        };
        shown.chain([summary, warnings]).collect()
    }

    fn json(&self, findings: &[&Finding], stop: Option<&Finding>) -> String {
        let error = self.error.as_ref().map(|error| {
            let kind = match error.downcast_ref() {
                Some(emulator::Error::OverLimit { .. } | emulator::Error::OutOfMemory { .. }) => {
                    "limit"
                }
                Some(emulator::Error::Unsupported { .. }) => "unsupported",
                _ => "input",
            };
            json!({ "kind": kind, "message": format!("{error:#}") })
        });
        let report = json!({
            "findings": findings.iter().copied().map(finding).collect::<Value>(),
            "warnings": self.warnings.iter().map(finding).collect::<Value>(),
            "seeds": self.seeds,
            "error": stop.map(finding).or(error),
        });
        findings::to_text(&report)
    }
}

fn finding(finding: &Finding) -> Value {
    json!({
        "kind": finding.kind.name(),
        "kernel": finding.kernel,
        "message": finding.message,
        "sites": finding.sites.iter().map(site).collect::<Value>(),
        "help": finding.help,
        "seed": finding.seed,
        "count": finding.count,
        "harmless": finding.is_harmless,
    })
}

fn site(site: &Site) -> Value {
    json!({
        "action": site.action,
        "block": site.block,
        "thread": site.thread,
        "ptx": line(&site.ptx),
        "source": site.source.iter().map(line).collect::<Value>(),
    })
}
