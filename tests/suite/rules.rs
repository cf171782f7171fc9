//! Each rule for copies, mbarriers, clusters, matrices and harm, on the kernels of `cases/rules`.

use std::sync::mpsc;

use warpwise::emulator::FindingKind::{self, *};
use warpwise::emulator::{self, Config, Emulator, Event, Finding, Harmless, Signatures};
use warpwise::{Buffer, Device, Error, Launch, Module};

use crate::support::{digest, record, upload};

const MODULES: [&str; 6] = [
    include_str!("../cases/rules/copies.ptx"),
    include_str!("../cases/rules/harm.ptx"),
    include_str!("../cases/rules/libraries.ptx"),
    include_str!("../cases/rules/matrices.ptx"),
    include_str!("../cases/rules/mbarriers.ptx"),
    include_str!("../cases/rules/memory.ptx"),
];
/// A digest of the output that an H100 gave for each kernel that is not bad.
const ANSWERS: &str = include_str!("../cases/rules/h100_rules.txt");
const SEEDS: u64 = 3;

/// The kind of a finding on a bad kernel, and a part of its text. For all others it is a race.
const FAULTS: &[(&str, FindingKind, &str)] = &[
    ("one_group_short", DataRace, "until its own thread waits for its group"),
    ("copy_not_committed", DataRace, "its own asynchronous access"),
    ("too_few_bytes_expected", DataRace, "the bytes that the mbarrier expects"),
    ("too_many_bytes_expected", Deadlock, "lacks 0 arrivals and 16 bytes"),
    ("bulk_source_misaligned", Misaligned, "not a multiple of 16"),
    ("block_ends_during_load", DataRace, "the end of its block"),
    ("block_ends_during_store", DataRace, "the end of its block"),
    ("no_proxy_fence", DataRace, "no proxy fence"),
    ("proxy_fence_before_write", DataRace, "no proxy fence"),
    ("proxy_fence_of_global", DataRace, "no proxy fence"),
    ("stage_released_during_load", DataRace, "no proxy fence"),
    ("read_wait_taken_for_all", DataRace, "`.read` waits only for its source"),
    ("tensor_map_not_acquired", DataRace, "fence.proxy.tensormap"),
    ("tile_misaligned", Misaligned, "not a multiple of 128"),
    ("unwritten_bin", UninitializedRead, "bins"),
    ("leaving_after_a_barrier", BarrierDivergence, "58 of a block's 128 threads end"),
    ("going_round_first_barrier", BarrierDivergence, "58 of a block's 128 threads end"),
    ("unwritten_rows_stored", UninitializedRead, "stores the value"),
    ("ldmatrix_row_misaligned", Misaligned, "not a multiple of 16"),
    ("mma_by_some_lanes", WarpMask, "only the lanes 0x000fffff run"),
    ("mma_skipped_for_barrier", WarpMask, "only the lanes 0x000fffff come"),
    ("product_without_proxy_fence", DataRace, "no proxy fence"),
    ("product_one_wait_short", DataRace, "until `wgmma.wait_group`"),
    ("accumulator_read_early", DataRace, "still writing"),
    ("product_by_three_warps", Deadlock, "its warpgroup does not start"),
    ("tile_past_its_variable", OutOfBounds, "starts a product"),
    ("no_barrier_after_init", DataRace, "initialises the mbarrier"),
    ("never_initialized", UninitializedRead, "there is no mbarrier"),
    ("count_too_high", Deadlock, "lacks 1 arrivals"),
    ("arrival_overflows", BarrierDivergence, "counts 11"),
    ("invalidated_under_waiters", DataRace, "invalidates the mbarrier"),
    ("peer_may_not_have_started", DataRace, "the start of its block"),
    ("peer_may_have_ended", DataRace, "the end of its block"),
    ("no_such_peer", OutOfBounds, "in no buffer or variable"),
    ("cluster_scope_across_clusters", DataRace, "not atomic for other clusters"),
    ("cluster_barrier_in_one_warp", BarrierDivergence, "others that never arrive"),
    ("cluster_arrival_twice", BarrierDivergence, "twice"),
    ("read_only_item_replaced_by_another", DataRace, "read-only cache"),
    ("read_only_load_of_own_store", DataRace, "read-only cache"),
    ("atomics_of_two_sizes", DataRace, "different sizes"),
    ("local_table_too_short", UninitializedRead, "offset 28 of local memory"),
];

/// The module and the name of each kernel that is wanted.
fn kernels(is_wanted: impl Fn(&str) -> bool) -> Vec<(&'static str, String)> {
    let names = |ptx| {
        Signatures::parse(ptx)
            .unwrap()
            .iter()
            .map(|it| (ptx, it.symbol.clone()))
            .collect::<Vec<_>>()
    };
    MODULES.into_iter().flat_map(names).filter(|(_, name)| is_wanted(name)).collect()
}

