//! The time of the link alone: copies between pinned memory and the GPU.

use std::ffi::c_void;
use std::ptr;

use anyhow::{Context as _, Result, ensure};
use cust::context::Context;
use cust::sys::{self, CUresult};
use warpwise::{Buffer, Device, Stream};

/// More is copied through the same memory several times, as pinning it would take minutes.
const BYTES: usize = 1 << 30;

pub struct PinnedCopies {
    host: *mut c_void,
    device: Buffer<u8>,
    stream: Stream,
    /// It stays current on this thread.
    _context: Context,
}

impl PinnedCopies {
    pub fn new(gpu: &Device) -> Result<Self> {
        let _context = Context::new(cust::device::Device::get_device(gpu.info().index as u32)?)?;
        let (stream, mut host) = (gpu.non_blocking_stream()?, ptr::null_mut());
        let device = Buffer::zeroed(&gpu.stream()?, BYTES)?;
        // SAFETY: writes one address.
        check(unsafe { sys::cuMemAllocHost_v2(&mut host, BYTES) })
            .context("could not pin memory")?;
        Ok(Self { host, device, stream, _context })
    }

    /// Copies so many bytes to the GPU, then so many back, and waits once.
    pub fn run(&self, [up, down]: [usize; 2]) -> Result<()> {
        let (device, stream) =
            (self.device.as_slice().address(), self.stream.as_raw().context("no GPU")?);
        let parts = |bytes: usize| (0..bytes).step_by(BYTES).map(move |at| BYTES.min(bytes - at));
        // SAFETY: both sides have `BYTES`, and what they hold does not matter.
        unsafe {
            parts(up).try_for_each(|len| {
                check(sys::cuMemcpyHtoDAsync_v2(device, self.host, len, stream.cast()))
            })?;
            parts(down).try_for_each(|len| {
                check(sys::cuMemcpyDtoHAsync_v2(self.host, device, len, stream.cast()))
            })?;
        }
        Ok(self.stream.synchronize()?)
    }
}

impl Drop for PinnedCopies {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and the driver waits for any copy that uses it.
        unsafe { sys::cuMemFreeHost(self.host) };
    }
}

fn check(result: CUresult) -> Result<()> {
    ensure!(result == CUresult::CUDA_SUCCESS, "the driver reports {result:?}");
    Ok(())
}
