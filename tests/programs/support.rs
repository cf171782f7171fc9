//! Running a program under `warpwise run`.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::command::{self, warpwise};
use crate::nvcc::{FLAGS, compiled, source};

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    pub report: Value,
}

impl Run {
    /// Of `findings` or of `warnings`.
    pub fn kinds(&self, list: &str) -> Vec<&str> {
        let all = self.report[list].as_array().unwrap();
        all.iter().map(|it| it["kind"].as_str().unwrap()).collect()
    }

    pub fn summary(&self) -> &str {
        self.stderr.lines().last().unwrap().strip_prefix("warpwise: ").unwrap()
    }

    #[track_caller]
    pub fn assert_clean(&self, case: &str) {
        assert_eq!((self.status, self.kinds("warnings")), (0, vec![]), "{case}: {}", self.stderr);
    }

    #[track_caller]
    pub fn assert_refused(&self, kind: &str, words: &str) {
        let error = &self.report["error"];
        let message = error["message"].as_str().unwrap();
        assert_eq!((self.status, error["kind"].as_str()), (2, Some(kind)), "{}", self.stderr);
        assert!(message.contains(words) && !message.contains('\n'), "{message}");
        assert!(self.stderr.contains(&format!("warpwise: {message}\n")), "{}", self.stderr);
    }
}

/// `warpwise run`, with a cache of the tests' own.
pub fn start(report: &Path) -> Command {
    let mut command = warpwise();
    command
        .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"))
        .args(["run", "--report"])
        .arg(report);
    command
}

pub fn read_report(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

pub fn run_with(prepare: impl FnOnce(&mut Command) -> &mut Command) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.json");
    let command::Outcome { status, stdout, stderr } =
        command::run(prepare(&mut start(&report)), "a line\n");
    Run { status, stdout, stderr, report: read_report(&report) }
}

pub fn run(options: &str, program: impl AsRef<OsStr>, arguments: &str) -> Run {
    run_with(|it| {
        it.args(options.split_whitespace()).arg(program).args(arguments.split_whitespace())
    })
}

pub fn case(program: &str, arguments: &str) -> Run {
    run("", compiled(program, FLAGS), arguments)
}

/// The names of all cases of a program.
pub fn cases(program: &str) -> Vec<String> {
    let text = std::fs::read_to_string(source(&format!("{program}.cu"))).unwrap();
    let names: Vec<_> =
        text.split("CASE(").skip(1).map(|it| it[..it.find(')').unwrap()].to_owned()).collect();
    assert!(!names.is_empty());
    names
}
