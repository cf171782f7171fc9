//! Reduction in one launch: each block reduces a span, and the last to finish reduces the results.

pub mod entry;
pub mod tuning;

use core::ops::Range;

use crate::grid::source::Source;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, thread_idx_x};
use crate::intrinsics::warp::{WARP_SIZE, warp_id};
use crate::kernels::conversion::{Conversion, Unchanged};
use crate::kernels::count::Count;
use crate::kernels::entry::params;
use crate::warp::tile;
use crate::{Block, Monoid, Warp};

/// The most registers, in bytes, that a thread fills with other blocks' results.
const PARTIAL_BYTES: usize = 128;

params! {
    /// The arguments of [`reduce`].
    pub struct Params<I, T, O> {
        /// `len` input items.
        pub input: Global<I>,
        /// The number of items.
        pub len: u64,
        /// Items for each block: a whole number of block tiles.
        pub span: u64,
        /// Scratch for one result from each block.
        pub partials: Global<T>,
        /// Scratch that is 0 before and after.
        pub arrivals: Global<u32>,
        /// Where the result goes.
        pub output: Global<O>,
    }
}

/// Combines `initial` and all the items, which `open` makes of the input, in an order that depends
/// only on `len` and `span`.
///
/// # Safety
/// The grid has a block of `THREADS` for each span, or one if there is no input. `params`
/// describes memory that nothing else writes meanwhile.
#[inline(always)]
pub unsafe fn reduce<
    M: Monoid,
    C: Conversion<M::Item>,
    I,
    S: Source<Item = C::Input>,
    const THREADS: u32,
    const BLOCKS: u32,
    const ROWS: usize,
    const RUN: usize,
>(
    params: Params<I, M::Item, C::Output>,
    open: impl FnOnce(Global<I>) -> S,
    initial: C::Output,
    conversion: C,
    count: Count,
) {
    let block = Block::of::<THREADS, BLOCKS>();
    let partials = params.partials;

    let start = u64::from(block_idx_x()) * params.span;
    let input = open(params.input).skip(start);
    let len = params.span.min(count.of(params.len).saturating_sub(start));
    let mut total = reduce_span::<M, _, THREADS, ROWS, RUN>(block, input, len, conversion);

    if grid_dim_x() > 1 {
        if thread_idx_x() == 0 {
            partials.at(block_idx_x().into()).write(total);
        }
        if !block.is_last(params.arrivals) {
            return;
        }
        let count = grid_dim_x().into();
        // As many results as a thread holds narrow items would not fit its registers.
        let is_narrow = size_of::<C::Input>() < size_of::<u32>();
        total = if const { RUN * size_of::<M::Item>() > PARTIAL_BYTES } {
            reduce_span::<M, _, THREADS, 1, 1>(block, partials, count, Unchanged)
        } else if is_narrow || ROWS * RUN * size_of::<M::Item>() > PARTIAL_BYTES {
            reduce_span::<M, _, THREADS, 1, RUN>(block, partials, count, Unchanged)
        } else {
            reduce_span::<M, _, THREADS, ROWS, RUN>(block, partials, count, Unchanged)
        };
    }
    if thread_idx_x() == 0 {
        params.output.write(conversion.output(M::combine(conversion.resume(initial), total)));
    }
}

/// Combines `len` items. Every thread gets the result.
///
/// # Safety
/// The whole block calls this with the same arguments, and may read the items.
#[inline(always)]
unsafe fn reduce_span<
    M: Monoid,
    C: Conversion<M::Item>,
    const THREADS: u32,
    const ROWS: usize,
    const RUN: usize,
>(
    block: Block,
    items: impl Source<Item = C::Input>,
    len: u64,
    conversion: C,
) -> M::Item {
    let warp_tile = u64::from(tile::len(ROWS, RUN));
    let block_tile = warp_tile * u64::from(THREADS / WARP_SIZE);
    // Warps take turns along the span if order is free, and else a stretch of it each.
    let (start, step, end) = if M::COMMUTATIVE {
        (u64::from(warp_id()) * warp_tile, block_tile, len)
    } else {
        let stretch = len.div_ceil(block_tile) * warp_tile;
        let start = u64::from(warp_id()) * stretch;
        (start, warp_tile, len.min(start + stretch))
    };
    let total = reduce_tiles::<M, C, ROWS, RUN>(block.warp(), items, start..end, step, conversion);
    if M::COMMUTATIVE { block.reduce::<M>(total) } else { block.reduce_warps::<M>(total) }
}

/// Combines the tiles that start every `step` items in `range`. If order is free, each lane gets
/// the result of its own items only.
///
/// # Safety
/// The whole warp calls this with the same arguments, and may read that range of the items.
#[inline(always)]
pub(super) unsafe fn reduce_tiles<
    M: Monoid,
    C: Conversion<M::Item>,
    const ROWS: usize,
    const RUN: usize,
>(
    warp: Warp,
    items: impl Source<Item = C::Input>,
    range: Range<u64>,
    step: u64,
    conversion: C,
) -> M::Item {
    let (mut at, end, mut total) = (range.start, range.end, M::IDENTITY);
    while at < end {
        let padding = conversion.padding(M::IDENTITY);
        let tile = items.load_tile::<ROWS, RUN>(at..end, padding);
        let mut tile_total = M::IDENTITY;
        for row in 0..ROWS {
            let mut row_total = M::IDENTITY;
            for item in 0..RUN {
                let item = items.item(tile[row][item], padding);
                row_total = M::combine(row_total, conversion.input(item));
            }
            if !M::COMMUTATIVE {
                row_total = warp.reduce::<M>(row_total);
            }
            tile_total = M::combine(tile_total, row_total);
        }
        total = M::combine(total, tile_total);
        at += step;
    }
    total
}
