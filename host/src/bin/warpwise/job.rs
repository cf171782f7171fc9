//! The flags that the data commands share.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{Args, ValueEnum};

use crate::device::DeviceChoice;
use crate::files::Source;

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
    /// Take at most this much GPU memory, such as 2GiB; what does not fit goes in pieces
    #[arg(long, value_name = "SIZE")]
    pub memory_cap: Option<ByteSize>,
}

pub fn in_bytes(size: ByteSize) -> usize {
    size.as_u64().try_into().unwrap_or(usize::MAX)
}

/// What the commands take that can work along an axis.
#[derive(Args)]
pub struct AxisJob {
    /// Work along this axis of a .npy of any shape; -1 is the last
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub axis: Option<isize>,
    #[command(flatten)]
    pub job: Job,
}
