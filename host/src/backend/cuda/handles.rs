//! The driver's streams, events and pinned memory. Each is made and dropped with its context current.

use std::mem::MaybeUninit;
use std::{ptr, slice};

use cust::sys::{self, CUevent_flags, CUresult, CUstream_flags};

use super::driver::Doing;
use crate::error::{Error, Result};

pub fn create_stream(flags: CUstream_flags) -> Result<sys::CUstream> {
    const DEFAULT_PRIORITY: i32 = 0;
    let mut stream = ptr::null_mut();
    // SAFETY: writes one handle.
    unsafe { sys::cuStreamCreateWithPriority(&mut stream, flags as u32, DEFAULT_PRIORITY) }
        .doing("create a stream")?;
    Ok(stream)
}

/// A stream that takes turns with no other.
pub struct SideStream(pub sys::CUstream);

impl SideStream {
    pub fn new() -> Result<Self> {
        create_stream(CUstream_flags::CU_STREAM_NON_BLOCKING).map(Self)
    }
}

impl Drop for SideStream {
    fn drop(&mut self) {
        // SAFETY: the stream is ours.
        unsafe { sys::cuStreamDestroy_v2(self.0) };
    }
}

/// `cust`'s events can be recorded only on streams that it owns.
pub struct Event(pub sys::CUevent);

impl Event {
    pub fn new(flags: CUevent_flags, operation: &str) -> Result<Self> {
        let mut event = ptr::null_mut();
        // SAFETY: writes one handle.
        unsafe { sys::cuEventCreate(&mut event, flags as u32) }.doing(operation)?;
        Ok(Self(event))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is ours.
        unsafe { sys::cuEventDestroy_v2(self.0) };
    }
}

/// Host memory that the GPU can read and write by itself.
pub struct Pinned {
    start: *mut u8,
    len: usize,
}

impl Pinned {
    pub fn new(len: usize) -> Result<Self> {
        let mut start = ptr::null_mut();
        // SAFETY: writes one address.
        match unsafe { sys::cuMemAllocHost_v2(&mut start, len) } {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Err(Error::OutOfHostMemory { needed: len }),
            result => result.doing("pin host memory"),
        }?;
        Ok(Self { start: start.cast(), len })
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }

    /// # Safety
    /// No copy is using them.
    pub unsafe fn bytes(&mut self) -> &mut [MaybeUninit<u8>] {
        // SAFETY: they are allocated, and the caller vouches for the rest.
        unsafe { slice::from_raw_parts_mut(self.start.cast(), self.len) }
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: the memory is ours, and the driver waits for any copy that uses it.
        unsafe { sys::cuMemFreeHost(self.start.cast()) };
    }
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for SideStream {}
// SAFETY: as above, and from several at once.
unsafe impl Sync for SideStream {}
// SAFETY: as for a stream.
unsafe impl Send for Event {}
// SAFETY: it owns its bytes.
unsafe impl Send for Pinned {}
