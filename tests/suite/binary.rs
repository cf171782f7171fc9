//! The `warpwise` command.

use std::fs;
use std::process::Stdio;

use warpwise::Stream;

use crate::command::{Outcome, run, warpwise};
use crate::devices::on_each_device;

pub fn command(arguments: &str, stdin: &str) -> Outcome {
    run(warpwise().args(arguments.split(' ')), stdin)
}

fn flag(stream: &Stream) -> &'static str {
    if stream.device().info().is_emulator { "--device=emulator" } else { "--device=cuda:0" }
}

pub fn on(stream: &Stream, arguments: &str, stdin: &str) -> Outcome {
    command(&format!("{arguments} {}", flag(stream)), stdin)
}

#[test]
fn bad_input_is_named_before_a_gpu_is_sought() {
    assert_eq!(
        command("sort", "1\n2\nthree\n"),
        Outcome::failure("standard input: line 3: \"three\" is not a number")
    );
    assert_eq!(
        command("scan - --dtype u32", "-1"),
        Outcome::failure("standard input: line 1: \"-1\" does not fit u32")
    );
    assert!(command("reduce absent.npy", "").stderr.starts_with("warpwise: absent.npy: "));

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("raw.bin"), [0; 6]).unwrap();
    let in_folder = |arguments: &[&str]| run(warpwise().current_dir(&folder).args(arguments), "");
    assert_eq!(
        in_folder(&["sort", "raw.bin"]),
        Outcome::failure("raw.bin: a .bin file does not record its type; pass --dtype")
    );
    assert!(
        in_folder(&["sort", "raw.bin", "--dtype=u32"])
            .stderr
            .contains("its 6 bytes of data are not")
    );
}

#[test]
fn a_bad_flag_says_what_it_takes() {
    let outcome = command("scan --device gpu", "");
    assert!(
        outcome.status == 2 && outcome.stderr.contains("expected auto, cuda, cuda:N or emulator"),
        "{outcome:?}"
    );
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let outcome = command(&format!("completions {shell}"), "");
        assert!(outcome.status == 0 && outcome.stdout.contains("decimal-comma"), "{shell}");
    }
}

#[test]
fn a_row_of_totals_gets_a_warning() {
    let outcome = command("reduce --column n --device emulator", "who,n\na,1\nb,2\nTotal:,3\n");
    assert_eq!(outcome.stdout, "6\n");
    assert!(outcome.stderr.contains("line 4 looks like a total"), "{outcome:?}");
}

#[test]
fn with_no_gpu_it_starts_and_says_so() {
    let cases =
        [("devices", 0, ""), ("sort", 0, "1\n"), ("sort --device cuda", 1, ""), ("bench", 1, "")];
    for (arguments, status, stdout) in cases {
        let outcome =
            run(warpwise().args(arguments.split(' ')).env("CUDA_VISIBLE_DEVICES", ""), "1");
        assert_eq!((outcome.status, &*outcome.stdout), (status, stdout));
        assert!(
            outcome.stderr.starts_with("warpwise: no NVIDIA GPU is available: "),
            "{outcome:?}"
        );
    }
}

fn each_command_prints_its_result(stream: &Stream) {
    let cases = [
        ("scan", "3 1 4 1 5", "3 4 8 9 14"),
        ("scan --exclusive --op max --dtype f32", "1.5 3 2", "-inf 1.5 3"),
        ("scan --dtype u32", "4294967295 1", "4294967295 4294967296"),
        ("scan", "", ""),
        ("reduce --dtype i32", "-2147483648 -1", "-2147483649"),
        ("reduce --op min --column b", "a,b\n1,2.5\n0,7", "2.5"),
        ("reduce", "", "0"),
        ("sort", "NaN 0.0 -inf -0.0", "-inf -0.0 0 NaN"),
        ("sort --descending --indices", "1 2 1 2", "1 3 0 2"),
        ("unique", "2 NaN 0.0 2 -0.0 -NaN", "-0.0 2 NaN"),
        ("unique", "", ""),
        ("histogram --bins 3", "0 1 2 3 6", "2 2 1"),
        ("histogram --bins 2 --range -1e0 1", "-2 -1 0 1 NaN", "1 2"),
        ("histogram --bins 3 --dtype f32", "7 7", "0 2 0"),
        ("histogram --bins 2", "", "0 0"),
    ];
    for (arguments, stdin, results) in cases {
        let lines: String = results.split_whitespace().flat_map(|result| [result, "\n"]).collect();
        assert_eq!(on(stream, arguments, stdin), Outcome::success(&lines), "{arguments}");
    }
    assert_eq!(on(stream, "unique --counts", "5 -1 5"), Outcome::success("-1 1\n5 2\n"));
}
on_each_device!(each_command_prints_its_result, one_plain_emulator);

