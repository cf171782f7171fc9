//! A CUDA stream.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use cust::event::{Event, EventFlags};
use cust::stream::{Stream, StreamFlags};
use cust::sys;
use smallvec::SmallVec;

use super::{Doing, Gpu};
use crate::backend::{Function, Queue};
use crate::{Launch, Result};

pub struct GpuQueue {
    // Dropped first, while the context lives.
    stream: Stream,
    gpu: Arc<Gpu>,
}

impl GpuQueue {
    pub fn new(gpu: Arc<Gpu>) -> Result<Self> {
        let _caller = gpu.enter()?;
        let stream = Stream::new(StreamFlags::DEFAULT, None).doing("create a stream")?;
        Ok(Self { stream, gpu })
    }

    /// Makes a driver call on this stream.
    fn call(
        &self,
        operation: &str,
        call: impl FnOnce(sys::CUstream) -> sys::CUresult,
    ) -> Result<()> {
        let _caller = self.gpu.enter()?;
        call(self.stream.as_inner()).doing(operation)
    }
}

#[allow(clippy::missing_safety_doc, reason = "the trait states the contracts")]
impl Queue for GpuQueue {
    unsafe fn upload(&self, source: &[u8], target: u64) -> Result<()> {
        // SAFETY: the caller vouches for `target`, and `source` is borrowed until the copy has run.
        self.call("copy to the GPU", |stream| unsafe {
            sys::cuMemcpyHtoDAsync_v2(target, source.as_ptr().cast(), source.len(), stream)
        })?;
        self.synchronize()
    }

    unsafe fn download(&self, source: u64, target: &mut [u8]) -> Result<()> {
        // SAFETY: the caller vouches for `source`, and `target` is borrowed until the copy has run.
        self.call("copy from the GPU", |stream| unsafe {
            sys::cuMemcpyDtoHAsync_v2(target.as_mut_ptr().cast(), source, target.len(), stream)
        })?;
        self.synchronize()
    }

    unsafe fn copy(&self, source: u64, target: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        self.call("copy within the GPU", |stream| unsafe {
            sys::cuMemcpyDtoDAsync_v2(target, source, bytes, stream)
        })
    }

    unsafe fn fill(&self, target: u64, byte: u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        self.call("fill GPU memory", |stream| unsafe {
            sys::cuMemsetD8Async(target, byte, bytes, stream)
        })
    }

    unsafe fn launch(&self, function: Function, shape: Launch, arguments: &[&[u8]]) -> Result<()> {
        let arguments = arguments.iter().filter(|bytes| !bytes.is_empty());
        // Our own kernels take fewer, so their launches allocate nothing.
        let mut pointers: SmallVec<[*mut c_void; 8]> =
            arguments.map(|bytes| bytes.as_ptr().cast_mut().cast()).collect();
        let Launch { grid, block, shared_bytes, .. } = shape;
        // SAFETY: the caller keeps the kernel's contract, and the driver copies the arguments.
        self.call("launch a kernel", |stream| unsafe {
            sys::cuLaunchKernel(
                ptr::with_exposed_provenance_mut(function.0),
                grid[0],
                grid[1],
                grid[2],
                block[0],
                block[1],
                block[2],
                shared_bytes as u32,
                stream,
                pointers.as_mut_ptr(),
                ptr::null_mut(),
            )
        })
    }

    fn synchronize(&self) -> Result<()> {
        let _caller = self.gpu.enter()?;
        self.stream.synchronize().doing("finish the queued work")
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        let _caller = self.gpu.enter()?;
        let operation = "time the queued work";
        let start = Event::new(EventFlags::DEFAULT).doing(operation)?;
        let end = Event::new(EventFlags::DEFAULT).doing(operation)?;
        start.record(&self.stream).doing(operation)?;
        work()?;
        end.record(&self.stream).and_then(|()| end.synchronize()).doing(operation)?;
        end.elapsed(&start).doing(operation)
    }

    fn as_raw(&self) -> Option<*mut c_void> {
        Some(self.stream.as_inner().cast())
    }
}