/// The findings, and a line for [`ANSWERS`].
fn launch(device: &Device, ptx: &str, name: &str) -> (Vec<Finding>, String) {
    let (stream, kernel) =
        (device.stream().unwrap(), Module::from_ptx(device, ptx).unwrap().kernel(name).unwrap());
    let numbers = upload(&stream, &Vec::from_iter(0..4096));
    let [flags, out] = [256, 4096].map(|len| Buffer::<i32>::zeroed(&stream, len).unwrap());
    let mut shape = Launch::linear(4, 128);
    shape.is_cooperative = name.starts_with("cooperative");
    // SAFETY: on the emulator a kernel's faults are errors, and no bad kernel runs elsewhere.
    let findings = match unsafe { kernel.launch(&stream, shape, &[&numbers, &flags, &out]) } {
        Err(Error::Emulator(emulator::Error::Findings(findings))) => findings,
        outcome => outcome.map(|()| Vec::new()).unwrap(),
    };
    (findings, format!("{} {name}", &digest(bytemuck::cast_slice(&out.to_vec().unwrap()))[..12]))
}

/// The findings, the warnings, and a line for [`ANSWERS`].
fn check(
    ptx: &str,
    name: &str,
    seed: u64,
    harmless: Harmless,
) -> (Vec<Finding>, Vec<Finding>, String) {
    let mut config = Config::default();
    (config.seed, config.checks, config.harmless) = (seed, true, harmless);
    let (mut emulator, (warn, warnings)) = (Emulator::new(config), mpsc::channel());
    emulator.listen(move |event| {
        if let Event::Warning(warning) = event {
            warn.send(warning.clone()).unwrap();
        }
    });
    let (findings, answer) = launch(&Device::from_emulator(emulator), ptx, name);
    (findings, warnings.try_iter().collect(), answer)
}

#[test]
fn each_bad_kernel_fails_under_every_seed_even_if_harmless_findings_are_hidden() {
    let kernels = kernels(|name| name.starts_with("bad_"));
    assert!(FAULTS.iter().all(|(fault, ..)| kernels.iter().any(|(_, name)| name[4..] == **fault)));
    for (ptx, name) in kernels {
        let fault = FAULTS.iter().find(|(fault, ..)| name[4..] == **fault);
        let (kind, text) = fault.map_or((DataRace, "race"), |&(_, kind, text)| (kind, text));
        for seed in 0..SEEDS {
            let (findings, ..) = check(ptx, &name, seed, Harmless::Hide);
            let is_named =
                |it: &Finding| it.kind == kind && !it.is_harmless && it.to_string().contains(text);
            assert!(findings.iter().any(is_named), "{name} with seed {seed}: {findings:?}");
        }
    }
}

#[test]
fn each_other_kernel_gives_the_bytes_of_an_h100_and_only_the_harmless_have_warnings() {
    let kernels = kernels(|name| !name.starts_with("bad_"));
    assert_eq!(kernels.len(), ANSWERS.lines().count(), "record the answers again");
    for ((ptx, name), recorded) in kernels.into_iter().zip(ANSWERS.lines()) {
        for seed in 0..SEEDS {
            let (findings, warnings, answer) = check(ptx, &name, seed, Harmless::Warn);
            assert_eq!((&findings[..], &answer[..]), (&[][..], recorded), "with seed {seed}");
            assert_eq!(warnings.is_empty(), !name.starts_with("harmless_"), "{name}: {warnings:?}");
        }
    }
}

#[test]
fn a_harmless_finding_fails_by_default_and_names_the_flag() {
    for (ptx, name) in kernels(|name| name.starts_with("harmless_")) {
        let (findings, _) = launch(&Device::checking(0), ptx, &name);
        let says_so = |it: &Finding| it.is_harmless && it.to_string().contains("`--harmless warn`");
        assert!(!findings.is_empty() && findings.iter().all(says_so), "{name}: {findings:?}");
        let (findings, warnings, _) = check(ptx, &name, 0, Harmless::Hide);
        assert!(findings.is_empty() && warnings.is_empty(), "{name}");
        assert_eq!(launch(&Device::checking_with(0, Harmless::Hide), ptx, &name).0, []);
    }
}

#[test]
#[ignore = "needs an H100"]
fn the_gpu_gives_the_recorded_bytes() {
    let gpu = Device::gpu().unwrap();
    let kernels = kernels(|name| !name.starts_with("bad_"));
    let answers: Vec<_> = kernels.iter().map(|(ptx, name)| launch(&gpu, ptx, name).1).collect();
    record("h100_rules.txt", &answers);
    assert_eq!(answers, Vec::from_iter(ANSWERS.lines()));
}
