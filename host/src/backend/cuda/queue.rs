//! A CUDA stream.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use cust::memory::mem_get_info;
use cust::sys::{self, CUevent_flags, CUresult, CUstream_flags};
use smallvec::SmallVec;
use warpwise_emulator::Launch;

use super::context::PrimaryContext;
use super::driver::{self, Doing};
use super::handles::{Event, create_stream};
use super::link::{DOWNLOADING, Link, UPLOADING};
use crate::backend::transfer::{Timing, Transfer, placed};
use crate::backend::{Function, Queue, QueueKind};
use crate::error::{Error, Result};

/// Up to this, the driver copies ordinary memory as fast as the [`Link`] does.
const MAX_DIRECT_BYTES: usize = 32 << 10;

/// What a queue knows of its GPU.
pub struct Owner {
    pub context: Arc<PrimaryContext>,
    pub link: Arc<Link>,
    pub memory_bytes: usize,
    pub has_memory_pools: bool,
}

pub struct GpuQueue {
    stream: sys::CUstream,
    is_borrowed: bool,
    /// Whether memory is allocated and freed in the order of the stream, with no wait.
    is_stream_ordered: bool,
    gpu: Owner,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for GpuQueue {}
// SAFETY: as above, and from several at once.
unsafe impl Sync for GpuQueue {}

impl GpuQueue {
    /// # Safety
    /// A borrowed stream outlives the queue.
    pub unsafe fn open(gpu: Owner, kind: QueueKind) -> Result<Self> {
        let _caller = gpu.context.enter()?;
        let stream = match kind {
            QueueKind::Blocking => create_stream(CUstream_flags::CU_STREAM_DEFAULT)?,
            QueueKind::NonBlocking => create_stream(CUstream_flags::CU_STREAM_NON_BLOCKING)?,
            QueueKind::Borrowed(stream) => {
                let mut context = ptr::null_mut();
                // SAFETY: the caller vouches for the stream, and this writes one handle.
                unsafe { sys::cuStreamGetCtx(stream.cast(), &mut context) }
                    .doing("find the stream's context")?;
                if context != gpu.context.as_raw() {
                    return Err(Error::ForeignStream);
                }
                stream.cast()
            }
        };
        let is_borrowed = matches!(kind, QueueKind::Borrowed(_));
        let is_stream_ordered = gpu.has_memory_pools && kind != QueueKind::Blocking;
        Ok(Self { stream, is_borrowed, is_stream_ordered, gpu })
    }

    /// Makes a driver call on this stream.
    fn call(&self, operation: &str, call: impl FnOnce(sys::CUstream) -> CUresult) -> Result<()> {
        let _caller = self.gpu.context.enter()?;
        call(self.stream).doing(operation)
    }

    /// # Safety
    /// Both sides may be used until the stream has been waited for.
    unsafe fn queue_transfer(&self, transfer: &mut Transfer<'_>) -> Result<()> {
        match transfer {
            Transfer::Upload { sources, target } => {
                placed(sources, *target).try_for_each(|(source, target)| {
                    // SAFETY: the caller vouches for both sides.
                    self.call(UPLOADING, |stream| unsafe {
                        sys::cuMemcpyHtoDAsync_v2(
                            target,
                            source.as_ptr().cast(),
                            source.len(),
                            stream,
                        )
                    })
                })
            }
            // SAFETY: as above.
            Transfer::Download { source, target } => self.call(DOWNLOADING, |stream| unsafe {
                sys::cuMemcpyDtoHAsync_v2(target.as_mut_ptr().cast(), *source, target.len(), stream)
            }),
        }
    }
}

impl Drop for GpuQueue {
    fn drop(&mut self) {
        if !self.is_borrowed {
            // SAFETY: the stream is ours. The driver keeps it until its work has run.
            let _ =
                self.call("destroy a stream", |stream| unsafe { sys::cuStreamDestroy_v2(stream) });
        }
    }
}

#[allow(clippy::missing_safety_doc, reason = "the trait states the contracts")]
impl Queue for GpuQueue {
    fn allocate(&self, bytes: usize) -> Result<u64> {
        let _caller = self.gpu.context.enter()?;
        if bytes <= self.gpu.memory_bytes {
            let mut address = 0;
            // SAFETY: each writes one address.
            let result = unsafe {
                match self.is_stream_ordered {
                    true => sys::cuMemAllocAsync(&mut address, bytes, self.stream),
                    false => sys::cuMemAlloc_v2(&mut address, bytes),
                }
            };
            if result != CUresult::CUDA_ERROR_OUT_OF_MEMORY {
                return result.doing("allocate GPU memory").map(|()| address);
            }
        }
        let (free, _) = mem_get_info().doing("measure free GPU memory")?;
        Err(Error::OutOfMemory { needed: bytes, free })
    }

