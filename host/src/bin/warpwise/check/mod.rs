//! `warpwise check`: one launch of any kernel, under the checker.

mod buffer;
mod item;
mod options;
mod report;
mod spec;
mod tensor;

use std::process::ExitCode;
use std::sync::mpsc;

use anyhow::{Context, Result, anyhow};
use warpwise::emulator::{self, Emulator, Event, Finding, limits};

use crate::{device, files};
use buffer::Supply;
pub use options::{HELP, Options};
use report::Report;
use spec::{Placed, Spec};

/// With no `--seed`, up to this many schedules are tried, while they have taken little work.
const SEEDS: u64 = 8;
const LITTLE_WORK: u64 = 5_000_000;

/// What a launch is made of.
struct Inputs {
    ptx: String,
    arguments: Vec<Spec>,
    /// For each `--set`.
    settings: Vec<Spec>,
}

/// A launch that has ended.
struct Run {
    emulator: Emulator,
    arguments: Vec<Placed>,
    findings: Vec<Finding>,
    warnings: Vec<Finding>,
    thread_instructions: u64,
    limit: Option<emulator::Error>,
}

pub fn run(options: &Options) -> ExitCode {
    let mut report = Report::default();
    report.error = check(options, &mut report).err();
    report.print(options.json)
}

/// Answers a command line that does not parse, if it asks `check` for JSON.
pub fn refuse(error: &clap::Error) -> Option<ExitCode> {
    let mut words = std::env::args_os().skip(1);
    let wants_json =
        error.use_stderr() && words.next()? == "check" && words.any(|it| it == "--json");
    let message = error.to_string();
    let error = Some(anyhow!(message.trim_start_matches("error: ").trim_end().to_owned()));
    wants_json.then(|| Report { error, ..Report::default() }.print(true))
}

fn check(options: &Options, report: &mut Report) -> Result<()> {
    let inputs = read(options)?;
    let dumps = options.dump.iter().map(|&(index, ref path)| {
        let buffer = inputs.arguments.get(index).and_then(Spec::buffer);
        let lacking = || format!("--dump {index}: that is no buffer; the arguments count from 0");
        Ok((index, path, buffer.with_context(lacking)?))
    });
    let dumps = dumps.collect::<Result<Vec<_>>>()?;

    let (mut seed, mut work) = (options.seed.unwrap_or(0), 0);
    let last = loop {
        let mut run = launch(options, &inputs, seed, report.seeds.is_empty())?;
        report.seeds.push(seed);
        report.findings = std::mem::take(&mut run.findings);
        if report.warnings.is_empty() || !report.findings.is_empty() {
            report.warnings = std::mem::take(&mut run.warnings);
        }
        work += run.thread_instructions;
        let may_go_on = options.seed.is_none() && seed + 1 < SEEDS && work <= LITTLE_WORK;
        if !report.findings.is_empty() || run.limit.is_some() || !may_go_on {
            break run;
        }
        seed += 1;
    };
    for (index, path, buffer) in dumps {
        let address = last.arguments[index].buffer.expect("it is a buffer");
        buffer.ty.write(path, last.emulator.bytes(address, buffer.bytes)?)?;
    }
    last.limit.map_or(Ok(()), |limit| Err(limit).context("the kernel did not run to its end"))
}

fn read(options: &Options) -> Result<Inputs> {
    // One byte more is enough for the emulator to refuse it.
    let ptx = files::read_text(&options.ptx, limits::PTX_BYTES as u64 + 1);
    let ptx = ptx.with_context(|| options.ptx.display().to_string())?;
    let mut supply = Supply::new(options.config(0).memory_bytes);
    let arguments = options.arg.iter().enumerate();
    let arguments = arguments
        .map(|(index, text)| {
            Spec::parse(text, &mut supply).with_context(|| format!("argument {index}"))
        })
        .collect::<Result<_>>()?;
    let settings = options.set.iter();
    let settings = settings
        .map(|(name, text)| Spec::parse(text, &mut supply).with_context(|| format!("--set {name}")))
        .collect::<Result<_>>()?;
    Ok(Inputs { ptx, arguments, settings })
}

fn launch(options: &Options, inputs: &Inputs, seed: u64, prints: bool) -> Result<Run> {
    let mut emulator = Emulator::new(options.config(seed));
    let ((warn, warnings), (end, ended)) = (mpsc::channel(), mpsc::channel());
    let mut show = device::listener();
    emulator.listen(move |event| {
        match event {
            Event::Warning(warning) => _ = warn.send(warning.clone()),
            Event::Ended { thread_instructions, limit, .. } => {
                _ = end.send((thread_instructions, limit.cloned()))
            }
            Event::Printed(_) if !prints => return,
            _ => {}
        }
        show(event);
    });

    let path = || options.ptx.display().to_string();
    let module = emulator.load(&options.ptx, &inputs.ptx).with_context(path)?;
    let kernel = module.kernel(&options.kernel).with_context(path)?;
    for ((name, _), spec) in options.set.iter().zip(&inputs.settings) {
        let variable = module.variable_range(name).with_context(path)?;
        spec.fill(&mut emulator, variable).with_context(|| format!("--set {name}"))?;
    }
    let (specs, parameters) = (&inputs.arguments, &kernel.signature().parameters);
    let types = specs
        .iter()
        .enumerate()
        .map(|(index, spec)| spec.ty(parameters.get(index).map(|it| it.bytes)));
    kernel.signature().check_arguments(types)?;
    let arguments = specs.iter().zip(parameters).enumerate().map(|(index, (spec, parameter))| {
        spec.place(&mut emulator, parameter.bytes).with_context(|| format!("argument {index}"))
    });
    let arguments = arguments.collect::<Result<Vec<_>>>()?;
    let slices: Vec<_> = arguments.iter().map(|argument| &argument.bytes[..]).collect();
    let outcome = emulator.launch(&kernel, options.launch(), &slices);
    // A launch that is refused does not end.
    let (thread_instructions, limit) =
        ended.try_recv().or_else(|_| outcome.clone().map(|()| (0, None)))?;
    let findings =
        if let Err(emulator::Error::Findings(findings)) = outcome { findings } else { Vec::new() };
    let warnings = warnings.try_iter().collect();
    Ok(Run { emulator, arguments, findings, warnings, thread_instructions, limit })
}
