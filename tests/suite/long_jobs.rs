//! The command, on inputs that outgrow its memory or its patience.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rand::RngExt;
use warpwise::Stream;

use crate::binary::{command, on};
use crate::command::{Outcome, warpwise};
use crate::devices::on_each_device;
use crate::support::random;

fn a_cap_changes_no_result(stream: &Stream) {
    // As `i64` they take 200 KB.
    let input = random(25_000, |rng| format!("{}\n", rng.random_range(-500..500))).concat();
    for arguments in [
        "scan",
        "scan --op max --exclusive",
        "reduce",
        "sort --descending",
        "sort --indices",
        "top -k 9 --indices",
        "unique",
        "unique --counts",
        "histogram --bins 7",
    ] {
        let whole = on(stream, arguments, &input);
        assert_eq!((whole.status, &*whole.stderr), (0, ""));
        assert!(
            on(stream, &format!("{arguments} --memory-cap 190KB"), &input) == whole,
            "{arguments}"
        );
    }
    let refusal = on(stream, "sort --memory-cap 1KiB", &input);
    assert!(refusal.stderr.starts_with("warpwise: the cap on GPU memory is 1024 bytes"));
    assert_eq!((refusal.status, &*refusal.stdout), (1, ""));
}
on_each_device!(a_cap_changes_no_result, one_plain_emulator);

#[test]
fn a_cap_has_to_be_a_size() {
    let Outcome { status, stderr, .. } = command("sort --memory-cap lots", "");
    assert!(status == 2 && stderr.contains("'lots' for '--memory-cap <SIZE>'"), "{stderr}");
}

#[test]
fn the_emulator_warns_before_a_long_job_only() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("zeros.bin"), folder.path().join("out.bin"));
    std::fs::File::create(&input).unwrap().set_len(6_000_000 * 8).unwrap();
    let first_message = |arguments: &str| {
        let mut child = warpwise();
        child
            .args(arguments.split(' '))
            .arg(&input)
            .args(["--dtype=u64", "--device=emulator", "-o"])
            .arg(&output);
        let mut child = child.stderr(Stdio::piped()).spawn().unwrap();
        let message = BufReader::new(child.stderr.take().unwrap()).lines().next();
        child.kill().and_then(|()| child.wait()).unwrap();
        message.map(Result::unwrap)
    };
    let warning = |seconds| {
        Some(format!(
            "warpwise: warning: the emulator may take about {seconds} s over these 6000000 values"
        ))
    };
    assert_eq!(first_message("sort --indices"), warning(12));
    assert_eq!(first_message("sort --memory-cap 20MB"), warning(14));
    assert!(!output.exists(), "the warning came after the work");
    assert_eq!(first_message("reduce"), None);
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_shows_one_bar_rise_through_the_pieces() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("keys.bin"), folder.path().join("out.bin"));
    // Many seconds of work, which is ended once the bar has moved.
    let keys: Vec<u32> = random(6_000_000, |rng| rng.random());
    std::fs::write(&input, bytemuck::cast_slice(&keys)).unwrap();
    let terminal = rustix_openpty::openpty(None, None).unwrap();
    let mut child = warpwise()
        .args(["sort", "--dtype=u32", "--device=emulator", "--memory-cap=2MB", "-o"])
        .args([output, input])
        .env("TERM", "xterm")
        .stderr(terminal.user)
        .spawn()
        .unwrap();

    let mut percents = Vec::new();
    let screen = BufReader::new(std::fs::File::from(terminal.controller));
    for frame in screen.split(b'%').map_while(Result::ok) {
        let frame = String::from_utf8(frame).unwrap();
        // From its first frame on, the job's bar stands for those of the launches.
        assert!(percents.is_empty() || !frame.contains("launch"), "{frame}");
        if frame.contains("working in pieces") {
            percents.push(frame.rsplit(' ').next().unwrap().parse::<u32>().unwrap());
        }
        if percents.first() != percents.last() {
            break;
        }
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(percents.first() < percents.last(), "{percents:?}");
}
