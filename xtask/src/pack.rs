//! `cargo xtask pack`: everything that a GPU machine with no Rust needs, in one folder.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

const DIST: &str = "dist";
const BASELINE: &str = "host/src/bin/warpwise/bench/cub.cu";
const SCRIPTS: &str = "tests/gpu";

pub fn run(shell: &Shell) -> Result<()> {
    shell.remove_path(DIST)?;
    let tests = shell.create_dir(format!("{DIST}/tests"))?;
    for (name, path) in executables(shell, &["test", "--no-run", "--lib", "--test=suite"], true)? {
        if matches!(name.as_str(), "warpwise-lib" | "suite-test") {
            shell.copy_file(path, tests.join(name))?;
        }
    }
    let examples = shell.create_dir(format!("{DIST}/examples"))?;
    for (name, path) in executables(shell, &["build", "--bins", "--examples"], false)? {
        match name.as_str() {
            "warpwise-bin" => shell.copy_file(path, DIST)?,
            // It runs on the emulator alone, and quotes the source.
            "mistakes-example" => {}
            _ => shell.copy_file(path, &examples)?,
        }
    }
    for file in shell.read_dir(SCRIPTS)?.into_iter().chain([BASELINE.into()]) {
        shell.copy_file(file, DIST)?;
    }
    eprintln!("packed {DIST}/; on the GPU machine, run ./run-tests.sh and ./warpwise bench");
    Ok(())
}

/// Runs cargo, and returns the name and path of each test, or of each program, that it built.
fn executables(shell: &Shell, arguments: &[&str], tests: bool) -> Result<Vec<(String, PathBuf)>> {
    let packages =
        ["--package=warpwise", "--package=warpwise-examples", "--package=warpwise-tests"];
    let json = "--message-format=json-render-diagnostics";
    let messages = cmd!(shell, "cargo {arguments...} --release {packages...} {json}").read()?;
    let mut built = Vec::new();
    for line in messages.lines() {
        let message: Value = serde_json::from_str(line)?;
        if let Some(path) = message["executable"].as_str()
            && message["profile"]["test"] == tests
        {
            let text =
                |value: &Value| value.as_str().context("cargo named no target").map(String::from);
            let (name, kind) =
                (text(&message["target"]["name"])?, text(&message["target"]["kind"][0])?);
            built.push((format!("{name}-{kind}"), path.into()));
        }
    }
    Ok(built)
}
