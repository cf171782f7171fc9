//! `race merge_sort.so`: times the plans that take the user's code, and verifies their results.

mod cub;
mod maps;
mod sorts;
mod support;

use anyhow::{Context, Result};
use warpwise::Device;

use self::cub::Cub;
use self::support::TIMED_CALLS;

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).context("give the path of a build of merge_sort.cu")?;
    // SAFETY: the user vouches for the file.
    let cub = unsafe { Cub::load(path.as_ref()) }?;
    let stream = Device::gpu()?.stream()?;
    let card = &stream.device().info().name;
    println!("{card}, CUB {}, medians of {TIMED_CALLS} calls\n", cub.version);
    sorts::race(&stream, &cub)?;
    println!();
    maps::race(&stream)
}
