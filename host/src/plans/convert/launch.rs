//! The one launch, for slices and for other plans.

use bytemuck::Zeroable;
use warpwise_emulator::Launch;
use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::convert::entry::Convert;
use warpwise_kernels::__private::convert::tuning::{ROWS, THREADS};
use warpwise_kernels::__private::convert::{Format, Params};
use warpwise_kernels::__private::count::Count;

use crate::device::{Device, Stream};
use crate::error::Result;
use crate::kernels::{Describe, shipped};

/// Items, and their type.
type Array = (Global<()>, Format);

pub fn load(device: &Device) -> Result<()> {
    shipped::<Convert>().load(device)
}

/// # Safety
/// Both hold `len` items for the stream, and are the same or apart.
pub unsafe fn cast(
    stream: &Stream,
    (input, from): Array,
    (output, to): Array,
    (len, count): (usize, Count),
) -> Result<()> {
    // SAFETY: the caller vouches for the items.
    unsafe { launch(stream, Params { input, output, from, to, count, ..Params::zeroed() }, len) }
}

/// Gives items of this width the low `bits`.
///
/// # Safety
/// `output` holds `len` items for the stream.
pub unsafe fn fill(
    stream: &Stream,
    output: Global<()>,
    (bytes, bits): (usize, u64),
    len: usize,
) -> Result<()> {
    let to = Format { bytes: bytes as u16, ..Format::zeroed() };
    // SAFETY: the caller vouches for the items.
    unsafe { launch(stream, Params { output, from: to, to, first: bits, ..Params::zeroed() }, len) }
}

/// # Safety
/// As for [`fill`].
pub unsafe fn iota(stream: &Stream, (output, to): Array, first: u64, len: usize) -> Result<()> {
    let from = u64::DESCRIPTION.format;
    // SAFETY: the caller vouches for the items.
    unsafe { launch(stream, Params { output, from, to, first, step: 1, ..Params::zeroed() }, len) }
}

/// # Safety
/// The `params` have `len` items.
unsafe fn launch(stream: &Stream, params: Params, len: usize) -> Result<()> {
    if len == 0 {
        return Ok(());
    }
    let shape = Launch::linear(len.div_ceil(THREADS as usize * ROWS) as u32, THREADS);
    // SAFETY: the blocks cover the items, and the caller vouches for those.
    unsafe {
        shipped::<Convert>().launch(stream, shape, (Params { len: len as u64, ..params }, ()))
    }
}
