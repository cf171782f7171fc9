//! Writing bytes that come as the launch's own arguments. Unlike a copy from the host, that does not
//! wait, and a graph that captures it keeps the bytes.

use bytemuck::{Pod, Zeroable};

use super::tuning::THREADS;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{launch_bounds, thread_idx_x};
use crate::unrolled::own_of;

/// The bytes that one launch carries.
pub const BYTES: usize = THREADS as usize * size_of::<u64>();

/// The arguments of [`literal`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// Room for `len` bytes.
    pub output: Global<u8>,
    /// At most [`BYTES`].
    pub len: u64,
    /// The bytes, a word for each thread.
    pub words: [u64; THREADS as usize],
}

/// # Safety
/// One block of up to `THREADS` covers the words. Nothing else uses the output meanwhile.
#[inline(always)]
pub unsafe fn literal(params: Params) {
    launch_bounds::<THREADS, 1>();
    let bytes = own_of(&params.words, thread_idx_x()).to_le_bytes();
    for byte in 0..bytes.len() {
        let at = u64::from(thread_idx_x()) * bytes.len() as u64 + byte as u64;
        if at < params.len {
            params.output.at(at).write(bytes[byte]);
        }
    }
}
