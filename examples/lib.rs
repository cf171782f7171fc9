//! What the examples share.

use glam::Vec3;
use warpwise::{Device, Module, Result, Stream};
use warpwise_example_kernels::bvh::{Bounds, Branch, Leaf, Ray, Sphere};
use warpwise_example_kernels::n_body::Body;

include!("kernels/kernels.rs");

/// The example kernels, as `cargo xtask build-ptx` compiled them.
pub const PTX: &str = Kernels::PTX;

/// A stream on a GPU, or else under the checker.
pub fn stream() -> Result<Stream> {
    let device = match Device::gpu() {
        Err(error) if error.is_lack_of_gpu() => Device::checking(0),
        opened => opened?,
    };
    println!("on {}", device.info().name);
    device.stream()
}

/// A [`stream`], and the kernels for untyped launches.
pub fn open() -> Result<(Stream, Module)> {
    let stream = stream()?;
    let module = Module::from_ptx(stream.device(), PTX)?;
    Ok((stream, module))
}

/// `len` numbers below `bound` that look random, the same on every run.
pub fn scrambled(len: usize, bound: u32) -> Vec<u32> {
    (1..=len as u32).map(|index| (index.wrapping_mul(0x9e37_79b9) >> 7) % bound).collect()
}
