//! How a run ends: its last lines, its JSON and its exit status.

use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};

use serde_json::{Value, json};
use signal_hook::low_level::signal_name;
use warpwise::emulator::printable;
use warpwise_cuda::{Finding, Report, Site, Stop};

use super::super::options::Options;
use crate::files;
use crate::findings::{self, COULD_NOT_CHECK, line};
use crate::message::tell;

/// A shell adds this to the number of a signal.
const SIGNALLED: i32 = 128;

#[derive(Default)]
pub struct Outcome {
    pub report: Report,
    /// `None` if the program did not start.
    pub status: Option<ExitStatus>,
}

impl Outcome {
    pub fn conclude(&self, options: &Options) -> ExitCode {
        let signal = self.status.and_then(|status| status.signal());
        let killed = signal.map(|signal| {
            let name = signal_name(signal).map_or(format!("signal {signal}"), str::to_owned);
            Stop { kind: "signal", message: format!("the program was ended by {name}") }
        });
        let (warnings, findings): (Vec<_>, Vec<_>) =
            self.report.findings.iter().partition(|it| it.is_warning);
        let stops = || self.report.stop.iter().chain(&killed);
        stops().for_each(|stop| tell(printable(&stop.message)));

        let json = json!({
            "findings": findings.iter().copied().map(finding).collect::<Value>(),
            "warnings": warnings.iter().copied().map(finding).collect::<Value>(),
            "seeds": [options.seed],
            "error": stops().next().map(|stop| json!({ "kind": stop.kind, "message": stop.message })),
            "launches": self.report.launches,
            "checked": self.report.checked,
        });
        let unsaved = options.report.as_ref().and_then(|path| {
            files::save(path, |file| file.write_all(findings::to_text(&json).as_bytes())).err()
        });
        unsaved.iter().for_each(|error| tell(format_args!("--report: {error:#}")));
        if self.status.is_some() {
            tell(self.summary(findings.len(), warnings.len()));
        }

        let own = self.status.and_then(|it| it.code()).or(signal.map(|signal| SIGNALLED + signal));
        match own {
            _ if !findings.is_empty() => ExitCode::FAILURE,
            Some(code) if self.report.stop.is_none() && unsaved.is_none() => (code as u8).into(),
            _ => COULD_NOT_CHECK.into(),
        }
    }

    fn summary(&self, findings: usize, warnings: usize) -> String {
        let count = |number: u64, one: &str, several: &str| {
            format!("{number} {}", if number == 1 { one } else { several })
        };
        let Report { launches, checked, .. } = self.report;
        let coverage = match checked {
            0 => "; no launch was checked".to_owned(),
            _ if checked < launches => {
                format!("; {} checked", count(checked, "launch was", "launches were"))
            }
            _ => String::new(),
        };
        format!(
            "{}, {}, {}{coverage}",
            count(launches, "launch", "launches"),
            count(findings as u64, "finding", "findings"),
            count(warnings as u64, "warning", "warnings"),
        )
    }
}

fn finding(finding: &Finding) -> Value {
    let launch = finding.launch();
    json!({
        "kind": finding.kind.name(),
        "kernel": launch.map(|launch| &launch.name),
        "launch": launch.and_then(|launch| launch.launch),
        "stream": launch.and_then(|launch| launch.stream.as_ref()),
        "message": finding.message,
        "sites": finding.sites.iter().map(site).collect::<Value>(),
        "help": finding.help,
        "seed": finding.seed,
        "count": finding.count,
        "harmless": finding.is_harmless,
    })
}

fn site(Site { actor, action, thread, ptx, source }: &Site) -> Value {
    json!({
        "name": actor.name,
        "launch": actor.launch,
        "stream": actor.stream,
        "action": action,
        "block": thread.map(|(block, _)| block),
        "thread": thread.map(|(_, thread)| thread),
        "ptx": ptx.as_ref().map(line),
        "source": source.iter().map(line).collect::<Value>(),
    })
}
