//! Quantiles and medians of sorted lines.

use warpwise_emulator::Launch;
use warpwise_kernels::__private::arrays::blend::{Params, Query};
use warpwise_kernels::__private::arrays::entry::Blend;
use warpwise_kernels::__private::arrays::tuning::THREADS;

use crate::error::{Error, Result};
use crate::kernels::{Element, shipped};
use crate::memory::{Extent, Operand, Slice, SliceMut};
use crate::plans::convert;
use crate::plans::shape::Axis;

/// Queues writing, for each of the `queries`, a result of each `sorted` line. `table` is room for them.
///
/// # Errors
/// [`Error::NoSuchPlace`], or those of any plan's [arguments](Error#arguments).
pub fn blend<T: Element, U: Element>(
    (sorted, axis): (Slice<'_, T>, Axis),
    (queries, table): (&[Query], SliceMut<'_, Query>),
    output: SliceMut<'_, U>,
) -> Result<()> {
    let (stream, len) = (sorted.span.stream, axis.line_len());
    if let Some(k) = queries.iter().flat_map(|query| query.places).find(|&k| k >= len as u64) {
        return Err(Error::NoSuchPlace { k: k as usize, len });
    }
    let input = Operand::new("the input", sorted.span, stream, axis.items())?;
    let room = Operand::new("the table", table.span, stream, queries.len())?;
    let output = Operand::new("the output", output.span, stream, queries.len() * axis.lines())?;
    Extent::check_outputs([Some(input.extent)], [Some(room.extent), Some(output.extent)])?;
    if output.len() == 0 {
        return Ok(());
    }
    convert::write(table, queries)?;
    let params = Params {
        lines: axis.describe(),
        input: input.untyped(),
        from: T::DESCRIPTION.format,
        queries: room.pointer(),
        len: output.len() as u64,
        output: output.untyped(),
        to: U::DESCRIPTION.format,
    };
    let shape = Launch::linear(output.len().div_ceil(THREADS as usize) as u32, THREADS);
    // SAFETY: the operands and the places were checked.
    unsafe { shipped::<Blend>().launch(stream, shape, (params, ())) }
}
