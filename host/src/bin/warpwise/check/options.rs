//! The command line of `warpwise check`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use warpwise::emulator::{Config, Harmless, Launch};

use crate::findings::harmless;

pub const HELP: &str = "\
SPEC is one of these, in the order of the kernel's parameters:
  TYPE:VALUE       a scalar, such as u32:100
  TYPE[LEN]=INIT   a buffer, such as f32[100]=iota; for a pointer or a Rust slice
  {SPEC;SPEC}      a struct of those, laid out as in C
  tensor(TILE[,swizzle=BYTES][,fill=nan]):TYPE[SHAPE]=INIT
                   a buffer and its tensor map, such as tensor(8x64,swizzle=128):f16[100x64]=random
TYPE is u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32 or f64.
INIT is zeros, iota, fill:VALUE, uninit, random, a list such as 3,1,4, or @FILE.

The exit status is 0 if the launch is clean, 1 with findings, and 2 if it could not run.

Example:
  warpwise check sum.ptx --kernel sum --grid 4 --block 128 \\
      --arg 'i32[512]=iota' --arg 'i32[1]=zeros' --arg i32:512 --dump 1=total.txt";

#[derive(Args)]
pub struct Options {
    /// The PTX, from `nvcc -ptx -lineinfo`, from Triton or from rustc
    #[arg(value_name = "FILE.ptx")]
    pub ptx: PathBuf,
    /// The kernel, as the PTX or the source names it
    #[arg(long, value_name = "NAME")]
    pub kernel: String,
    /// The number of blocks
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = extents)]
    grid: [u32; 3],
    /// The threads of a block
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = extents)]
    block: [u32; 3],
    /// The blocks of a cluster [default: what the kernel declares]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = extents)]
    cluster: Option<[u32; 3]>,
    /// Run all blocks at once, as grid.sync() needs
    #[arg(long)]
    cooperative: bool,
    /// A block's dynamic shared memory
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    shared: usize,
    /// The next argument of the kernel
    #[arg(long, value_name = "SPEC")]
    pub arg: Vec<String>,
    /// Fill a __constant__ or __device__ variable before the launch
    #[arg(long, value_name = "NAME=SPEC", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// Write the final content of argument INDEX, from 0: .npy, raw .bin, or else text
    #[arg(long, value_name = "INDEX=FILE", value_parser = dump)]
    pub dump: Vec<(usize, PathBuf)>,
    /// What becomes of findings that cannot change the results
    #[arg(long, value_name = "CHOICE", default_value = "fail", value_parser = harmless())]
    harmless: Harmless,
    /// Run this schedule alone [default: 0, and up to 7 more if the launch is short]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Give up after this much work, in instructions of a warp, in which no thread ends
    #[arg(long, value_name = "N", default_value_t = Config::default().patience)]
    patience: u64,
    /// Print the outcome as one JSON object
    #[arg(long)]
    pub json: bool,
}

impl Options {
    pub fn launch(&self) -> Launch {
        let mut launch = Launch::new(self.grid, self.block).with_shared_bytes(self.shared);
        (launch.cluster, launch.is_cooperative) = (self.cluster, self.cooperative);
        launch
    }

    pub fn config(&self, seed: u64) -> Config {
        let mut config = Config::default();
        (config.seed, config.checks) = (seed, true);
        (config.harmless, config.patience) = (self.harmless, self.patience);
        config
    }
}

fn extents(text: &str) -> Result<[u32; 3]> {
    let (mut extents, parts) = ([1; 3], text.split(','));
    ensure!(parts.clone().count() <= extents.len(), "expected up to three numbers");
    for (extent, part) in extents.iter_mut().zip(parts) {
        *extent = part.trim().parse()?;
    }
    Ok(extents)
}

fn setting(text: &str) -> Result<(String, String)> {
    let (name, spec) = text.split_once('=').context("expected NAME=SPEC")?;
    Ok((name.trim().to_owned(), spec.to_owned()))
}

fn dump(text: &str) -> Result<(usize, PathBuf)> {
    let (index, path) = text.split_once('=').context("expected INDEX=FILE")?;
    Ok((index.parse()?, path.into()))
}
