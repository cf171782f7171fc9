//! `--host`: the calls on host slices, by the clock, beside pinned copies of the same bytes.

use std::io::{self, Write};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use clap::Args;
use serde::Serialize;
use warpwise::Device;

use super::host_calls::{Call, Outcome};
use super::keys::Keys;
use super::pinned::PinnedCopies;
use crate::job::in_bytes;

const SIZES: [ByteSize; 4] =
    [ByteSize::kib(4), ByteSize::mib(4), ByteSize::mib(64), ByteSize::gib(1)];
/// So many calls are timed, up to each size of the keys.
const TIMED_CALLS: [(ByteSize, usize); 3] =
    [(ByteSize::mib(64), 21), (ByteSize::gib(1), 7), (ByteSize(u64::MAX), 3)];

#[derive(Args)]
#[group(id = "on_host", conflicts_with_all = ["work", "len", "shape", "input", "table", "offset", "cub", "device"])]
pub struct Options {
    /// Time these calls on host slices, copies included [default: all]
    #[arg(long = "host", value_name = "CALL", num_args = 0..)]
    pub calls: Option<Vec<Call>>,
    /// With --host, take u32 keys of this size in all, such as 44GiB; may be repeated
    #[arg(long, requires = "calls")]
    size: Vec<ByteSize>,
    /// With --host, take at most this much GPU memory
    #[arg(long, value_name = "SIZE", requires = "calls")]
    memory_cap: Option<ByteSize>,
}

#[derive(Serialize)]
struct Report {
    device: String,
    memory_cap: Option<usize>,
    results: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    work: String,
    keys: String,
    len: usize,
    timed_calls: usize,
    warpwise_us: f64,
    pinned_us: f64,
    warpwise_over_pinned: f64,
}

pub fn run(options: &Options, arrangements: &[Keys], is_json: bool) -> Result<()> {
    let (device, memory_cap) = (Device::gpu()?, options.memory_cap.map(in_bytes));
    let mut report = Report { device: device.info().name.clone(), memory_cap, results: Vec::new() };
    let (copies, mut stdout) = (PinnedCopies::new(&device)?, io::stdout());
    warpwise::set_memory_cap(memory_cap);
    if !is_json {
        let cap = options.memory_cap.map_or("no cap".to_owned(), |cap| format!("a cap of {cap}"));
        writeln!(stdout, "{}; {cap}; medians; every result verified\n", report.device)?;
        writeln!(stdout, "{}", line(["call", "keys", "ours µs", "pinned µs", "ours/pinned"]))?;
    }
    let calls = options.calls.as_deref().filter(|calls| !calls.is_empty());
    for &call in calls.unwrap_or(clap::ValueEnum::value_variants()) {
        for &keys in arrangements {
            for &size in if options.size.is_empty() { &SIZES[..] } else { &options.size } {
                let row = measure(call, keys, size, &copies)
                    .with_context(|| format!("{call} of {size}"))?;
                if !is_json {
                    let [ours, pinned] =
                        [row.warpwise_us, row.pinned_us].map(|us| format!("{us:.1}"));
                    let (label, ratio) =
                        (format!("{call}, {keys}"), format!("{:.2}", row.warpwise_over_pinned));
                    writeln!(
                        stdout,
                        "{}",
                        line([&label, &size.to_string(), &ours, &pinned, &ratio])
                    )?;
                }
                report.results.push(row);
            }
        }
    }
    if is_json {
        writeln!(stdout, "{}", serde_json::to_string_pretty(&report)?)?;
    }
    Ok(())
}

fn measure(call: Call, keys: Keys, size: ByteSize, copies: &PinnedCopies) -> Result<Row> {
    let len = usize::try_from(size.as_u64())? / size_of::<u32>();
    ensure!(len > 0, "that is less than one key");
    let (_, timed_calls) =
        TIMED_CALLS.into_iter().find(|&(most, _)| size <= most).expect("the last has all");
    let (mut ours, mut pinned) = (Vec::new(), Vec::new());
    // The first compiles the kernels, and the median passes over it.
    for _ in 0..timed_calls {
        let Outcome { time, bytes, is_right } =
            call.run(keys.generate(len, rand::distr::StandardUniform))?;
        ensure!(is_right, "the result is wrong");
        ours.push(time);
        let start = Instant::now();
        copies.run(bytes)?;
        pinned.push(start.elapsed());
    }
    let [warpwise_us, pinned_us] = [ours, pinned].map(|mut times| {
        times.sort();
        times[timed_calls / 2].as_secs_f64() * 1e6
    });
    Ok(Row {
        work: call.to_string(),
        keys: keys.to_string(),
        len,
        timed_calls,
        warpwise_us,
        pinned_us,
        warpwise_over_pinned: warpwise_us / pinned_us,
    })
}

fn line([label, figures @ ..]: [&str; 5]) -> String {
    format!("{label:<22}{}", figures.map(|figure| format!("{figure:>13}")).concat())
}
