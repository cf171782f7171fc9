//! The command line of `warpwise check`.

use std::fs;
use std::path::Path;

use crate::cases::FOLDER;
use crate::command::{Outcome, run, warpwise};

const RACE: &str = "histogram_plain.ptx --kernel buggy --grid 2 --block 64 --arg u8[250]=iota --arg i32[10]=zeros --arg i32:250";

pub fn check_in(folder: impl AsRef<Path>, arguments: &str) -> Outcome {
    run(warpwise().current_dir(folder).arg("check").args(arguments.split(' ')), "")
}

#[track_caller]
pub fn assert_refused(outcome: Outcome, message: &str) {
    assert!(
        outcome.status == 2 && outcome.stdout.is_empty() && outcome.stderr.contains(message),
        "{outcome:?}"
    );
}

/// A folder with `k.ptx`, whose kernel `k` has these parameters and this body.
pub fn folder_with(parameters: &str, body: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let ptx = format!(
        "\u{feff}.version 8.0\r\n.target sm_80\r\n.address_size 64\r\n.entry k({parameters}) {{\r\n{body}\r\n}}"
    );
    fs::write(folder.path().join("k.ptx"), ptx).unwrap();
    folder
}

#[test]
fn the_readme_shows_a_real_finding() {
    let readme = include_str!("../../README.md");
    let (command, rest) =
        readme.split_once("$ warpwise check ").unwrap().1.split_once("\nerror").unwrap();
    let arguments = command.replace("\\\n    ", "").replace('\'', "");
    let outcome = check_in(Path::new(FOLDER).join("../.."), &arguments);
    assert_eq!(
        (outcome.status, outcome.stdout),
        (1, format!("error{}", rest.split("```").next().unwrap()))
    );
}

#[test]
fn many_threads_with_one_mistake_are_one_finding_that_its_seed_repeats() {
    let outcome = check_in(FOLDER, &format!("{RACE} --json --seed 5"));
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report:#}") };
    assert!(finding["seed"] == 5 && finding["count"].as_u64() > Some(100), "{finding:#}");
    assert!(finding["message"].as_str().unwrap().starts_with("two blocks race"), "{finding:#}");
    assert_eq!(finding["sites"][1]["source"][0]["text"], "    hits[labels[i] % 10] += 1;");
    assert_eq!(check_in(FOLDER, &format!("{RACE} --json --seed 5")), outcome);
    assert_ne!(
        check_in(FOLDER, &format!("{RACE} --json --seed 6")).stdout,
        outcome.stdout.replace(": 5", ": 6")
    );
}

#[test]
fn with_no_source_a_finding_quotes_the_ptx() {
    let folder = folder_with("", ".shared .u32 cell;\r\nst.shared.u32 [cell], 1;");
    let outcome = check_in(&folder, "k.ptx --kernel k --grid 1 --block 2");
    assert!(outcome.stdout.contains("6 | st.shared.u32 [cell], 1;"), "{}", outcome.stdout);
    assert!(outcome.stdout.contains("offset 0 of shared `cell`") && outcome.status == 1);
}

#[test]
fn what_cannot_run_is_no_pass() {
    let cases = [
        ("--kernel buggy", "--kernel bugy", "The module has:\n  buggy\n  fixed"),
        (" --arg i32:250", "", "2 given, 3 needed; the kernel is buggy(u64, u64, u32)"),
        (
            "i32:250",
            "f32:250",
            "argument 2 is a float of 4 bytes, and should be u32; the kernel is buggy(",
        ),
        ("i32:250", "i32[1]=zeros", "argument 2 is a buffer's address of 8 bytes"),
        ("i32:250", "i32:2147483648", "argument 2: `2147483648` is no i32"),
        ("i32:250", "250", "expected TYPE:VALUE or TYPE[LEN]=INIT"),
        ("i32:250", "int:250", "`int` is none of u8,"),
        ("i32:250", "i32:250 --dump 2=x.bin", "--dump 2: that is no buffer"),
        ("=iota", "=1,2,3", "the buffer has 250 items, and 3 are given"),
        ("=iota", "=fill:256", "`256` is no u8"),
        ("=iota", "=zero", "expected zeros, iota"),
        ("=iota", "=@absent.npy", "absent.npy"),
        ("[250]", "[99999999999999]", "do not fit"),
        ("--block 64", "--block 64,64", "a block has 4096 threads"),
        ("--grid 2", "--grid two", "invalid value 'two'"),
        ("--grid 2", "--grid 3 --cluster 2", "cluster"),
        ("--grid 2", "--grid 9999 --cooperative", "cooperative"),
        ("--grid 2", "--grid 2 --set absent=i32:1", "`absent`"),
        ("--grid 2", "--grid 2 --harmless allow", "fail, warn, hide"),
        ("u8[250]", "tensor(4):u8[250]", "16 bytes"),
        ("u8[250]", "tensor(16,swizzle=48):u8[250]", "swizzle"),
        ("u8[250]", "tensor(2x16):u8[250]", "dimensions"),
        ("--grid 2", "--grid 0", "the grid is [0, 1, 1]"),
        ("--grid 2", "--grid 2000000000,60000", "too many threads in a launch"),
        ("--grid 2", "--grid 2 --shared 999999", "bytes of shared memory"),
        (".ptx", ".cu", "histogram_plain.cu: line 3: expected `.version`"),
        (".ptx", ".absent", "histogram_plain.absent: "),
    ];
    for (right, wrong, message) in cases {
        assert_refused(check_in(FOLDER, &RACE.replace(right, wrong)), message);
        let outcome = check_in(FOLDER, &(RACE.replace(right, wrong) + " --json"));
        let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
        let cause = report["error"]["message"].as_str().unwrap();
        assert!(outcome.status == 2 && cause.contains(message), "{outcome:?}");
    }
    for (body, message) in [
        (
            ".reg .b64 %t; .reg .b32 %r; tex.1d.v4.s32.s32 {%r, %r, %r, %r}, [%t, {%r}];",
            "line 5: the emulator does not support the instruction `tex.1d.v4.s32.s32`",
        ),
        (
            ".reg .b64 %t; .reg .b32 %r; suld.b.1d.b32.trap {%r}, [%t, {%r}];",
            "line 5: the emulator does not support the instruction `suld.b.1d.b32.trap`",
        ),
        ("trap;", "the kernel trapped"),
        ("again: bra again;", "repeats itself for ever"),
    ] {
        assert_refused(
            check_in(folder_with("", body).path(), "k.ptx --kernel k --grid 1 --block 1"),
            message,
        );
    }
}

