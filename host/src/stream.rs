//! An ordered queue of work.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::backend::{Function, Queue};
use crate::ptx::Kernel;
use crate::{Device, Result};

/// A queue of work that a device does in order. Clones are the same queue.
///
/// Every buffer and plan belongs to one stream, and is used only through it. That order is what
/// makes it safe for a call to return while its kernels still run.
#[derive(Clone)]
pub struct Stream {
    queue: Arc<dyn Queue>,
    device: Device,
}

impl Stream {
    pub(crate) fn new(device: Device, queue: Box<dyn Queue>) -> Self {
        Self { queue: queue.into(), device }
    }

    /// The device that does the work.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Waits until all queued work is done.
    ///
    /// # Errors
    /// [`Error::Driver`](crate::Error::Driver) if some of it failed.
    pub fn synchronize(&self) -> Result<()> {
        self.queue.synchronize()
    }

    /// Waits for what `work` queues on this stream, and returns how long the device took over it.
    ///
    /// # Errors
    /// The error of `work`, or [`Error::Driver`](crate::Error::Driver).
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

    pub(crate) fn load(&self, kernel: Kernel<'static>) -> Result<Function> {
        self.device.backend.load(kernel)
    }
}

impl PartialEq for Stream {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.queue, &other.queue)
    }
}

impl Eq for Stream {}

impl fmt::Debug for Stream {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Stream").field("device", &self.device).finish_non_exhaustive()
    }
}
