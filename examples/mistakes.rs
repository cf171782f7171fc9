//! Runs the usual mistakes under the checker, and prints its reports. `docs/mistakes.md` explains.

use std::error::Error;

use warpwise::emulator::{self, Finding};
use warpwise::{Argument, Buffer, Device, Launch, Module};
use warpwise_examples::PTX;

/// Each kernel, with its blocks, its threads and the lengths of its buffers.
const MISTAKES: [(&str, u32, u32, &[usize]); 7] = [
    ("mistake_scan_in_uneven_loop", 1, 64, &[96]),
    ("mistake_barrier_across_blocks", 4, 64, &[256, 4]),
    ("mistake_read_during_reduce", 1, 128, &[128, 128]),
    ("mistake_continue_skips_barrier", 1, 128, &[128]),
    ("mistake_network_in_lockstep", 1, 32, &[64]),
    ("mistake_lock_inverted", 1, 64, &[2]),
    ("mistake_lock_without_fences", 1, 64, &[2]),
];

/// The first finding for each mistake. Any others follow from it.
fn reports() -> Result<Vec<Finding>, Box<dyn Error>> {
    // The PTX names its sources from the root of the workspace.
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
    let mut reports = Vec::new();
    for (name, blocks, threads, lens) in MISTAKES {
        let device = Device::checking(0);
        let (stream, kernel) = (device.stream()?, Module::from_ptx(&device, PTX)?.kernel(name)?);
        let buffers = lens.iter().map(|&len| Buffer::<u32>::zeroed(&stream, len));
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        let arguments: Vec<_> = buffers.iter().map(|buffer| buffer as &dyn Argument).collect();
        // SAFETY: on the emulator a kernel's faults are errors.
        match unsafe { kernel.launch(&stream, Launch::linear(blocks, threads), &arguments) } {
            Err(warpwise::Error::Emulator(emulator::Error::Findings(mut findings))) => {
                reports.push(findings.remove(0));
            }
            outcome => return Err(format!("{name} has no finding: {outcome:?}").into()),
        }
    }
    Ok(reports)
}

fn main() -> Result<(), Box<dyn Error>> {
    reports()?.iter().for_each(|report| println!("{report}\n"));
    Ok(())
}

#[test]
fn the_manual_shows_each_report() {
    for report in reports().unwrap() {
        let shown = format!("```text\n{report}\n```");
        assert!(include_str!("../docs/mistakes.md").contains(&shown), "{shown}");
    }
}
