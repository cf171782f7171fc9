//! The emulator's schedules, and what it makes of bad PTX and bad kernels.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use warpwise::emulator::{Config, Emulator, Error, FindingKind, Launch, limits};

const WORDS: usize = 8192;

/// `body` starts on line 5. `%base` is the address of some zeros, and `%id` the thread's number.
fn kernel(body: &str) -> String {
    format!(
        ".version 8.0 .target sm_80 .address_size 64
        .entry k(.param .u64 words) {{ .reg .b64 %base, %at; .reg .b32 %id, %a, %b; .reg .pred %p;
        ld.param.u64 %base, [words]; mov.u32 %id, %tid.x; mov.u32 %a, %ctaid.x; mov.u32 %b, %ntid.x;
        mad.lo.u32 %id, %a, %b, %id;
        {body}
        }}"
    )
}

fn config(seed: u64) -> Config {
    let mut config = Config::default();
    (config.seed, config.patience, config.memory_bytes) = (seed, 1 << 20, 1 << 24);
    config
}

fn run(ptx: &str, shape: Launch, seed: u64) -> Result<Vec<u32>, Error> {
    let mut emulator = Emulator::new(config(seed));
    let (kernel, words) =
        (emulator.load("k.ptx", ptx)?.kernel("k")?, emulator.allocate(4 * WORDS)?);
    emulator.bytes_mut(words, 4 * WORDS)?.fill(0);
    emulator.launch(&kernel, shape, &[&words.to_le_bytes()])?;
    Ok(bytemuck::pod_collect_to_vec(emulator.bytes(words, 4 * WORDS)?))
}

#[test]
fn a_seed_repeats_its_schedule_and_schedules_are_as_free_as_a_gpus() {
    let ptx =
        kernel("atom.add.u32 %a, [%base], 1; mad.wide.u32 %at, %a, 4, %base; st.u32 [%at+4], %id;");
    let order = |seed| run(&ptx, Launch::linear(100, 64), seed).unwrap()[1..=6400].to_vec();
    assert_eq!(order(1), order(1));
    assert_ne!(order(1), order(2));
    let stretches = |of: u32| order(1).chunk_by(|a, b| a / of == b / of).count();
    assert!(stretches(64) > 100, "blocks overlap");
    assert!(stretches(32) > 200, "lanes drift apart");
    assert!(order(1)[..640].iter().any(|id| id / 64 > 64), "blocks start out of order");
}

#[test]
fn threads_that_wait_for_each_other_get_on() {
    // Each waits for the next, so all blocks must be resident, and lanes must take turns.
    let ptx = kernel(
        "mad.wide.u32 %at, %id, 4, %base; setp.eq.u32 %p, %id, 799; @%p bra done;
        spin: ld.volatile.u32 %a, [%at+4]; setp.eq.u32 %p, %a, 0; @%p bra spin;
        done: st.volatile.u32 [%at], 1;",
    );
    assert_eq!(run(&ptx, Launch::linear(100, 8), 0).unwrap()[..800], [1; 800]);
}

#[test]
fn a_kernels_fault_is_an_error() {
    let faults = [
        ("mov.u64 %at, 0; st.u32 [%at], 1;", FindingKind::OutOfBounds),
        ("mov.u64 %at, -4; ld.u32 %a, [%at];", FindingKind::OutOfBounds),
        ("ld.u32 %a, [%base+32768];", FindingKind::OutOfBounds),
        ("ld.shared.u32 %a, [%base];", FindingKind::OutOfBounds),
        (".local .b8 own[4]; st.local.u32 [own+4], 1;", FindingKind::OutOfBounds),
        ("ld.u32 %a, [%base+2];", FindingKind::Misaligned),
        ("again: bra again;", FindingKind::Runaway),
        ("again: red.add.u32 [%base], 1; bra again;", FindingKind::Runaway),
        (
            "spin: ld.volatile.u32 %a, [%base]; setp.eq.u32 %p, %a, 0; @%p bra spin;",
            FindingKind::Deadlock,
        ),
        ("bar.sync 1, 128;", FindingKind::Deadlock),
        ("bar.sync %id;", FindingKind::Trap),
    ];
    for (body, kind) in faults {
        let outcome = run(&kernel(body), Launch::linear(2, 64), 0);
        let Err(Error::Findings(findings)) = outcome else { panic!("{body}") };
        assert_eq!((findings[0].kind, findings[0].sites[0].ptx.line), (kind, 5), "{body}");
    }
}

