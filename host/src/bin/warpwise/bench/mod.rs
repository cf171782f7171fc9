//! `warpwise bench`: ours, CUB's and a device copy's times on the same input.

mod cub;
mod keys;
mod pipelines;
mod race;
mod report;
mod works;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use warpwise::Device;

use crate::device::DeviceChoice;
use crate::tell;
use cub::Cub;
use keys::Keys;
use race::Race;
use report::Report;
use works::Work;

/// One is not a power of two, so that its last tile is partial.
const LENGTHS: [u32; 5] = [1 << 16, 1 << 20, 1 << 24, 100_000_007, 1 << 28];

#[derive(Args)]
pub struct Options {
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Time only this; may be repeated
    #[arg(long)]
    work: Vec<Work>,
    /// Time only this many items; may be repeated
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=i32::MAX.into()))]
    len: Vec<u32>,
    /// Arrange the keys of a sort like this; may be repeated
    #[arg(long, default_value = "random")]
    keys: Vec<Keys>,
    /// Start every input and output this many items into its buffer
    #[arg(long, value_name = "ITEMS", default_value_t = 0)]
    offset: u8,
    /// Race this build of cub.cu instead of compiling it; of several, the fastest counts
    #[arg(long, value_name = "LIBRARY")]
    cub: Vec<PathBuf>,
    /// Where to run: auto, cuda or cuda:N
    #[arg(long, default_value = "auto")]
    device: DeviceChoice,
}

pub fn run(options: &Options) -> Result<()> {
    let device = match options.device {
        DeviceChoice::Auto => Device::gpu()?,
        DeviceChoice::Cuda(index) => Device::cuda(index)?,
        DeviceChoice::Emulator => {
            bail!("this times a GPU; `cargo bench --workspace` times the emulator")
        }
    };
    let stream = device.stream()?;
    let gpu = stream.device().info();
    let baselines: Vec<Cub> = if options.cub.is_empty() {
        Cub::compile(gpu)?.into_iter().collect()
    } else {
        options.cub.iter().map(|path| Cub::load(path)).collect::<Result<_>>()?
    };
    if baselines.is_empty() {
        tell("there is no nvcc on the PATH, so CUB is left out");
    }

    let works = if options.work.is_empty() { Work::value_variants() } else { &options.work };
    let lengths = if options.len.is_empty() { &LENGTHS[..] } else { &options.len };
    let mut report = Report::begin(gpu, &baselines, options.json)?;
    for &work in works {
        for &keys in if work.is_sort() { &options.keys[..] } else { &[Keys::Random] } {
            for &len in lengths {
                let (len, offset) = (len as usize, options.offset.into());
                let race = Race { stream: &stream, baselines: &baselines, work, len, keys, offset };
                report
                    .add(work.measure(&race).with_context(|| format!("{work} of {len} items"))?)?;
            }
        }
    }
    report.finish()
}
