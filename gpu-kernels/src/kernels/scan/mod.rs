//! Single-pass scan: load a tile, scan it, look back for its prefix, store it.

pub mod entry;
pub mod tuning;

use crate::grid::chain::Chain;
use crate::grid::source::Source;
use crate::intrinsics::memory::Global;
use crate::kernels::conversion::Conversion;
use crate::kernels::count::Count;
use crate::kernels::entry::params;
use crate::warp::tile;
use crate::{Block, Monoid};

params! {
    /// The arguments of [`scan`].
    pub struct Params<I, O> {
        /// `len` input items.
        pub input: Global<I>,
        /// `len` output items: the input itself, or apart from it.
        pub output: Global<O>,
        /// The number of items.
        pub len: u64,
        /// Where the initial value and all the items, combined, go.
        pub total: Global<O>,
        /// The look-back's scratch.
        pub chain: Chain,
        /// Nonzero to leave each item out of its own result.
        pub exclusive: u64,
    }
}

/// Writes `initial` combined with each prefix of the items, which `open` makes of the input.
///
/// # Safety
/// The grid has a block of `THREADS` for each tile, or one if there is no input. `params`
/// describes memory that nothing else uses meanwhile, and its scratch is as the look-back needs it.
#[inline(always)]
pub unsafe fn scan<
    M: Monoid,
    C: Conversion<M::Item>,
    I,
    S: Source<Item = C::Input>,
    const THREADS: u32,
    const BLOCKS: u32,
    const ROWS: usize,
    const RUN: usize,
>(
    params: Params<I, C::Output>,
    open: impl FnOnce(Global<I>) -> S,
    initial: C::Output,
    conversion: C,
    count: Count,
) {
    let block = Block::of::<THREADS, BLOCKS>();
    let warp_tile = tile::len(ROWS, RUN);
    let (input, len) = (open(params.input), count.of(params.len));
    let (look_back, start) = params.chain.begin_reading::<M, _>(block, (input, len), warp_tile);
    if look_back.is_past(len, warp_tile) {
        return;
    }
    let available = len.saturating_sub(start);
    let padding = conversion.padding(M::IDENTITY);
    let items = input.load_tile::<ROWS, RUN>(start..start + available, padding);

    let mut tile = tile::map(items, |item| conversion.input(input.item(item, padding)));
    let warp_total = block.warp().scan_tile::<M, ROWS, RUN>(&mut tile);
    let in_block = block.scan_warps::<M>(warp_total);
    let earlier_tiles = look_back.prefix(in_block.total);
    let prefix = M::combine(M::combine(conversion.resume(initial), earlier_tiles), in_block.prefix);
    let mut tile = tile::map(tile, |item| conversion.output(M::combine(prefix, item)));

    // The total is the last inclusive result itself, so that floats agree to the bit.
    let last = len.saturating_sub(1).wrapping_sub(start);
    if last < warp_tile.into() {
        tile::store_one(params.total, last as u32, &tile);
    }
    if params.exclusive != 0 {
        tile::shift_in(&mut tile, conversion.output(prefix));
    }
    tile::store(params.output.at(start), available, tile);
}
