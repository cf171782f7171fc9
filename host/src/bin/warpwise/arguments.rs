//! The command line.

use std::path::PathBuf;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};

use crate::device::DeviceChoice;
use crate::values::Dtype;
use crate::{bench, check};

const EXAMPLES: &str = "\
Examples:
  echo 3 1 4 1 5 | warpwise scan
  warpwise reduce prices.csv --column price --op max
  warpwise sort keys.npy --descending -o sorted.npy
  warpwise histogram ages.txt --bins 10 --range 0 100
  warpwise check fill.ptx --kernel fill --grid 2 --block 64 --arg 'f32[128]=uninit'";

#[derive(Parser)]
#[command(version, about = "Scan, reduce and sort on an NVIDIA GPU or its emulator, and check any kernel for races", after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print the running sum, minimum or maximum
    Scan {
        /// The operator
        #[arg(long, default_value = "sum")]
        op: Op,
        /// Leave each value out of its own result
        #[arg(long)]
        exclusive: bool,
        #[command(flatten)]
        job: Job,
    },
    /// Print the sum, minimum or maximum
    Reduce {
        /// The operator
        #[arg(long, default_value = "sum")]
        op: Op,
        #[command(flatten)]
        job: Job,
    },
    /// Print the values in order
    Sort {
        /// Put the greatest first
        #[arg(long)]
        descending: bool,
        /// Print where each value was, counting from 0; equal values keep their order
        #[arg(long)]
        indices: bool,
        #[command(flatten)]
        job: Job,
    },
    /// Print the distinct values in order
    Unique {
        /// Print how often each occurs, beside it
        #[arg(long)]
        counts: bool,
        #[command(flatten)]
        job: Job,
    },
    /// Print how many values fall in each of some equal bins, as numpy.histogram draws them
    Histogram {
        /// The number of bins
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
        bins: u32,
        /// Where the first bin starts and the last ends [default: the least and the greatest value]
        #[arg(long, num_args = 2, value_names = ["LO", "HI"], allow_hyphen_values = true, action = ArgAction::Set)]
        range: Option<Vec<f64>>,
        #[command(flatten)]
        job: Job,
    },
    /// Run a kernel on the CPU, and find its races, divergent barriers and bad accesses
    #[command(after_help = check::HELP)]
    Check(check::Options),
    /// List the GPUs
    Devices,
    /// Time warpwise against CUB and a device copy, verifying every result
    Bench(bench::Options),
    /// Print a script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Op {
    Sum,
    Min,
    Max,
}

/// What every data command takes.
#[derive(Args)]
pub struct Job {
    #[command(flatten)]
    pub source: Source,
    /// Write to this file: .npy, raw .bin, or else text [default: standard output]
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    /// Where to run: auto, cuda, cuda:N or emulator; auto takes a GPU if there is one
    #[arg(long, default_value = "auto")]
    pub device: DeviceChoice,
}

/// What to read, and how.
#[derive(Args, Default)]
pub struct Source {
    /// Text, CSV, .npy, or raw little-endian .bin [default: standard input]
    pub input: Option<PathBuf>,
    /// The type of the values [default: that of a .npy; for text, i64 if all are integers, else f64]
    #[arg(long)]
    pub dtype: Option<Dtype>,
    /// The column of a table, by its header or by its number from 1
    #[arg(long, value_name = "NAME|N")]
    pub column: Option<String>,
    /// Read 1,5 as one and a half
    #[arg(long)]
    pub decimal_comma: bool,
    /// What divides the cells: a character, tab or space [default: the one that fits every row]
    #[arg(long, value_name = "C", value_parser = delimiter)]
    pub delimiter: Option<u8>,
    /// The table's first row is a header, even if it has numbers
    #[arg(long, conflicts_with = "no_header")]
    pub header: bool,
    /// There is no title or header: every row has a value
    #[arg(long)]
    pub no_header: bool,
}

impl Source {
    /// A flag that was given, and that only text can obey.
    pub fn text_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--column", self.column.is_some()),
            ("--delimiter", self.delimiter.is_some()),
            ("--header", self.header),
            ("--no-header", self.no_header),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected tab, space, or one ASCII character that is no quote or line break"),
    }
}