    unsafe fn free(&self, address: u64) {
        // SAFETY: the stream's earlier work is the last to use the memory. Either call frees memory
        // of either kind.
        let freed = self.call("free GPU memory", |stream| unsafe {
            if self.is_stream_ordered {
                return sys::cuMemFreeAsync(address, stream);
            }
            // If this fails, the stream has stopped all the same.
            sys::cuStreamSynchronize(stream);
            sys::cuMemFree_v2(address)
        });
        if let Err(error) = freed {
            log::warn!("{error}");
        }
    }

    unsafe fn transfer(&self, transfers: &mut [Transfer<'_>], timing: Timing) -> Result<()> {
        let _caller = self.gpu.context.enter()?;
        let bytes = transfers.iter().map(Transfer::bytes).sum();
        if bytes <= MAX_DIRECT_BYTES {
            // SAFETY: the caller vouches for the device's side, and the wait comes even after an error.
            let queued = transfers.iter_mut().try_for_each(|it| unsafe { self.queue_transfer(it) });
            return queued.and(self.synchronize());
        }
        if timing == Timing::InOrder {
            self.synchronize()?;
        }
        // SAFETY: the context is current, and the caller vouches for the transfers.
        unsafe { self.gpu.link.carry(transfers, bytes) }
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
        let Launch { grid: [x, y, z], block: [i, j, k], shared_bytes, .. } = shape;
        let (function, shared) =
            (ptr::with_exposed_provenance_mut(function.0), shared_bytes as u32);
        let pointers = pointers.as_mut_ptr();
        // SAFETY: the caller keeps the kernel's contract, and the driver copies the arguments.
        self.call("launch a kernel", |stream| unsafe {
            match shape.cluster {
                Some(cluster) => {
                    driver::launch_in_clusters(function, shape, cluster, stream, pointers)
                }
                None if shape.is_cooperative => sys::cuLaunchCooperativeKernel(
                    function, x, y, z, i, j, k, shared, stream, pointers,
                ),
                None => {
                    let extra = ptr::null_mut();
                    sys::cuLaunchKernel(function, x, y, z, i, j, k, shared, stream, pointers, extra)
                }
            }
        })
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        self.call("finish the queued work", |stream| unsafe { sys::cuStreamSynchronize(stream) })
    }

    fn wait_for(&self, other: &dyn Queue) -> Result<()> {
        const OPERATION: &str = "order two streams";
        let _caller = self.gpu.context.enter()?;
        let other = other.as_raw().expect("a GPU's queue is a stream");
        let event = Event::new(CUevent_flags::CU_EVENT_DISABLE_TIMING, OPERATION)?;
        // SAFETY: the streams and the event are alive, and the driver keeps the event while it is needed.
        unsafe {
            sys::cuEventRecord(event.0, other.cast()).doing(OPERATION)?;
            sys::cuStreamWaitEvent(self.stream, event.0, 0).doing(OPERATION)
        }
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        let _caller = self.gpu.context.enter()?;
        let timer = || Event::new(CUevent_flags::CU_EVENT_DEFAULT, TIMING);
        let (start, end, mut milliseconds) = (timer()?, timer()?, 0.0);
        // SAFETY: the stream and the events are alive, and the last call writes one float.
        unsafe {
            sys::cuEventRecord(start.0, self.stream).doing(TIMING)?;
            work()?;
            sys::cuEventRecord(end.0, self.stream).doing(TIMING)?;
            sys::cuEventSynchronize(end.0).doing(TIMING)?;
            sys::cuEventElapsedTime(&mut milliseconds, start.0, end.0).doing(TIMING)?;
        }
        Ok(Duration::from_secs_f64(f64::from(milliseconds) / 1e3))
    }

    fn as_raw(&self) -> Option<*mut c_void> {
        Some(self.stream.cast())
    }
}

const TIMING: &str = "time the queued work";
