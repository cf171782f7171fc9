//! What each route of a top-k is given.

use warpwise_kernels::__private::lines::Lines;
use warpwise_kernels::__private::{Global, Indices};

use crate::plans::order::Order;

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
    pub order: Order,
}
