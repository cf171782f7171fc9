//! The `warpwise` command.

mod arguments;
mod bench;
mod commands;
mod device;
mod files;
mod values;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use arguments::{Arguments, Command};

fn main() -> ExitCode {
    match run(Arguments::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has seen enough, as `head` does.
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            tell(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Scan { job, op, exclusive } => commands::scan(&job, op, exclusive),
        Command::Reduce { job, op } => commands::reduce(&job, op),
        Command::Sort { job, descending, indices } => commands::sort(&job, descending, indices),
        Command::Devices => commands::devices(),
        Command::Bench(options) => bench::run(&options),
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Prints one line to standard error, which may be closed.
fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "warpwise: {message}");
}
