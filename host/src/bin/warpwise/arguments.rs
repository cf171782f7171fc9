//! The command line.

use clap::{ArgAction, Parser, Subcommand};

use crate::job::{AxisJob, Job, Op};
use crate::{bench, check, run};

const EXAMPLES: &str = "\
Examples:
  echo 3 1 4 1 5 | warpwise scan
  warpwise reduce prices.csv --column price --op max
  warpwise sort keys.npy --descending -o sorted.npy
  warpwise top logits.npy -k 5 --axis -1 --indices
  warpwise histogram ages.txt --bins 10 --range 0 100
  warpwise check fill.ptx --kernel fill --grid 2 --block 64 --arg 'f32[128]=uninit'
  warpwise run ./my_cuda_program";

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
        job: AxisJob,
    },
    /// Print the sum, minimum or maximum
    Reduce {
        /// The operator
        #[arg(long, default_value = "sum")]
        op: Op,
        #[command(flatten)]
        job: AxisJob,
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
        job: AxisJob,
    },
    /// Print the greatest values in order; of equal ones, the earlier
    Top {
        /// How many
        #[arg(short, value_name = "K")]
        k: usize,
        /// Print the least instead
        #[arg(long)]
        smallest: bool,
        /// Print where each value was, counting from 0
        #[arg(long)]
        indices: bool,
        #[command(flatten)]
        job: AxisJob,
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
    /// Run a whole CUDA program on the CPU, and check its kernels, streams and memory
    #[command(after_help = run::HELP)]
    Run(run::Options),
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
