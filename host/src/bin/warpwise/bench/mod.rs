//! `warpwise bench`: ours, CUB's and a device copy's times on the same input.

mod cub;
mod host;
mod host_calls;
mod input;
mod keys;
mod pinned;
mod pipelines;
mod race;
mod report;
mod row;
mod shapes;
mod sorts;
mod summary;
mod tables;
mod verify;
mod works;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use warpwise::Device;

use crate::device::DeviceChoice;
use crate::message::tell;
use cub::Cub;
use input::Input;
use keys::Keys;
use race::Track;
use report::Report;
use tables::Table;
use works::Work;

/// One is not a power of two, so that its last tile is partial.
const LENGTHS: [u32; 5] = [1 << 16, 1 << 20, 1 << 24, 100_000_007, 1 << 28];
const SHAPE_LENGTHS: [u32; 5] = [1 << 18, 1 << 20, 1 << 22, 1 << 24, 1 << 26];

#[derive(Args)]
pub struct Options {
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Time only this; may be repeated
    #[arg(long)]
    work: Vec<Work>,
    /// Time only this many items; may be repeated
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=cub::MAX_LEN.into()))]
    len: Vec<u32>,
    /// Arrange the keys of a sort like this; may be repeated
    #[arg(long, default_value = "random")]
    keys: Vec<Keys>,
    /// Sort only keys of this shape or group of shapes, alone and with values; may be repeated
    #[arg(long, value_name = "NAME", value_parser = shapes::names(), conflicts_with_all = ["work", "keys"])]
    shape: Vec<String>,
    /// Sort only the keys in this file, alone and with values
    #[arg(long, value_name = "FILE.npy", conflicts_with_all = ["work", "len", "keys", "shape"])]
    input: Option<PathBuf>,
    /// Time only the shapes of this table; may be repeated
    #[arg(long, value_name = "NAME", conflicts_with_all = ["work", "len", "keys", "shape", "input"])]
    table: Vec<Table>,
    /// Start every input and output this many items into its buffer
    #[arg(long, value_name = "ITEMS", default_value_t = 0)]
    offset: u8,
    /// Race this build of cub.cu instead of compiling it; of several, the fastest counts
    #[arg(long, value_name = "LIBRARY")]
    cub: Vec<PathBuf>,
    /// Where to run: auto, cuda or cuda:N
    #[arg(long, default_value = "auto")]
    device: DeviceChoice,
    #[command(flatten)]
    host: host::Options,
}

impl Options {
    fn lengths(&self, default: &[u32]) -> Vec<usize> {
        let lengths = if self.len.is_empty() { default } else { &self.len };
        lengths.iter().map(|&len| len as usize).collect()
    }
}

pub fn run(options: &Options) -> Result<()> {
    if options.host.calls.is_some() {
        return host::run(&options.host, &options.keys, options.json);
    }
    let input = options.input.as_deref().map(Input::read).transpose()?;
    let shapes = shapes::select(&options.shape);
    let named_keys = shapes.iter().map(|shape| (shape.name, shape.dtype()));
    let (names, dtypes): (Vec<_>, Vec<_>) =
        named_keys.chain(input.iter().map(|input| (input.name.as_str(), input.dtype()))).unzip();
    let needed: Vec<String> = dtypes.into_iter().flat_map(sorts::functions).collect();
    let mut baselines: Vec<Cub> =
        options.cub.iter().map(|path| Cub::load_with(path, &needed)).collect::<Result<_>>()?;

    let device = match options.device {
        DeviceChoice::Auto => Device::gpu()?,
        DeviceChoice::Cuda(index) => Device::cuda(index)?,
        DeviceChoice::Emulator => {
            bail!("this times a GPU; `cargo bench --workspace` times the emulator")
        }
    };
    let stream = device.stream()?;
    let gpu = stream.device().info();
    if baselines.is_empty() {
        baselines.extend(Cub::compile(gpu)?);
    }
    if baselines.is_empty() {
        tell("there is no nvcc on the PATH, so CUB is left out");
    }

    let track = Track { stream: &stream, baselines: &baselines, offset: options.offset.into() };
    let label_widths = names.into_iter().map(sorts::label_width);
    let label_width = label_widths.chain(options.table.first().map(|_| tables::LABEL_WIDTH)).max();
    let label_width = label_width.unwrap_or_default();
    let mut report = Report::begin(gpu, &baselines, options.json, label_width)?;
    if let Some(input) = &input {
        sorts::race_input(track, input, &mut report)?;
    } else if !options.table.is_empty() {
        options.table.iter().try_for_each(|table| table.race(track, &mut report))?;
    } else if shapes.is_empty() {
        race_works(track, options, &mut report)?;
    } else {
        sorts::race_shapes(track, &shapes, &options.lengths(&SHAPE_LENGTHS), &mut report)?;
        report.summarize()?;
    }
    report.finish()
}

fn race_works(track: Track<'_>, options: &Options, report: &mut Report) -> Result<()> {
    let works = if options.work.is_empty() { Work::value_variants() } else { &options.work };
    for &work in works {
        for &keys in if work.is_sort() { &options.keys[..] } else { &[Keys::Random] } {
            for len in options.lengths(&LENGTHS) {
                let row = work.measure(track, keys, len);
                report.add(row.with_context(|| format!("{work} of {len} items"))?)?;
            }
        }
    }
    Ok(())
}
