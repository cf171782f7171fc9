//! The checker's verdicts on the CUDA C++ kernels in `tests/cases`.

use std::collections::BTreeSet;

use serde_json::Value;
use warpwise::emulator::{self, FindingKind};
use warpwise::{Buffer, Device, Error, Launch, Module};

use crate::command::{run, warpwise};
use crate::support::digest;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cases");

#[test]
fn each_bug_is_named_and_each_correct_kernel_gives_the_bytes_of_an_h100() {
    check_all(FOLDER, 47, "fail");
}

#[test]
fn a_bug_stays_a_finding_when_harmless_ones_are_warnings() {
    check_all(FOLDER, 47, "warn");
    check_all(&format!("{FOLDER}/harder"), 44, "warn");
}

fn check_all(folder: &str, count: usize, harmless: &str) {
    let cases = std::fs::read_to_string(format!("{folder}/cases.json")).unwrap();
    let cases: Vec<Value> = serde_json::from_str(&cases).unwrap();
    assert_eq!(cases.len(), count);
    cases.iter().for_each(|case| check(folder, case, harmless));
}

fn check(folder: &str, case: &Value, harmless: &str) {
    let text = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    let list = |key: &str| case[key].as_array().into_iter().flatten().map(text);
    let (name, outputs) = (&case["name"], case["outputs"].as_object().into_iter().flatten());
    let dumps = tempfile::tempdir().unwrap();
    let dump = |index: &str| dumps.path().join(index).with_extension("bin");

    let mut command = warpwise();
    command.current_dir(folder);
    command.args(["check", &text(&case["ptx"]), "--json", "--harmless", harmless]);
    command.args(
        ["kernel", "grid", "block", "shared"].map(|key| format!("--{key}={}", text(&case[key]))),
    );
    command.args(list("args").map(|spec| format!("--arg={spec}")));
    command.args(list("set").map(|setting| format!("--set={setting}")));
    command.args((case["cooperative"] == true).then_some("--cooperative"));
    command.args(
        outputs.clone().map(|(index, _)| format!("--dump={index}={}", dump(index).display())),
    );
    let outcome = run(&mut command, "");
    if case["refused"] == true {
        return assert!(
            outcome.status == 2 && outcome.stderr.contains("a driver loads none"),
            "{name}"
        );
    }

    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let kinds = |key: &str| -> BTreeSet<_> {
        report[key].as_array().unwrap().iter().map(|it| text(&it["kind"])).collect()
    };
    let is_excused = case["harmless"] == true && harmless == "warn";
    let expected: BTreeSet<_> = list("expect").filter(|_| !is_excused).collect();
    assert_eq!(outcome.status, i32::from(!expected.is_empty()), "{name}: {report:#}");
    if !expected.is_empty() {
        return assert!(!kinds("findings").is_disjoint(&expected), "{name}: {report:#}");
    }
    assert_eq!(!kinds("warnings").is_empty(), is_excused, "{name}: {report:#}");
    assert!(is_excused || outputs.clone().count() > 0, "{name}");
    for (index, recorded) in outputs {
        let bytes = std::fs::read(dump(index)).unwrap();
        assert_eq!(digest(&bytes), *recorded, "{name}, argument {index}");
    }
}

/// The faults of the kernels that have something other than a race.
const FAULTS: [(&str, FindingKind); 9] = [
    ("bad_lock_taken_twice", FindingKind::Deadlock),
    ("bad_barrier_under_lock", FindingKind::Deadlock),
    ("bad_vote_in_branch", FindingKind::WarpMask),
    ("bad_masks_differ", FindingKind::WarpMask),
    ("bad_absent_source", FindingKind::WarpMask),
    ("bad_barrier_in_both_arms", FindingKind::BarrierDivergence),
    ("bad_atomic_on_unwritten", FindingKind::UninitializedRead),
    ("bad_branch_on_unwritten", FindingKind::UninitializedRead),
    ("bad_index_before_buffer", FindingKind::OutOfBounds),
];

fn first_finding(ptx: &str, name: &str, seed: u64) -> Option<FindingKind> {
    let stream = Device::checking(seed).stream().unwrap();
    let kernel = Module::from_ptx(stream.device(), ptx).unwrap().kernel(name).unwrap();
    let [data, flags, out] = [256, 2, 256].map(|len| Buffer::<i32>::zeroed(&stream, len).unwrap());
    // SAFETY: on the emulator a kernel's faults are errors.
    match unsafe { kernel.launch(&stream, Launch::linear(3, 64), &[&data, &flags, &out]) } {
        Err(Error::Emulator(emulator::Error::Findings(findings))) => Some(findings[0].kind),
        outcome => outcome.map(|()| None).unwrap(),
    }
}

/// A race is found because two accesses are unordered, so every schedule must show it.
#[test]
fn each_rule_of_the_memory_model_holds_under_every_seed() {
    for ptx in [include_str!("../cases/ordering.ptx"), include_str!("../cases/lanes.ptx")] {
        for kernel in emulator::Signatures::parse(ptx).unwrap().iter() {
            let name = kernel.symbol.as_str();
            let fault = FAULTS.iter().find(|(other, _)| *other == name).map(|&(_, kind)| kind);
            let expected = fault.or(name.starts_with("bad_").then_some(FindingKind::DataRace));
            for seed in 0..8 {
                assert_eq!(first_finding(ptx, name, seed), expected, "{name} with seed {seed}");
            }
        }
    }
}
