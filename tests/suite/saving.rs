//! What `-o` does to the files and descriptors that a shell gives the command.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::command::{Outcome, run, warpwise};

/// Runs `script` in `folder`, where `sort` is the command's.
fn shell(folder: &Path, script: &str, stdin: &str) -> Outcome {
    let script = format!("sort() {{ \"$0\" sort --device=emulator \"$@\"; }}; {script}");
    let mut shell = Command::new("sh");
    run(shell.current_dir(folder).args(["-c", &script]).arg(warpwise().get_program()), stdin)
}

#[test]
fn a_file_that_the_shell_appends_to_keeps_what_it_had() {
    let folder = tempfile::tempdir().unwrap();
    let ways = ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/7 7>>", "/proc/self/fd/1 >>"];
    for way in ways {
        let script = format!("echo old >log; sort -o {way}log; cat log");
        assert_eq!(shell(folder.path(), &script, "2 1"), Outcome::success("old\n1\n2\n"), "{way}");
    }
}

#[test]
fn a_limit_on_file_size_is_an_error_that_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "old").unwrap();
    let outcome = shell(folder.path(), "ulimit -f 1; sort -o out", &"1000000\n".repeat(500));
    assert_eq!(outcome, Outcome::failure("could not write out: File too large (os error 27)"));
    assert_eq!(fs::read_to_string(path).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
