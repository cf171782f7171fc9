//! The device that all calls on host slices share, and what they keep on it.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::station::Offload;
use crate::device::Device;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;

/// It stays open, since opening a device is slow.
static SHARED: OnceLock<Offload> = OnceLock::new();
/// Setting it opens no device. Its lock is held while one is opened.
static CAP: Mutex<Option<usize>> = Mutex::new(None);

pub fn shared() -> Result<&'static Offload> {
    if let Some(offload) = SHARED.get() {
        return Ok(offload);
    }
    let cap = cap();
    if SHARED.get().is_none() {
        let opened = Offload::new(&Device::auto()?)?;
        opened.set_memory_cap(*cap);
        _ = SHARED.set(opened);
    }
    shared()
}

/// Limits the GPU memory that calls on host slices take, together. At first, and after `None`, they take
/// what is free. Buffers and plans of your own do not count, nor do the CUDA context and the kernels.
///
/// A call that does not fit goes in pieces if it can, and else fails with [`Error::OverMemoryCap`].
/// Under a cap, the calls of several threads take turns.
///
/// ```
/// warpwise::set_memory_cap(Some(100_000));
/// let ones = vec![1u32; 200_000];
/// assert_eq!(warpwise::reduce(&ones, warpwise::Sum)?, 200_000);
/// # warpwise::set_memory_cap(None);
/// # Ok::<(), warpwise::Error>(())
/// ```
pub fn set_memory_cap(bytes: Option<usize>) {
    let mut cap = cap();
    *cap = bytes;
    if let Some(offload) = SHARED.get() {
        offload.set_memory_cap(bytes);
    }
}

/// Gives up what calls on host slices keep for the next: at most 64 MiB of GPU memory, 64 MiB of pinned
/// host memory and 15 sleeping threads. The device stays open, with its kernels. It may wait for all the
/// GPU's work.
pub fn release_memory() {
    if let Some(offload) = SHARED.get() {
        offload.release_memory();
    }
}

fn cap() -> MutexGuard<'static, Option<usize>> {
    CAP.lock().unwrap_or_else(PoisonError::into_inner)
}
