//! Prints what `warpwise run` costs for a program and for a launch, as `docs/run.md` has it.

#[path = "../suite/command.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod command;
mod nvcc;

use std::time::Instant;

const REPEATS: usize = 3;
const NEVER: u32 = 1 << 30;

fn main() {
    if !cfg!(nvcc) {
        return println!("`warpwise run` is not timed, since there is no nvcc on the PATH");
    }
    let program = nvcc::compiled("launches", nvcc::FLAGS);
    println!(
        "| Launches | Waits | Whole run | A launch | Peak of warpwise | Peak of the program |"
    );
    println!("|--:|---|--:|--:|--:|--:|");
    for (count, batch) in [(1, 1), (10_000, 1), (100_000, 1), (10_000, NEVER), (100_000, NEVER)] {
        let runs = (0..REPEATS).map(|_| {
            let mut command = command::warpwise();
            command.arg("run").arg(&program).args([count, batch].map(|it| it.to_string()));
            let (start, output) = (Instant::now(), command.output().unwrap());
            assert!(output.status.success(), "{output:?}");
            (start.elapsed(), String::from_utf8(output.stdout).unwrap())
        });
        let (time, peaks) = runs.min().unwrap();
        let peaks = peaks.split_whitespace().map(|kib| kib.parse::<f64>().unwrap() / 1024.0);
        println!(
            "| {count} | {} | {:.3} s | {:.3} ms |{}",
            if batch == NEVER { "at the end" } else { "after each" },
            time.as_secs_f64(),
            time.as_secs_f64() * 1e3 / f64::from(count),
            peaks.map(|mib| format!(" {mib:.1} MiB |")).collect::<String>(),
        );
    }
}