#[test]
fn buffers_are_filled_and_dumped_in_every_form() {
    let folder = folder_with(".param .u64 buffer", "ret;");
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    let dump = |spec: &str, name: &str| {
        let outcome = check_in(
            &folder,
            &format!("k.ptx --kernel k --grid 1 --block 1 --arg {spec} --dump 0={name}"),
        );
        assert_eq!(outcome, Outcome::success("no findings with seeds 0 to 7\n"));
        read(name)
    };
    assert_eq!(dump("u8[258]=iota", "a.bin")[254..], [254, 255, 0, 1]);
    assert_eq!(dump("f32[3]=iota", "a.txt"), b"0\n1\n2\n");
    assert_eq!(dump("f64[2]=fill:-inf", "a.txt"), b"-inf\n-inf\n");
    assert_eq!(dump("u64[2]=0xff,18446744073709551615", "a.txt"), b"255\n18446744073709551615\n");
    assert_eq!(dump("u32[0]=zeros", "a.txt"), b"");
    assert_eq!(dump("f16[2]=1,-2", "a.bin"), [0, 0x3c, 0, 0xc0]);
    assert_eq!(dump("bf16[2]=1,-2", "a.bin"), [0x80, 0x3f, 0, 0xc0]);
    for (ty, name) in [("f16", "h.npy"), ("f16", "h.txt"), ("bf16", "h.txt")] {
        dump(&format!("{ty}[2]=0.5,-3"), name);
        assert_eq!(dump(&format!("{ty}[2]=@{name}"), "c.txt"), b"0.5\n-3\n");
    }
    for name in ["b.txt", "b.npy", "b.bin"] {
        dump("i16[3]=-32768,0,7", name);
        assert_eq!(dump(&format!("i16[3]=@{name}"), "c.txt"), b"-32768\n0\n7\n");
    }
    let random = dump("u32[4]=random", "a.bin");
    assert!(random[..4] != random[4..8] && random == dump("u32[4]=random", "a.bin"));
}

#[test]
fn a_struct_is_laid_out_as_in_c_and_printf_speaks_once() {
    let launch = "language.ptx --grid 1 --block 1 --kernel";
    let outcome = check_in(FOLDER, &format!("{launch} by_value --arg {{i8:1;f64:2;i32[0]=zeros}}"));
    assert!(
        outcome.stdout.contains("offset 0 of the buffer in argument 0, which has 0 bytes"),
        "{outcome:?}"
    );
    let outcome = check_in(FOLDER, &format!("{launch} prints --arg i32:9"));
    assert_eq!(outcome.stderr, "-9| 3.14|ab  |0xff|1099511627776|z|1.000000e-07|%\n");
    assert_refused(
        check_in(FOLDER, &format!("{launch} prints --arg i32:10")),
        "the assertion `limit < 10` at language.cu:",
    );
}

#[test]
fn a_rust_kernel_takes_buffers_as_slices_and_its_own_line_is_quoted() {
    let outcome = check_in(
        Path::new(FOLDER).join("../.."),
        "examples/kernels/kernels.ptx --kernel mistake_lock_without_fences --grid 1 --block 2 --arg u32[2]=zeros",
    );
    assert!(
        outcome.status == 1 && outcome.stdout.contains("|     words.write(1, words.read(1) + 1);"),
        "{outcome:?}"
    );
}
