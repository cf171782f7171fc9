//! The one launch of a scan or a reduction along an axis.

use warpwise_emulator::Launch;
use warpwise_kernels::__private::axis::tile::Tiling;
use warpwise_kernels::__private::axis::tuning::{MAX_RESULT_BYTES, THREADS, run};
use warpwise_kernels::__private::axis::{Params, carry_bytes};
use warpwise_kernels::__private::{Indices, MAX_TILES, column_look_back_words};

use super::tiling::{self, Work};
use crate::error::{Error, Result};
use crate::kernels::Bound;
use crate::memory::{Operand, Span};
use crate::plans::shape::Axis;
use crate::plans::workspace::{Regions, Workspace};

/// The sizes of what a kernel holds.
#[derive(Clone, Copy)]
pub enum Sizes {
    Scan { input: usize, item: usize, output: usize },
    Reduce { input: usize, in_tile: usize, whole: usize },
}

impl Sizes {
    /// The tiling of an array that is not empty and its tiles, and the shared memory after the carries.
    fn tile(self, axis: Axis) -> ((Tiling, usize), usize) {
        let stage = |is_used: bool, run: usize, bytes: usize| {
            usize::from(is_used) * THREADS as usize * run * bytes
        };
        match self {
            Self::Scan { input, item, output } => {
                let (tiling, tiles) =
                    tiling::of_runs(axis, run(item), Work::Scan { output_bytes: output });
                let staged = stage(tiling.is_staged(), run(item), input.max(output));
                ((tiling, tiles), staged.max(stage(tiling.parts > 1, run(item), item)))
            }
            Self::Reduce { input, in_tile, .. } => {
                if let Some(long) = tiling::of_long_lines(axis, input) {
                    return (long, 0);
                }
                let work = Work::Reduce { most_lines: MAX_RESULT_BYTES / in_tile };
                let (tiling, tiles) = tiling::of_runs(axis, run(input), work);
                let lines = tiling.lines as usize * (tiling.folds * tiling.width) as usize;
                ((tiling, tiles), stage(tiling.is_staged(), run(input), input) + lines * in_tile)
            }
        }
    }
}

#[derive(Debug)]
pub struct Pipeline {
    pub axis: Axis,
    /// `None` if the array is empty.
    launch: Option<(Tiling, Launch)>,
    results: usize,
}

impl Pipeline {
    pub fn new(axis: Axis, sizes: Sizes) -> Result<(Self, Regions)> {
        let (results, carried) = match sizes {
            Sizes::Scan { item, .. } => (axis.items(), item),
            Sizes::Reduce { whole, .. } => (axis.lines(), whole),
        };
        if axis.items() == 0 {
            return Ok((Self { axis, launch: None, results }, Regions::stateless()));
        }
        let ((tiling, tiles), shared_bytes) = sizes.tile(axis);
        Error::check_limit("this axis", axis.items(), MAX_TILES * (axis.items() / tiles) as u64)?;
        let launch = Launch::linear(tiles as u32, THREADS)
            .with_shared_bytes(carry_bytes(carried) + shared_bytes);
        let regions = match tiling.parts {
            1 => Regions::stateless(),
            parts => Regions::with_chain_words(column_look_back_words(
                tiling.chains.into(),
                parts,
                tiling.width,
                carried,
            ) as usize),
        };
        Ok((Self { axis, launch: Some((tiling, launch)), results }, regions))
    }

    /// Checks the operands of a call.
    pub fn admit<'a, T, U>(
        &self,
        workspace: &Workspace,
        input: Span<'a, T>,
        output: Span<'a, U>,
    ) -> Result<(Operand<'a, T>, Operand<'a, U>)> {
        Ok((
            workspace.operand("the input", input, self.axis.items())?,
            workspace.operand("the output", output, self.results)?,
        ))
    }

    /// `exclusive` has the bits of the result of no items, for a scan that leaves each out of its own.
    ///
    /// # Safety
    /// The kernel has this pipeline's sizes and the operands' types. Those were admitted, and overlap
    /// only as the kernel allows.
    pub unsafe fn queue<T, U>(
        &self,
        workspace: &mut Workspace,
        kernel: &Bound<Params>,
        (input, output): (Operand<'_, T>, Operand<'_, U>),
        exclusive: Option<u64>,
    ) -> Result<()> {
        let Some((tiling, shape)) = self.launch else { return Ok(()) };
        let params = Params {
            input: input.untyped(),
            output: Indices { start: output.untyped(), bytes: size_of::<U>() as u64 },
            tiling,
            chain: workspace.chain(),
            nothing: exclusive.unwrap_or_default(),
            exclusive: exclusive.is_some().into(),
        };
        // SAFETY: the scratch covers the chains, and the caller vouches for the rest.
        workspace.queue(|stream| unsafe { kernel.launch(stream, shape, params) })
    }
}
