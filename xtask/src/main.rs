//! Developer commands: `cargo xtask --help`.

mod build_ptx;
mod compiler;
mod pack;
mod ptx;

use std::path::Path;

use anyhow::Result;
use clap::Parser;
use xshell::Shell;

use compiler::Compiler;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Developer commands for warpwise")]
enum Command {
    /// Compile the Rust kernels to the committed PTX
    BuildPtx {
        /// Change nothing, and fail if the committed PTX is stale
        #[arg(long)]
        check: bool,
    },
    /// Run clippy on the kernels as the GPU build sees them
    ClippyPtx,
    /// Pack the binary, the tests and the CUB baseline into dist/, for a GPU machine with no Rust
    Pack,
}

fn main() -> Result<()> {
    let command = Command::parse();
    let shell = Shell::new()?;
    shell.change_dir(
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in a workspace"),
    );
    match command {
        Command::BuildPtx { check } => build_ptx::run(&shell, check),
        Command::ClippyPtx => {
            let compiler = Compiler::new(&shell)?;
            compiler.clippy(&build_ptx::SHIPPED)?;
            compiler.clippy(&build_ptx::TEST_KERNELS)
        }
        Command::Pack => pack::run(&shell),
    }
}
