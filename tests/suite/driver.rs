//! Drivers and cards that the test machine lacks, played by `fake_driver.rs`.

use crate::command::{Outcome, run, warpwise};
use crate::fake;

fn with_driver(settings: &[(&str, &str)], arguments: &[&str]) -> Outcome {
    run(fake::install(warpwise().args(arguments), settings), "1 2 3")
}

#[test]
fn devices_are_listed() {
    let lines = "cuda:0\tFake\tsm_61\t4 multiprocessors\t1.0 GiB\ncuda:1\tFake\tsm_90\t4 multiprocessors\t1.0 GiB\n";
    assert_eq!(with_driver(&[("FAKE_GPUS", "61 90")], &["devices"]), Outcome::success(lines));
}

#[test]
fn each_obstacle_is_named() {
    let cases = [
        (
            ("FAKE_VERSION", "10020"),
            "the NVIDIA driver is too old: it supports CUDA 10.2, and warpwise needs 11.0 or newer",
        ),
        (("FAKE_INIT", "100"), "no NVIDIA GPU is available: fake failure (CUDA error 100)"),
        (("FAKE_GPUS", ""), "no NVIDIA GPU is available: the driver offers none"),
        (("FAKE_GPUS", "70"), "Fake has compute capability 7.0, and warpwise needs 7.5 or newer"),
        (("FAKE_ALLOC", "2"), "out of GPU memory: 39039 bytes needed, 10 free"),
        // `cust` knows no such code.
        (("FAKE_ALLOC", "46"), "could not allocate GPU memory: fake failure (CUDA error 46)"),
    ];
    for (setting, message) in cases {
        assert_eq!(with_driver(&[setting], &["sort", "--device=cuda"]), Outcome::failure(message));
    }
}

#[test]
fn auto_passes_over_an_old_gpu_and_cuda_does_not() {
    let stderr =
        |device: &str| with_driver(&[("FAKE_GPUS", "61 90")], &["sort", "--device", device]).stderr;
    assert!(stderr("auto").contains("out of GPU memory"));
    assert!(stderr("cuda").contains("compute capability 6.1"));
    assert!(stderr("cuda:2").contains("there is no GPU 2: this machine has 2"));
}

#[test]
fn auto_takes_the_emulator_only_if_no_gpu_can_run_the_kernels() {
    for setting in
        [("FAKE_VERSION", "10020"), ("FAKE_INIT", "100"), ("FAKE_INIT", "803"), ("FAKE_GPUS", "70")]
    {
        let outcome = with_driver(&[setting], &["scan"]);
        assert_eq!((outcome.status, &*outcome.stdout), (0, "1\n3\n6\n"));
        let reason = with_driver(&[setting], &["scan", "--device=cuda"]).stderr;
        assert_eq!(outcome.stderr, reason.replace('\n', "; running on the emulator\n"));
    }
    assert_eq!(with_driver(&[("FAKE_ALLOC", "2")], &["scan"]).status, 1);
}
