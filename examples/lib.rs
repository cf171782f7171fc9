//! What the examples share.

use warpwise::{Device, Module, Result, Stream};

/// The example kernels, as `cargo xtask build-ptx` compiled them.
pub const PTX: &str = include_str!("kernels/kernels.ptx");

/// A stream and the kernels: on a GPU, or else under the checker.
pub fn open() -> Result<(Stream, Module)> {
    let device = match Device::gpu() {
        Err(error) if error.is_lack_of_gpu() => Device::checking(0),
        opened => opened?,
    };
    println!("on {}", device.info().name);
    Ok((device.stream()?, Module::from_ptx(&device, PTX)?))
}

/// `len` numbers below `bound` that look random, the same on every run.
pub fn scrambled(len: usize, bound: u32) -> Vec<u32> {
    (1..=len as u32).map(|index| (index.wrapping_mul(0x9e37_79b9) >> 7) % bound).collect()
}
