//! Developer commands: `cargo xtask --help`.

mod build_ptx;
mod layers;
mod pack;
mod plot;
mod registers;
mod spills;

use std::path::{self, Path, PathBuf};

use anyhow::Result;
use clap::Parser;
use warpwise_build::{Builder, LineInfo};
use xshell::Shell;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Developer commands for warpwise")]
enum Command {
    /// Compile Rust kernels to PTX
    BuildPtx {
        /// The folder of any kernel crate [default: all of this workspace's]
        #[arg(value_name = "CRATE")]
        folder: Option<PathBuf>,
        /// Where the PTX goes [default: CRATE/kernels.ptx]
        #[arg(short, long, requires = "folder")]
        output: Option<PathBuf>,
        /// Features of the crate to turn on
        #[arg(long, requires = "folder", value_delimiter = ',')]
        features: Vec<String>,
        /// Also write typed launches, beside the PTX with the extension `rs`
        #[arg(long, requires = "folder")]
        launches: bool,
        /// Change nothing, and fail if the committed PTX is stale
        #[arg(long)]
        check: bool,
    },
    /// Run clippy on the kernels as the GPU build sees them
    ClippyPtx,
    /// Fail if the modules of the host or the emulator import each other in a circle
    Layers,
    /// Report the spills of the shipped kernels, with the ptxas on the PATH
    Spills {
        /// Such as sm_90 [default: all]
        targets: Vec<String>,
    },
    /// Pack the binary, the tests and the CUB baseline into dist/, for a GPU machine with no Rust
    Pack,
    /// Draw docs/speed.svg from docs/speed.json, the output of `warpwise bench --json`
    Plot,
}

fn main() -> Result<()> {
    let command = Command::parse();
    let shell = Shell::new()?;
    shell.change_dir(
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in a workspace"),
    );
    match command {
        Command::BuildPtx { folder: None, check, .. } => build_ptx::workspace(&shell, check),
        Command::BuildPtx { folder: Some(folder), output, features, launches, check } => {
            let output = path::absolute(output.unwrap_or(folder.join(build_ptx::PTX_FILE)))?;
            let builder = features.into_iter().fold(Builder::new(folder), Builder::feature);
            let files = build_ptx::build(&builder.line_info(LineInfo::Relative), output, launches)?;
            build_ptx::update(&shell, &files, Vec::new(), check)
        }
        Command::ClippyPtx => build_ptx::clippy(&shell.current_dir()),
        Command::Layers => layers::run(&shell.current_dir()),
        Command::Spills { targets } => spills::run(&shell, &targets),
        Command::Pack => pack::run(&shell),
        Command::Plot => plot::run(&shell),
    }
}
