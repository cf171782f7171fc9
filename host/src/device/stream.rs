//! An ordered queue of work.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::open::Device;
use crate::backend::{Queue, QueueKind};
use crate::error::{Error, Result};

/// A queue of work that a device does in order. Clones are the same queue.
///
/// Every buffer and plan belongs to one stream, and is used only through it. That order is what
/// makes it safe for a call to return while its kernels still run.
///
/// | From | Takes turns with the default stream | Dropping a buffer or a plan waits |
/// |---|---|---|
/// | [`Device::stream`] | Yes | Yes |
/// | [`Device::non_blocking_stream`] | No | No |
/// | [`Stream::from_raw`] | As its owner made it | No |
///
/// The last two take memory from the device's current pool, and give it back in the order of the
/// stream. On a GPU that has no pools, as with a driver from before CUDA 11.2, they wait too.
#[derive(Clone)]
pub struct Stream {
    queue: Arc<dyn Queue>,
    /// The address of its `CUstream`, by which two streams of one device are the same.
    handle: Option<usize>,
    device: Device,
}

impl Device {
    /// Creates a stream, whose work may overlap that of other streams. It takes turns with CUDA's
    /// default stream.
    ///
    /// # Errors
    /// [`Error::Driver`].
    pub fn stream(&self) -> Result<Stream> {
        // SAFETY: nothing is borrowed.
        unsafe { Stream::open(self, QueueKind::Blocking) }
    }

    /// Creates a stream that does not take turns with CUDA's default stream, and whose buffers and
    /// plans are dropped without waiting.
    ///
    /// # Errors
    /// [`Error::Driver`].
    pub fn non_blocking_stream(&self) -> Result<Stream> {
        // SAFETY: nothing is borrowed.
        unsafe { Stream::open(self, QueueKind::NonBlocking) }
    }
}

impl Stream {
    /// Borrows a `CUstream` or `cudaStream_t` that the caller owns. Null is the default stream, and
    /// the only one that the emulator has. Streams of one device with the same handle are equal.
    ///
    /// # Errors
    /// [`Error::ForeignStream`] unless the stream is in the device's primary context.
    ///
    /// # Safety
    /// The handle is valid until this stream, its clones, its buffers and its plans have all been
    /// dropped. If it is `CU_STREAM_PER_THREAD`, they stay on this thread.
    pub unsafe fn from_raw(device: &Device, stream: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle.
        let borrowed = unsafe { Self::open(device, QueueKind::Borrowed(stream)) }?;
        Ok(Self { handle: Some(stream.addr()), ..borrowed })
    }

    /// # Safety
    /// A borrowed stream outlives this one and its clones.
    unsafe fn open(device: &Device, kind: QueueKind) -> Result<Self> {
        // SAFETY: the contract is the same.
        let queue = unsafe { Arc::clone(device.backend()).open_queue(kind) }?;
        Ok(Self::of(device, queue.into()))
    }

    /// The queue is of that device.
    pub(crate) fn of(device: &Device, queue: Arc<dyn Queue>) -> Self {
        let handle = queue.as_raw().map(<*mut c_void>::addr);
        Self { queue, handle, device: device.clone() }
    }

    /// The device that does the work.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Waits until all queued work is done.
    ///
    /// # Errors
    /// [`Error::Driver`] if some of it failed.
    pub fn synchronize(&self) -> Result<()> {
        self.queue.synchronize()
    }

    /// Makes the work that is queued here from now on wait for all that `other` has by now. The host
    /// does not wait.
    ///
    /// # Errors
    /// [`Error::ForeignStream`] unless both come from one [`Device`], or [`Error::Driver`].
    pub fn wait_for(&self, other: &Self) -> Result<()> {
        if !self.device.is(&other.device) {
            return Err(Error::ForeignStream);
        }
        self.queue.wait_for(other.queue())
    }

    /// Waits for what `work` queues on this stream, and returns how long the device took over it.
    ///
    /// # Errors
    /// The error of `work`, or [`Error::Driver`].
    pub fn time(&self, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
        self.queue.time(&mut work)
    }

    /// The `CUstream`, for queueing another library's work in order with ours. `None` if the device
    /// is not a GPU.
    pub fn as_raw(&self) -> Option<*mut c_void> {
        self.queue.as_raw()
    }

    pub(crate) fn queue(&self) -> &dyn Queue {
        &*self.queue
    }
}

impl PartialEq for Stream {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.queue, &other.queue)
            || self.handle.is_some() && self.handle == other.handle && self.device.is(&other.device)
    }
}

impl Eq for Stream {}

impl fmt::Debug for Stream {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Stream").field("device", &self.device).finish_non_exhaustive()
    }
}
