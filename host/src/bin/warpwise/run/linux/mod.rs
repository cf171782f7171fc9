//! Running the program, where the stand-in libraries can.

mod child;
mod display;
mod program;
mod report;

use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, Result, ensure};
use warpwise::emulator::Config;
use warpwise_cuda::{Selection, Server, Stop};

use super::options::Options;
use child::Supervisor;
use display::Display;
use report::Outcome;

pub fn run(options: &Options) -> ExitCode {
    let mut outcome = Outcome::default();
    // Better now than after a long run.
    let folder = options.report.as_ref().and_then(|path| path.parent());
    if let Some(folder) = folder.filter(|it| *it != Path::new("") && !it.is_dir()) {
        crate::message::tell(format_args!("--report: there is no folder {}", folder.display()));
        return crate::findings::COULD_NOT_CHECK.into();
    }
    match execute(options, &mut outcome) {
        Ok(status) => outcome.status = Some(status),
        Err(error) => {
            let input = |error| Stop { kind: "input", message: format!("{error:#}") };
            outcome.report.stop = Some(error.downcast().unwrap_or_else(input));
        }
    }
    outcome.conclude(options)
}

fn execute(options: &Options, outcome: &mut Outcome) -> Result<ExitStatus> {
    let mut supervisor = Supervisor::new()?;
    let mut config = Config::default();
    (config.seed, config.harmless, config.patience) =
        (options.seed, options.harmless, options.patience);
    config.memory_bytes = usize::from(options.memory) << 30;
    let selection = Selection { only: options.kernel.clone(), skip: options.skip.clone() };
    let cache =
        dirs::cache_dir().context("there is no cache folder; set XDG_CACHE_HOME")?.join("warpwise");
    let display = Display::default();
    let shown = display.clone();
    let server = Server::start(config, selection, &cache, move |event| shown.show(event))
        .with_context(|| format!("cannot use {}, which XDG_CACHE_HOME moves", cache.display()))?;

    let (program, arguments) = options.command.split_first().expect("clap requires one");
    let (mut program, mut scratch) = (Path::new(program).to_owned(), None);
    if program.extension().is_some_and(|it| it == "cu") {
        let folder = scratch.insert(tempfile::tempdir_in(&cache)?).path();
        program =
            program::compile(&mut supervisor, &program, &options.nvcc, server.libraries(), folder)?;
    } else {
        ensure!(
            options.nvcc.is_empty(),
            "--nvcc is for a .cu file, and {} is none",
            program.display()
        );
    }
    program::admit(&program)?;
    let mut command = Command::new(&program);
    server.prepare(command.args(arguments));
    let status =
        supervisor.run(&mut command).map_err(|error| program::not_started(&program, error))?;
    outcome.report = server.report();
    display.close();
    Ok(status)
}