#[test]
fn bad_ptx_is_named_with_its_line() {
    let cases = [
        "add.u32 %a, %a;",
        "add.u32 %a, %a, %absent;",
        "add.u64 %a, %a, 1;",
        "add.u32.fast %a, %a, 1;",
        "bra nowhere;",
        "mov.u32 %a, 99999999999999999999999;",
        "frobnicate %a;",
        "mov.u32 %a, @;",
    ];
    for body in cases {
        let outcome = run(&kernel(body), Launch::linear(1, 1), 0).map(drop);
        assert!(
            matches!(
                outcome,
                Err(Error::Malformed { line: 5, .. } | Error::Unsupported { line: 5, .. })
            ),
            "{body}: {outcome:?}"
        );
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let recursion = ".version 8.0 .target sm_80 .address_size 64
        .func f() { call f; } .entry k(.param .u64 words) { call f; }";
    let cases = [
        (kernel(&"{".repeat(100_000)), "line 5: braces are nested more than 64 deep"),
        (kernel(".local .b8 own[1000000]; st.local.u8 [own], 1;"), "bytes of local memory"),
        (kernel(".shared .b8 own[1000000]; st.shared.u8 [own], 1;"), "bytes of shared memory"),
        (kernel("") + ".global .b8 huge[99999999999];", "cannot allocate 99999999999 bytes"),
        (" ".repeat(limits::PTX_BYTES + 1), "too many bytes of PTX"),
        (recursion.to_owned(), "the stack overflows"),
    ];
    for (ptx, message) in cases {
        let error = run(&ptx, Launch::linear(1, 1), 0).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

/// Replaces, drops or repeats some words, or cuts the text short.
fn mangle(ptx: &str, random: &mut SmallRng) -> String {
    const ODD: [&str; 14] = [
        "0",
        "-1",
        "4294967296",
        "18446744073709551615",
        "0f7FC00000",
        "{",
        "}",
        "[",
        "(",
        "\"",
        "/*",
        "é",
        "_",
        "%r1|%p1",
    ];
    let pieces = ptx.split_inclusive(|c: char| !c.is_alphanumeric() && !"%_$".contains(c));
    let mut words: Vec<_> =
        pieces.flat_map(|it| <[_; 2]>::from(it.split_at(it.len() - 1))).collect();
    words.retain(|word| !word.is_empty());
    for _ in 0..random.random_range(1..4) {
        let at = random.random_range(..words.len());
        let like = |other: &&&str| other.get(..1) == words[at].get(..1);
        match random.random_range(0..16) {
            0 => words.truncate(at + 1),
            1 => words[at] = "",
            2 | 3 => words[at] = ODD.choose(random).unwrap(),
            4 => words.insert(at, words.choose(random).unwrap()),
            _ => words[at] = words.iter().filter(like).collect::<Vec<_>>().choose(random).unwrap(),
        }
    }
    words.concat()
}

#[test]
fn mangled_ptx_runs_or_gets_an_error_with_a_line_that_exists() {
    let sources = [
        include_str!("../cases/language.ptx"),
        include_str!("../cases/lookback_scan.ptx"),
        include_str!("../cases/tile_reuse.ptx"),
        include_str!("../cases/harder/cluster_early_exit.ptx"),
        include_str!("../cases/harder/cp_async_no_wait.ptx"),
        include_str!("../cases/harder/mbarrier_parity.ptx"),
        include_str!("../cases/harder/mma_tile_reuse.ptx"),
        include_str!("../cases/harder/wgmma_tile_overwrite.ptx"),
    ];
    let (mut refused, mut launched) = (0, 0);
    for seed in 0..std::env::var("MANGLED_CASES").map_or(1500, |cases| cases.parse().unwrap()) {
        let mut random = SmallRng::seed_from_u64(seed);
        let ptx = mangle(sources.choose(&mut random).unwrap(), &mut random);
        let mut config = config(seed);
        (config.checks, config.patience) = (seed % 2 == 0, 10_000);
        let mut emulator = Emulator::new(config);
        emulator.listen(|_| {});
        let outcomes = match emulator.load("mangled.ptx", &ptx) {
            Ok(module) => module.signatures().iter().map(|it| module.kernel(&it.symbol)).collect(),
            Err(error) => vec![Err(error)],
        };
        for outcome in outcomes {
            match outcome {
                Ok(kernel) => {
                    let arguments = kernel.signature().parameters.iter().map(|parameter| {
                        let address = emulator.allocate(1024).unwrap();
                        emulator.bytes_mut(address, 1024).unwrap().fill(0);
                        let value = if parameter.bytes >= 8 { address } else { 8 };
                        value.to_le_bytes().into_iter().cycle().take(parameter.bytes).collect()
                    });
                    let arguments: Vec<Vec<u8>> = arguments.collect();
                    let arguments: Vec<_> = arguments.iter().map(Vec::as_slice).collect();
                    let outcome = emulator.launch(&kernel, Launch::linear(2, 128), &arguments);
                    assert!(outcome.err().is_none_or(|error| !error.to_string().is_empty()));
                    launched += 1;
                }
                Err(Error::Malformed { line, .. } | Error::Unsupported { line, .. }) => {
                    assert!(
                        (1..=ptx.lines().count() + 1).contains(&(line as usize)),
                        "seed {seed}"
                    );
                    refused += 1;
                }
                Err(error) => {
                    assert!(
                        matches!(error, Error::OverLimit { .. } | Error::OutOfMemory { .. }),
                        "{error}"
                    )
                }
            }
        }
    }
    assert!(refused > 300 && launched > 300, "{refused} refused, {launched} launched");
}
