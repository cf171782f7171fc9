//! What a run prints and exits with, and what it refuses.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::nvcc::{FLAGS, compiled, source};
use crate::support::{case, read_report, run, run_with, start};

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn input_output_and_the_exit_code_are_the_programs() {
    let run = case("endings", "prints");
    assert_eq!((run.status, &*run.stdout), (7, "a line\nlaunched\nkernel 1\nwaited\nkernel 2\n"));
    assert_eq!(run.stderr, "warpwise: 2 launches, 0 findings, 0 warnings\n");
    assert_eq!(
        case("endings", "prints_by_lane").stdout,
        "kernel 0\nkernel 1\nkernel 2\nkernel 3\n".repeat(40)
    );
    let idle = case("endings", "no_launch");
    assert_eq!(
        (idle.status, idle.summary()),
        (0, "0 launches, 0 findings, 0 warnings; no launch was checked")
    );
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn each_process_has_a_device_and_all_have_one_report() {
    let forked = case("endings", "fork_and_reset");
    assert_eq!((forked.status, forked.summary()), (0, "4 launches, 0 findings, 0 warnings"));
    // A search path of the script's own does not lead to NVIDIA's runtime.
    let script = "LD_LIBRARY_PATH=$1 $0 three_kernels; $0 three_kernels";
    let both =
        run_with(|it| it.args(["sh", "-c", script]).arg(compiled("endings", FLAGS)).arg("/"));
    assert_eq!((both.status, both.summary()), (1, "6 launches, 1 finding, 0 warnings"));
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn a_failed_assertion_reaches_the_program_and_fails_the_run() {
    let run = case("endings", "assertion");
    run.assert_refused("trap", "the assertion `number > 0`");
    assert_eq!(run.stdout, "told\n");
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn a_deadlock_is_found_whether_or_not_the_program_waits() {
    for arguments in ["deadlock", "deadlock fixed"] {
        let run = case("endings", arguments);
        assert_eq!((run.status, run.kinds("findings")), (1, vec!["deadlock"]));
    }
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn a_crash_still_gets_its_report() {
    let (buggy, clean) = (case("endings", "crash"), case("endings", "crash fixed"));
    assert_eq!((buggy.status, buggy.kinds("findings")), (1, vec!["out-of-bounds"]));
    assert_eq!((clean.status, clean.report["error"]["kind"].as_str()), (139, Some("signal")));
    assert!(clean.stderr.ends_with("SIGSEGV\nwarpwise: 1 launch, 0 findings, 0 warnings\n"));
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn so_does_an_interruption() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.json");
    let mut command = start(&report);
    command
        .arg(compiled("endings", FLAGS))
        .arg("sleeps")
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    assert_eq!(
        BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(),
        "asleep"
    );
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(1));
    let report = read_report(&report);
    assert_eq!(report["findings"][0]["kind"], "out-of-bounds");
    assert_eq!(report["error"]["message"], "the program was ended by SIGTERM");
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn what_is_lacking_ends_the_program() {
    let run = case("endings", "lacking_call");
    run.assert_refused("unsupported", "the call `cudaIpcGetMemHandle`");
    assert_eq!(run.stdout, "before\n");
    case("endings", "texture_object").assert_refused("unsupported", "textures");
    case("endings", "lacking_instruction").assert_refused("unsupported", "the instruction `tex.1d");
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn a_program_that_is_built_wrongly_is_told_the_flag() {
    for (flags, cure) in [
        ("-arch=sm_80", "`nvcc -cudart shared`"),
        ("-cudart shared -gencode arch=compute_80,code=sm_80", "has no PTX; build it with `-arch"),
        ("-cudart shared -arch=sm_80 -rdc=true", "without `-rdc=true`"),
    ] {
        run("", compiled("two_streams", flags), "").assert_refused("unsupported", cure);
    }
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn a_program_whose_fat_binary_is_damaged_is_refused() {
    let program = compiled("two_streams", "-cudart shared -arch=compute_80");
    let mut bytes = std::fs::read(&program).unwrap();
    for at in 0..bytes.len() - 24 {
        if bytes[at..].starts_with(&0xba55_ed50_u32.to_le_bytes()) {
            // The size of its first entry's header.
            bytes[at + 20] = 1;
        }
    }
    std::fs::write(&program, bytes).unwrap();
    run("", program, "").assert_refused("input", "malformed fat binary");
}

#[test]
fn a_program_that_is_linked_to_cublas_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.c"), "int main() {}").unwrap();
    for arguments in [
        "-shared -Wl,-soname,libcublas.so.13 main.c -o library",
        "main.c -Wl,--no-as-needed ./library -o program",
    ] {
        let mut cc = Command::new("cc");
        assert!(cc.current_dir(&folder).args(arguments.split(' ')).status().unwrap().success());
    }
    run("", folder.path().join("program"), "").assert_refused("unsupported", "uses cuBLAS");
}

#[test]
fn what_cannot_start_is_named() {
    run("", "./absent", "").assert_refused("input", "cannot start ./absent");
    run("", source("common.cuh"), "").assert_refused("input", "must end in .cu");
    run("", "absent.cu", "").assert_refused("input", "absent.cu: No such file");
    run_with(|it| it.env("PATH", "").arg(source("two_streams.cu")))
        .assert_refused("input", "`nvcc` on the PATH");
    let output = start("/absent/report.json".as_ref()).arg("true").output().unwrap();
    assert_eq!(
        (output.status.code(), &*output.stderr),
        (Some(2), &b"warpwise: --report: there is no folder /absent\n"[..])
    );
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn what_a_program_may_overlook_gets_a_line() {
    let refused = case("runtime", "errors").stderr;
    assert!(
        refused
            .contains("warpwise: a launch of `bounded` fails with cudaErrorInvalidValue: a block")
    );
    let download = case("memory", "unwritten_through_pageable fixed").stderr;
    assert!(
        download.starts_with("warpwise: `cudaMemcpy` gives the host unwritten parts of the 1024")
    );
}

#[test]
fn options_after_the_program_are_its_own() {
    assert_eq!(run("--seed 3", "echo", "--seed 4 --help").stdout, "--seed 4 --help\n");
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn a_run_leaves_only_its_cache_whatever_that_is_called() {
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().join("my cache");
    let run = run_with(|it| {
        it.env("XDG_CACHE_HOME", &cache).env("TMPDIR", folder.path()).current_dir(&folder);
        it.arg(source("two_streams.cu"))
    });
    assert_eq!(run.stdout, "2080\n", "{}", run.stderr);
    let entries = |folder: &std::path::Path| std::fs::read_dir(folder).unwrap().count();
    assert_eq!([entries(folder.path()), entries(&cache.join("warpwise"))], [1, 1]);
}
