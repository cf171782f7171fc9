//! The command line of `warpwise run`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use warpwise::emulator::{Config, Harmless};

use crate::findings;

pub const HELP: &str = "\
PROGRAM is built by nvcc 12 or 13 with `-cudart shared`, or uses the driver API, or starts programs
that do. A .cu file is first compiled with the nvcc on the PATH.

The exit status is 1 with findings, 2 if the program could not be run to its end, and else its own.

Examples:
  warpwise run reduce.cu 1000
  warpwise run --report findings.json ./tests
  warpwise run --kernel softmax ctest";

#[derive(Args)]
pub struct Options {
    /// Also write the outcome to this file, as JSON
    #[arg(long, value_name = "FILE.json")]
    pub report: Option<PathBuf>,
    /// The schedule of the kernels' threads
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// What becomes of findings that cannot change the results
    #[arg(long, value_name = "CHOICE", default_value = "warn", value_parser = findings::harmless())]
    pub harmless: Harmless,
    /// Check only the kernels whose names contain this; the others just run
    #[arg(long, value_name = "NAME")]
    pub kernel: Vec<String>,
    /// Let the kernels whose names contain this just run
    #[arg(long, value_name = "NAME")]
    pub skip: Vec<String>,
    /// The size of the device's memory
    #[arg(long, value_name = "GIB", default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..=80))]
    pub memory: u8,
    /// Give up after this much work, in instructions of a warp, in which no thread ends
    #[arg(long, value_name = "N", default_value_t = Config::default().patience)]
    pub patience: u64,
    /// One more flag for compiling a .cu file, such as --nvcc=-Iinclude
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    pub nvcc: Vec<OsString>,
    /// The program or the .cu file, and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}
