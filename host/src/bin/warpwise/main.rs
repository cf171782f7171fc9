//! The `warpwise` command.

mod arguments;
mod bench;
mod check;
mod commands;
mod counting;
mod device;
mod files;
mod findings;
mod job;
mod message;
mod progress;
mod run;
#[cfg(unix)]
mod signals;
mod site;
mod values;
mod wrapping;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use arguments::{Arguments, Command};
use message::tell;

fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => return check::refuse(&error).unwrap_or_else(|| error.exit()),
    };
    let outcome = match arguments.command {
        Command::Scan { job, op, exclusive } => commands::scan(&job, op, exclusive),
        Command::Reduce { job, op } => commands::reduce(&job, op),
        Command::Sort { job, descending, indices } => commands::sort(&job, descending, indices),
        Command::Top { job, k, smallest, indices } => commands::top(&job, k, smallest, indices),
        Command::Unique { job, counts } => counting::unique(&job, counts),
        Command::Histogram { job, bins, range } => {
            counting::histogram(&job, bins as usize, range.map(|ends| [ends[0], ends[1]]))
        }
        Command::Devices => commands::devices(),
        Command::Bench(options) => bench::run(&options),
        Command::Completions { shell } => print_completions(shell),
        Command::Check(options) => return check::run(&options),
        Command::Run(options) => return run::run(&options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has seen enough, as `head` does.
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            tell(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // Straight to standard output, a closed pipe would be a panic.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "warpwise", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
