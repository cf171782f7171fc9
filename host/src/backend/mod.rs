//! The seam between the pipelines and whatever runs their kernels.

pub mod cuda;
pub mod emulated;

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use crate::ptx::Kernel;
use crate::{DeviceInfo, Launch, Result};

/// The target of the shipped PTX.
const OLDEST_GPU: (u32, u32) = (7, 5);

/// A loaded kernel. It is valid while its backend lives.
#[derive(Clone, Copy, Debug)]
pub struct Function(usize);

/// A device.
pub trait Backend: Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// Compiles the kernel on first use. Modules are found by the address of their text, so that
    /// must live as long as the backend is in use.
    fn load(&self, kernel: Kernel<'_>) -> Result<Function>;

    /// Returns the address of `bytes > 0` uninitialised bytes, aligned to 256.
    fn allocate(&self, bytes: usize) -> Result<u64>;

    /// # Safety
    /// `address` came from `allocate`, and nothing uses it any more.
    unsafe fn free(&self, address: u64);

    fn open_queue(self: Arc<Self>) -> Result<Box<dyn Queue>>;
}

/// Work that a device does in order.
pub trait Queue: Send + Sync {
    /// Returns when `source` has been read.
    ///
    /// # Safety
    /// As many bytes at `target` may be written.
    unsafe fn upload(&self, source: &[u8], target: u64) -> Result<()>;

    /// Returns when `target` has been filled.
    ///
    /// # Safety
    /// As many bytes at `source` may be read.
    unsafe fn download(&self, source: u64, target: &mut [u8]) -> Result<()>;

    /// # Safety
    /// The two ranges are apart, and stay valid until the copy has run.
    unsafe fn copy(&self, source: u64, target: u64, bytes: usize) -> Result<()>;

    /// # Safety
    /// The range stays valid until the fill has run.
    unsafe fn fill(&self, target: u64, byte: u8, bytes: usize) -> Result<()>;

    /// An empty argument stands for a zero-sized type, and takes no parameter.
    ///
    /// # Safety
    /// The launch and its arguments keep the kernel's contract until it has run.
    unsafe fn launch(&self, function: Function, shape: Launch, arguments: &[&[u8]]) -> Result<()>;

    fn synchronize(&self) -> Result<()>;

    /// How long the device takes over what `work` queues.
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration>;

    /// The `CUstream`, if this is one.
    fn as_raw(&self) -> Option<*mut c_void>;
}
