//! How a reduction deals its input out to blocks, and where their results meet.

use warpwise_emulator::Launch;
use warpwise_kernels::__private::Global;
use warpwise_kernels::__private::reduce::Params;
use warpwise_kernels::__private::reduce::tuning::MAX_GRID;
use warpwise_kernels::__private::shape::Policy;

use crate::memory::Region;
use crate::plans::workspace::{Regions, Workspace};

/// The scratch of a reduction whose operator has items `T`.
pub struct Spans<T> {
    /// How many blocks have ended.
    arrivals: Region<u32>,
    /// The result of each block.
    partials: Region<T>,
}

impl<T> Spans<T> {
    /// For up to `capacity` items, in tiles of at least `tile_len`.
    pub fn lay_out(capacity: usize, tile_len: usize) -> (Self, Regions) {
        let mut regions = Regions::new();
        let arrivals = regions.state(1);
        let partials = regions.room(capacity.div_ceil(tile_len).min(MAX_GRID));
        (Self { arrivals, partials }, regions)
    }

    /// The launch that reduces `len` items, and its first argument.
    pub fn launch<I, O>(
        &self,
        workspace: &Workspace,
        policy: Policy,
        (input, len): (Global<I>, usize),
        output: Global<O>,
    ) -> (Launch, Params<I, T, O>) {
        let span = len.div_ceil(policy.tile_len() * MAX_GRID).max(1) * policy.tile_len();
        let params = Params {
            input,
            len: len as u64,
            span: span as u64,
            partials: workspace.get(self.partials).pointer(),
            arrivals: workspace.get(self.arrivals).pointer(),
            output,
        };
        (Launch::linear(len.div_ceil(span).max(1) as u32, policy.threads), params)
    }
}
