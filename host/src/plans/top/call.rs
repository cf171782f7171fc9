//! What each route of a top-k is given.

use bytemuck::Zeroable;
use warpwise_kernels::__private::lines::Lines;
use warpwise_kernels::__private::top::Params;
use warpwise_kernels::__private::{Global, Indices};

use crate::kernels::Element;
use crate::plans::order::Ranking;

/// Any number does. It is fixed so that a call takes the same time on every run.
pub const SEED: u64 = 0x5eed;

/// One call. Its memory is the stream's, and its outputs are apart from all else.
#[derive(Clone, Copy)]
pub struct Call {
    /// Any segments are listed.
    pub lines: Lines,
    pub keys: Global<()>,
    /// The items of all lines, and at least one.
    pub len: usize,
    /// From 1 to the length of an even line.
    pub k: usize,
    /// Room for `k` items of each line, or null.
    pub best: Global<()>,
    /// The same for their indices.
    pub indices: Indices,
    /// The room of either.
    pub results: usize,
    pub order: Ranking,
}

impl Call {
    /// Its own part of the arguments of the kernels for long lines.
    pub fn params<K: Element>(&self) -> Params {
        Params {
            lines: self.lines,
            keys: self.keys,
            best: self.best,
            indices: self.indices,
            recoding: self.order.recoding::<K>(),
            seed: SEED,
            k: self.k as u32,
            ..Params::zeroed()
        }
    }
}
