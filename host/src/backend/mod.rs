//! The seam between the pipelines and whatever runs their kernels.

pub mod cuda;
pub mod emulated;
pub mod metered;
mod transfer;

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use warpwise_emulator::Launch;

use crate::error::Result;
pub use transfer::{Timing, Transfer};

/// The target of the shipped PTX.
const OLDEST_GPU: (u32, u32) = (7, 5);

/// What a device is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The index that [`Device::cuda`](crate::Device::cuda) takes. It is 0 for the emulator.
    pub index: usize,
    /// The model's name.
    pub name: String,
    /// Major and minor: `(9, 0)` for an H100.
    pub compute_capability: (u32, u32),
    /// All of its memory, free or not.
    pub memory_bytes: usize,
    /// The number of multiprocessors.
    pub multiprocessors: usize,
    /// The most shared memory that one block can have.
    pub shared_bytes_per_block: usize,
    /// Whether kernels run on the CPU.
    pub is_emulator: bool,
}

/// An entry point, and the module that holds it.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub name: &'a str,
    pub ptx: &'a str,
}

/// A loaded kernel. It is valid while its backend lives.
#[derive(Clone, Copy, Debug)]
pub struct Function(usize);

/// A device.
pub trait Backend: Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// Compiles the kernel on first use. Modules are found by the address of their text, so that
    /// must live as long as the backend is in use.
    fn load(&self, code: Code<'_>) -> Result<Function>;

    /// # Safety
    /// A [`QueueKind::Borrowed`] stream outlives the queue.
    unsafe fn open_queue(self: Arc<Self>, kind: QueueKind) -> Result<Box<dyn Queue>>;

    /// Gives up what it keeps for transfers.
    fn release(&self) {}
}

/// How a queue gets on with the rest of the process.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum QueueKind {
    /// It takes turns with the default stream, and the host waits for it before freeing memory.
    Blocking,
    /// It does neither.
    NonBlocking,
    /// The caller's `CUstream`. The host does not wait for it either.
    Borrowed(*mut c_void),
}

/// Work that a device does in order.
pub trait Queue: Send + Sync {
    /// Returns the address of `bytes > 0` uninitialised bytes, aligned to 256, for work that is
    /// queued from now on.
    fn allocate(&self, bytes: usize) -> Result<u64>;

    /// Frees memory once the work queued so far has run.
    ///
    /// # Safety
    /// `address` came from a queue of this device, and only that work still uses it.
    unsafe fn free(&self, address: u64);

    /// Returns when the transfers have run.
    ///
    /// # Safety
    /// The device's side of each may be read or written at that time.
    unsafe fn transfer(&self, transfers: &mut [Transfer<'_>], timing: Timing) -> Result<()>;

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

    /// Makes later work wait for what is queued by now on `other`, a queue of the same device.
    fn wait_for(&self, other: &dyn Queue) -> Result<()>;

    /// How long the device takes over what `work` queues.
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration>;

    /// The `CUstream`, if this is one.
    fn as_raw(&self) -> Option<*mut c_void>;
}
