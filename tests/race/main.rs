//! `race peers.so`: times the user's code, in plans and in a kernel, and verifies the results.

mod maps;
mod n_body;
mod peers;
mod sorts;
mod support;
mod wide;

use anyhow::{Context, Result};
use warpwise::Device;

use self::peers::Peers;
use self::support::TIMED_CALLS;

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).context("give the path of a build of peers.cu")?;
    // SAFETY: the user vouches for the file.
    let peers = unsafe { Peers::load(path.as_ref()) }?;
    let stream = Device::gpu()?.stream()?;
    let card = &stream.device().info().name;
    println!("{card}, CUB {}, medians of {TIMED_CALLS} calls\n", peers.cub_version);
    sorts::race(&stream, &peers)?;
    println!();
    n_body::race(&stream, &peers)?;
    println!();
    maps::race(&stream)?;
    println!();
    wide::race(&stream)
}
