//! What is found in programs with mistakes, and that nothing is in the others.

use serde_json::{Value, json};

use crate::command::warpwise;
use crate::nvcc::{FLAGS, compiled, source};
use crate::support::{case, cases, read_report, run, run_with};

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn recorded_programs_print_what_an_h100_did_or_show_their_bug() {
    for entry in read_report(&source("programs.json")).as_array().unwrap() {
        let text = |field: &str| entry[field].as_str().unwrap();
        let flags = format!("-cudart shared -lineinfo -arch={}", text("arch"));
        let program = compiled(text("source").trim_end_matches(".cu"), &flags);
        let run = run("", program, entry["args"][0].as_str().unwrap());
        let mut kinds = run.kinds("findings");
        kinds.dedup();
        assert_eq!(json!(kinds), entry["expect"], "{}", run.stderr);
        match entry["stdout"].as_str() {
            Some(stdout) => assert_eq!((run.status, run.stdout.trim()), (0, stdout)),
            None => assert_eq!(run.status, 1),
        }
    }
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn correct_uses_of_the_runtime_are_clean() {
    for program in ["runtime", "graphs"] {
        cases(program).iter().for_each(|name| case(program, name).assert_clean(name));
    }
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn nvidias_libraries_are_clean_with_or_without_dependent_launches() {
    for architecture in ["compute_80", "compute_90"] {
        let program =
            compiled("libraries", &format!("-cudart shared -lineinfo -arch={architecture}"));
        cases("libraries").iter().for_each(|name| run("", &program, name).assert_clean(name));
        assert_eq!(run("", &program, "").kinds("findings"), ["data-race"]);
    }
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn each_missing_order_is_one_race_and_its_twin_has_none() {
    for name in cases("order") {
        let buggy = case("order", &name);
        if ["equal_stores", "first_guesses"].contains(&&*name) {
            assert_eq!((buggy.status, buggy.kinds("warnings")), (0, vec!["data-race"]), "{name}");
            assert_eq!(run("--harmless fail", compiled("order", FLAGS), &name).status, 1);
            run("--harmless hide", compiled("order", FLAGS), &name).assert_clean(&name);
        } else {
            assert_eq!((buggy.status, buggy.kinds("findings")), (1, vec!["data-race"]), "{name}");
            case("order", &format!("{name} fixed")).assert_clean(&name);
        }
    }
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn each_misuse_of_memory_is_one_finding_and_its_twin_has_none() {
    for name in cases("memory") {
        let kind = match () {
            _ if name.starts_with("unwritten") => "uninitialized-read",
            _ if ["past", "host_pointer", "one_line"].iter().any(|it| name.contains(it)) => {
                "out-of-bounds"
            }
            _ => "use-after-free",
        };
        let buggy = case("memory", &name);
        assert_eq!((buggy.status, buggy.kinds("findings")), (1, vec![kind]), "{name}");
        case("memory", &format!("{name} fixed")).assert_clean(&name);
    }
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn a_finding_names_launches_streams_and_the_lines_of_kernel_and_host() {
    let sites = |program, name| {
        let describe = |site: &Value| {
            let line = site["source"][0]["text"].as_str().unwrap().trim();
            json!([site["name"], site["launch"], site["stream"], line[..line.len().min(20)]])
        };
        let report = case(program, name).report;
        report["findings"][0]["sites"].as_array().unwrap().iter().map(describe).collect::<Value>()
    };
    let (legacy, fill) = ("the default stream", "__global__ void fill");
    assert_eq!(
        sites("order", "download_from_busy_stream"),
        json!([
            ["fill", 1, "stream 1", fill],
            ["cudaMemcpy", null, legacy, "OK(cudaMemcpy(host, "]
        ])
    );
    assert_eq!(
        sites("order", "host_reads_managed_early"),
        json!([["fill", 1, legacy, fill], ["the host", null, null, "std::printf(\"%d\\n\", "]])
    );
    assert_eq!(
        sites("memory", "kernel_after_free"),
        json!([["cudaFree", null, null, "if (!fixed) OK(cudaF"], ["fill", 1, legacy, fill]])
    );
    let repeated = case("memory", "one_line_in_many_launches");
    let finding = &repeated.report["findings"][0];
    assert_eq!((&finding["kernel"], &finding["count"]), (&json!("shift<1>"), &json!(4)));
    assert_eq!(repeated.summary(), "4 launches, 1 finding, 0 warnings");
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn a_source_file_gives_the_readmes_report() {
    let run = run_with(|it| it.current_dir(source("")).arg("two_streams.cu"));
    let stderr = run.stderr.replace(source("").to_str().unwrap(), "");
    let (finding, summary) = stderr.rsplit_once("\n\n").unwrap();
    let shown = format!("$ warpwise run two_streams.cu\n{finding}\n\n{}{summary}", run.stdout);
    assert!(include_str!("../../README.md").contains(&shown), "{shown}");
    assert_eq!(run.status, 1);
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn the_driver_api_serves_modules_and_finds_races() {
    let driver = |arguments: &str| run("", source("driver.cu"), arguments);
    driver("modules_and_launches").assert_clean("modules");
    assert_eq!(driver("two_streams").kinds("findings"), ["data-race"]);
    driver("two_streams fixed").assert_clean("fixed");
    for file in ["zstd.fatbin", "lineinfo.cubin"] {
        driver(&format!("from_file ../../cuda/fatbins/{file}")).assert_clean(file);
    }
    driver("from_file ../../cuda/fatbins/machine_code.fatbin")
        .assert_refused("unsupported", "no PTX");
}

#[test]
fn warpwise_itself_runs_through_cust() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("keys.txt");
    let lines = |keys: &[u32]| keys.iter().map(|key| format!("{key}\n")).collect::<String>();
    let mut keys: Vec<_> = (0..20_000).map(|index| index * 7919 % 10_007).collect();
    std::fs::write(&input, lines(&keys)).unwrap();
    keys.sort_unstable();
    // Under the cap, copies on other streams and threads overlap the kernels, and must not race with them.
    for (cap, least_launches) in [("--memory-cap=1GB", 1), ("--memory-cap=300KB", 8)] {
        let arguments = ["sort", "--device=cuda", cap];
        let run = run_with(|it| it.arg(warpwise().get_program()).args(arguments).arg(&input));
        run.assert_clean(cap);
        assert!(
            run.stdout == lines(&keys) && run.report["checked"].as_u64() >= Some(least_launches)
        );
    }
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn stream_zero_is_the_threads_own_if_the_program_is_built_so() {
    let program = compiled("order", &format!("{FLAGS} --default-stream per-thread"));
    assert_eq!(run("", program, "two_blocking_streams fixed").kinds("findings"), ["data-race"]);
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn only_the_chosen_kernels_are_checked_and_the_others_still_write() {
    let summary =
        |options| run(options, compiled("endings", FLAGS), "three_kernels").summary().to_owned();
    assert_eq!(summary(""), "3 launches, 1 finding, 0 warnings");
    assert_eq!(summary("--kernel coll"), "3 launches, 1 finding, 0 warnings; 1 launch was checked");
    assert_eq!(summary("--kernel add"), "3 launches, 0 findings, 0 warnings; 1 launch was checked");
    assert_eq!(
        summary("--skip collide"),
        "3 launches, 0 findings, 0 warnings; 2 launches were checked"
    );
    assert_eq!(
        summary("--kernel none"),
        "3 launches, 0 findings, 0 warnings; no launch was checked"
    );
}

#[test]
#[cfg_attr(not(nvcc), ignore = "needs nvcc")]
fn memory_does_not_grow_with_the_launches() {
    for batch in [10, 100_000] {
        let [few, many] = [500, 5500].map(|count| {
            let run = case("launches", &format!("{count} {batch}"));
            assert_eq!((run.status, &run.report["launches"]), (0, &json!(count)));
            run.stdout.split_whitespace().map(|kib| kib.parse::<u64>().unwrap()).sum::<u64>()
        });
        // A record that stayed would take more than 512 bytes a launch.
        assert!(many < few + 1500, "{few} KiB, and then {many}");
    }
}
