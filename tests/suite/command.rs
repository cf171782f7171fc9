//! Running the `warpwise` binary.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

/// The `warpwise` binary: the one that `WARPWISE_BIN` names, or else a fresh build.
pub fn warpwise() -> Command {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| {
        std::env::var_os("WARPWISE_BIN").map(PathBuf::from).unwrap_or_else(|| {
            let build = Command::new(env!("CARGO"))
                // With the tests, its dependencies are those that are built already.
                .args(["build", "--workspace", "--bin=warpwise"])
                .arg(if cfg!(debug_assertions) { "--tests" } else { "--release" })
                .arg("--message-format=json")
                .output()
                .unwrap();
            assert!(build.status.success(), "{}", String::from_utf8_lossy(&build.stderr));
            serde_json::Deserializer::from_slice(&build.stdout)
                .into_iter::<serde_json::Value>()
                .map(Result::unwrap)
                .filter(|message| message["target"]["name"] == "warpwise")
                .filter(|message| message["profile"]["test"] == false)
                .find_map(|message| message["executable"].as_str().map(PathBuf::from))
                .unwrap()
        })
    });
    Command::new(&*PATH)
}

/// What a command did.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command, stdin: &str) -> Outcome {
    use std::io::{Seek, Write};

    let mut input = tempfile::tempfile().unwrap();
    input.write_all(stdin.as_bytes()).unwrap();
    input.rewind().unwrap();
    let output = command.stdin(input).output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

impl Outcome {
    pub fn success(stdout: &str) -> Self {
        Self { status: 0, stdout: stdout.to_owned(), stderr: String::new() }
    }

    pub fn failure(message: &str) -> Self {
        Self { status: 1, stdout: String::new(), stderr: format!("warpwise: {message}\n") }
    }
}