fn it_says_what_has_no_answer_or_has_wrapped(stream: &Stream) {
    assert_eq!(
        on(stream, "reduce --op max", ""),
        Outcome::failure("the input is empty, so it has no minimum or maximum")
    );
    assert!(on(stream, "histogram --bins 2", "1 inf").stderr.contains("pass --range LO HI"));
    assert_eq!(
        on(stream, "histogram --bins 2 --range 3 1", "1"),
        Outcome::failure("bad bins: 3.0 to 1.0 is not a finite, rising range")
    );
    let outcome = on(stream, "reduce", "9223372036854775807 1");
    assert_eq!((outcome.status, &*outcome.stdout), (0, "-9223372036854775808\n"));
    assert!(outcome.stderr.contains("has wrapped"), "{outcome:?}");
}
on_each_device!(it_says_what_has_no_answer_or_has_wrapped, one_plain_emulator);

fn a_file_is_sorted_over_itself_and_a_closed_pipe_ends_quietly(stream: &Stream) {
    let folder = tempfile::tempdir().unwrap();
    let in_folder = |arguments: &str| {
        let mut command = warpwise();
        command.current_dir(&folder).args(arguments.split(' ')).arg(flag(stream));
        command
    };
    assert_eq!(run(&mut in_folder("scan -o a.npy"), "1 -3 5"), Outcome::success(""));
    assert_eq!(run(&mut in_folder("sort a.npy -o a.npy"), ""), Outcome::success(""));
    assert_eq!(run(&mut in_folder("scan a.npy"), ""), Outcome::success("-2\n-1\n2\n"));

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = in_folder("sort a.npy").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
on_each_device!(a_file_is_sorted_over_itself_and_a_closed_pipe_ends_quietly, one_plain_emulator);

#[test]
#[ignore = "needs a GPU"]
fn the_benchmark_runs_every_work_without_nvcc() {
    let outcome = run(warpwise().args(["bench", "--json", "--len=1000"]).env("PATH", ""), "");
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    let rows = report["results"].as_array().unwrap();
    assert_eq!(rows.len(), 27);
    assert!(
        rows.iter().all(|row| row["len"] == 1000
            && row["warpwise_us"].is_f64()
            && row["cub_us"].is_null())
    );
}

#[test]
#[ignore = "needs a GPU"]
fn the_benchmark_runs_every_shape_without_nvcc() {
    let arguments = ["bench", "--json", "--len=100001", "--shape=all"];
    let outcome = run(warpwise().args(arguments).env("PATH", ""), "");
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(report["results"].as_array().unwrap().len(), 2 * 48);
    assert!(report["summary"].is_object());
}

#[test]
#[ignore = "needs a GPU"]
fn the_benchmark_runs_every_call_on_host_slices() {
    let outcome = command("bench --host --json --size 9MB --memory-cap 5MB", "");
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    let rows = report["results"].as_array().unwrap();
    assert_eq!((rows.len(), report["memory_cap"].as_u64()), (9, Some(5_000_000)));
    assert!(rows.iter().all(|row| row["len"] == 2_250_000 && row["warpwise_over_pinned"].is_f64()));
}

#[test]
fn the_benchmark_refuses_flags_that_conflict() {
    let cases = [
        ("--input a.npy --len 5", "cannot be used with '--len"),
        ("--input a.npy --work sort-u32", "cannot be used with '--work"),
        ("--input a.npy --keys random", "cannot be used with '--keys"),
        ("--input a.npy --shape real", "cannot be used with '--shape"),
        ("--shape real --work sort-u32", "cannot be used with '--work"),
        ("--shape real --keys zipf", "cannot be used with '--keys"),
        ("--host --len 5", "cannot be used with"),
        ("--size 1GiB", "--host"),
        ("--shape round", "real, hard, all, uniform-u32"),
    ];
    for (flags, message) in cases {
        let outcome = command(&format!("bench {flags}"), "");
        assert!(outcome.status == 2 && outcome.stderr.contains(message), "{outcome:?}");
    }
}

#[test]
fn the_benchmark_names_a_bad_file_before_a_gpu_is_sought() {
    let folder = tempfile::tempdir().unwrap();
    let bench = |name: &str| {
        let mut command = warpwise();
        command.current_dir(&folder).env("CUDA_VISIBLE_DEVICES", "");
        run(command.args(["bench", "--input", name]), "")
    };
    let one_key_of = |len: u64| {
        let text = format!("{{'descr': '<u4', 'fortran_order': False, 'shape': ({len},), }}\n");
        [b"\x93NUMPY\x01\0", &[text.len() as u8, 0][..], text.as_bytes(), &[0; 4]].concat()
    };
    let cases = [
        (Vec::new(), "this is not a .npy file: it does not start as one does"),
        (one_key_of(0), "the array is empty, so there is nothing to time"),
        (one_key_of(2), "the file is truncated: its header claims 2 values, and it holds 1"),
        (
            one_key_of(1 << 31),
            "the array has 2147483648 keys, and the benchmark takes at most 2147483647",
        ),
    ];
    for (bytes, message) in cases {
        fs::write(folder.path().join("keys.npy"), bytes).unwrap();
        assert_eq!(bench("keys.npy"), Outcome::failure(&format!("keys.npy: {message}")));
    }
    assert!(bench("absent.npy").stderr.starts_with("warpwise: absent.npy: "));

    fs::write(folder.path().join("keys.npy"), one_key_of(1)).unwrap();
    assert!(bench("keys.npy").stderr.starts_with("warpwise: no NVIDIA GPU is available: "));
}
