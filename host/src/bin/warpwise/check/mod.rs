//! `warpwise check`: one launch of any kernel, under the checker.

mod item;
mod report;
mod spec;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use warpwise::emulator::{self, Config, Emulator, Event, Finding, Launch, limits};

use crate::{device, files};
pub use report::COULD_NOT_CHECK;
use spec::{Field, Spec};

/// With no `--seed`, up to this many schedules are tried, while they have taken little work.
const SEEDS: u64 = 8;
const LITTLE_WORK: u64 = 5_000_000;

pub const HELP: &str = "\
SPEC is one of these, in the order of the kernel's parameters:
  TYPE:VALUE       a scalar, such as u32:100
  TYPE[LEN]=INIT   a buffer, such as f32[100]=iota; for a pointer or a Rust slice
  {SPEC;SPEC}      a struct of those, laid out as in C
TYPE is u8, i8, u16, i16, u32, i32, u64, i64, f32 or f64.
INIT is zeros, iota, fill:VALUE, uninit, random, a list such as 3,1,4, or @FILE.

The exit status is 0 if the launch is clean, 1 with findings, and 2 if it could not run.

Example:
  warpwise check sum.ptx --kernel sum --grid 4 --block 128 \\
      --arg 'i32[512]=iota' --arg 'i32[1]=zeros' --arg i32:512 --dump 1=total.txt";

#[derive(Args)]
pub struct Options {
    /// The PTX, from `nvcc -ptx -lineinfo` or from rustc
    #[arg(value_name = "FILE.ptx")]
    ptx: PathBuf,
    /// The kernel, as the PTX or the source names it
    #[arg(long, value_name = "NAME")]
    kernel: String,
    /// The number of blocks
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = extents)]
    grid: [u32; 3],
    /// The threads of a block
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = extents)]
    block: [u32; 3],
    /// A block's dynamic shared memory
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    shared: usize,
    /// The next argument of the kernel
    #[arg(long, value_name = "SPEC")]
    arg: Vec<String>,
    /// Write the final content of argument INDEX, from 0: .npy, raw .bin, or else text
    #[arg(long, value_name = "INDEX=FILE", value_parser = dump)]
    dump: Vec<(usize, PathBuf)>,
    /// Run this schedule alone [default: 0, and up to 7 more if the launch is short]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

/// A launch that has ended.
struct Run {
    emulator: Emulator,
    /// The bytes of each argument.
    arguments: Vec<Vec<u8>>,
    findings: Vec<Finding>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let ptx = read_ptx(&options.ptx).with_context(|| options.ptx.display().to_string())?;
    let specs = Spec::parse_all(&options.arg, Config::default().memory_bytes)?;
    let dumps = options.dump.iter().map(|&(index, ref path)| match specs.get(index) {
        Some(Spec::Plain(Field::Buffer(buffer))) => Ok((index, path, buffer)),
        _ => bail!("--dump {index}: that is no buffer; the arguments count from 0"),
    });
    let dumps = dumps.collect::<Result<Vec<_>>>()?;

    let (first, work) = (options.seed.unwrap_or(0), Arc::new(AtomicU64::new(0)));
    let mut seed = first;
    let last = loop {
        let run = launch(options, &ptx, &specs, checker(seed, seed == first, &work))?;
        let may_go_on = options.seed.is_none() && seed + 1 < SEEDS;
        if !run.findings.is_empty() || !may_go_on || work.load(Ordering::Relaxed) > LITTLE_WORK {
            break run;
        }
        seed += 1;
    };
    let status = report::print(&last.findings, first..=seed, options.json)?;
    for (index, path, buffer) in dumps {
        let address = bytemuck::pod_read_unaligned(&last.arguments[index][..size_of::<u64>()]);
        buffer.ty.write(path, last.emulator.bytes(address, buffer.bytes)?)?;
    }
    Ok(status)
}

/// Adds the thread-instructions that it runs to `work`.
fn checker(seed: u64, prints: bool, work: &Arc<AtomicU64>) -> Emulator {
    let mut config = Config::default();
    (config.seed, config.checks) = (seed, true);
    let (work, mut show) = (Arc::clone(work), device::listener());
    let mut emulator = Emulator::new(config);
    emulator.listen(move |event| {
        if let Event::Ended { thread_instructions, .. } = event {
            work.fetch_add(thread_instructions, Ordering::Relaxed);
        }
        if prints || !matches!(event, Event::Printed(_)) {
            show(event);
        }
    });
    emulator
}

fn launch(options: &Options, ptx: &str, specs: &[Spec], mut emulator: Emulator) -> Result<Run> {
    let module = emulator.load(&options.ptx, ptx);
    let kernel = module.and_then(|module| module.kernel(&options.kernel));
    let kernel = kernel.with_context(|| options.ptx.display().to_string())?;
    let parameters = &kernel.signature().parameters;
    let types = specs.iter().enumerate().map(|(index, spec)| spec.ty(parameters.get(index)));
    kernel.signature().check_arguments(types)?;
    let arguments = specs.iter().zip(parameters).map(|(spec, it)| spec.place(&mut emulator, it));
    let arguments = arguments.collect::<Result<Vec<_>>>()?;
    let shape = Launch::new(options.grid, options.block).with_shared_bytes(options.shared);
    let slices: Vec<_> = arguments.iter().map(Vec::as_slice).collect();
    let findings = match emulator.launch(&kernel, shape, &slices) {
        Err(emulator::Error::Findings(findings)) => findings,
        outcome => outcome.map(|()| Vec::new())?,
    };
    Ok(Run { emulator, arguments, findings })
}

fn read_ptx(path: &Path) -> Result<String> {
    // One byte more is enough for the emulator to refuse it.
    files::read_text(path, limits::PTX_BYTES as u64 + 1)
}

fn extents(text: &str) -> Result<[u32; 3]> {
    let (mut extents, parts) = ([1; 3], text.split(','));
    ensure!(parts.clone().count() <= extents.len(), "expected up to three numbers");
    for (extent, part) in extents.iter_mut().zip(parts) {
        *extent = part.trim().parse()?;
    }
    Ok(extents)
}

fn dump(text: &str) -> Result<(usize, PathBuf)> {
    let (index, path) = text.split_once('=').context("expected INDEX=FILE")?;
    Ok((index.parse()?, path.into()))
}
