//! A copy from the host that does not wait.

use bytemuck::{Pod, Zeroable, bytes_of_mut, cast_slice};
use warpwise_emulator::Launch;
use warpwise_kernels::__private::arrays::entry::Literal;
use warpwise_kernels::__private::arrays::literal::{BYTES, Params};

use crate::error::{Error, Result};
use crate::kernels::shipped;
use crate::memory::SliceMut;

/// Beyond this, the launches would take longer than a wait usually does.
const MAX_BYTES: usize = 64 << 10;

/// Replaces the items of `target`. Up to 64 KB it only queues kernels, which a graph can capture.
///
/// # Errors
/// As for [`SliceMut::copy_from_host`].
pub fn write<T: Pod>(mut target: SliceMut<'_, T>, source: &[T]) -> Result<()> {
    Error::check_len("the source", target.len(), source.len())?;
    if size_of_val(source) > MAX_BYTES {
        return target.copy_from_host(source);
    }
    let (span, bytes): (_, &[u8]) = (target.span, cast_slice(source));
    bytes.chunks(BYTES).zip((0..).step_by(BYTES)).try_for_each(|(bytes, offset)| {
        let output = span.untyped().cast().at(offset);
        let mut params = Params { output, len: bytes.len() as u64, ..Params::zeroed() };
        bytes_of_mut(&mut params.words)[..bytes.len()].copy_from_slice(bytes);
        let shape = Launch::linear(1, bytes.len().div_ceil(size_of::<u64>()) as u32);
        // SAFETY: a span is in bounds for its stream, and the lengths agree.
        unsafe { shipped::<Literal>().launch(span.stream, shape, (params, ())) }
    })
}
