//! Printing what a check found.

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};
use warpwise::emulator::{Finding, FindingKind, Line, Site};

use crate::message::tell;

/// `check` keeps 1 for findings.
pub const COULD_NOT_CHECK: u8 = 2;

/// Returns the exit status. A kernel that trapped or ran away has not been checked to its end,
/// so it is never called clean.
pub fn print(findings: &[Finding], seeds: RangeInclusive<u64>, as_json: bool) -> Result<ExitCode> {
    let (stops, findings): (Vec<_>, Vec<_>) = findings
        .iter()
        .partition(|finding| matches!(finding.kind, FindingKind::Trap | FindingKind::Runaway));
    if !findings.is_empty() || stops.is_empty() {
        let text = if as_json { json(&findings, seeds) } else { text(&findings, seeds) };
        match writeln!(io::stdout(), "{text}") {
            // The status still tells.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
            written => written?,
        }
    }
    stops.iter().for_each(|stop| tell(format_args!("the kernel did not run to its end\n{stop}")));
    Ok(match (findings.len(), stops.len()) {
        (0, 0) => ExitCode::SUCCESS,
        (0, _) => COULD_NOT_CHECK.into(),
        _ => ExitCode::FAILURE,
    })
}

fn text(findings: &[&Finding], seeds: RangeInclusive<u64>) -> String {
    let (first, last) = seeds.into_inner();
    let summary = match findings.len() {
        0 if first == last => format!("no findings with seed {first}"),
        0 => format!("no findings with seeds {first} to {last}"),
        1 => format!("1 finding; --seed {last} repeats it"),
        count => format!("{count} findings; --seed {last} repeats them"),
    };
    findings.iter().map(|finding| format!("{finding}\n\n")).chain([summary]).collect()
}

fn json(findings: &[&Finding], seeds: RangeInclusive<u64>) -> String {
    let findings = findings.iter().map(|finding| {
        json!({
            "kind": finding.kind.name(),
            "kernel": finding.kernel,
            "message": finding.message,
            "sites": finding.sites.iter().map(site).collect::<Value>(),
            "help": finding.help,
            "seed": finding.seed,
            "count": finding.count,
        })
    });
    format!(
        "{:#}",
        json!({ "findings": findings.collect::<Value>(), "seeds": seeds.collect::<Value>() })
    )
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

fn line(line: &Line) -> Value {
    json!({ "file": line.file, "line": line.line, "column": line.column, "text": line.text })
}
