//! Reduces each run of equal keys. The head of a run writes its own key, and the result of the run
//! before it. One more head follows the last item.

use super::tuning::THREADS;
use super::{Segmented, scan_tile};
use crate::block::runs::copy;
use crate::grid::chain::Chain;
use crate::intrinsics::memory::Global;
use crate::intrinsics::warp::{lane_id, warp_id};
use crate::kernels::conversion::Conversion;
use crate::kernels::count::Count;
use crate::kernels::entry::params;
use crate::kernels::key::Key;
use crate::kernels::select::{Chooser, Part, RunHeads, stage};
use crate::warp::tile;
use crate::{Block, Monoid};

params! {
    /// The arguments of [`reduce_by_key`].
    pub struct Params<K, I, O> {
        /// `len` keys.
        pub keys: Global<K>,
        /// As many values. If this is null, each is the kernel's `filler`.
        pub values: Global<I>,
        /// Room for `len` keys, for the first of each run.
        pub run_keys: Global<K>,
        /// Room for `len` results.
        pub results: Global<O>,
        /// The number of keys.
        pub len: u64,
        /// Where the number of runs goes.
        pub count: Global<u64>,
        /// The look-back's scratch.
        pub chain: Chain,
    }
}

/// `filler` is given as a result would be, and is the identity if there are values.
///
/// # Safety
/// The grid has a block of `THREADS` for each tile of `len + 1` items. The outputs are apart
/// from all else, and nothing else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn reduce_by_key<K, M, C, const BLOCKS: u32, const ROWS: usize, const RUN: usize>(
    params: Params<K, C::Input, C::Output>,
    run_heads: RunHeads,
    filler: C::Output,
    conversion: C,
    count: Count,
) where
    K: Key,
    M: Monoid,
    C: Conversion<M::Item>,
{
    let block = Block::of::<THREADS, BLOCKS>();
    let (input, len, warp_tile) = (params.keys, count.of(params.len), tile::len(ROWS, RUN));
    let (look_back, start) =
        params.chain.begin_reading::<Segmented<M>, _>(block, (input, len), warp_tile);
    if look_back.is_past(len, warp_tile) {
        return;
    }
    let available = len.saturating_sub(start);
    let keys = tile::load::<K, ROWS, RUN>(input.at(start), available, K::FIRST);
    // Registers hold the keys and then the values, which wait in L2 meanwhile.
    let values = params.values;
    let values_len = if values.is_null() { 0 } else { len };
    let block_start = start - u64::from(warp_id() * warp_tile);
    block.prefetch(values, values_len, block_start, warp_tile * block.warps());

    let mut heads = run_heads.choose(Part { input, start, available }, &keys);
    let has_end = len.wrapping_sub(start) < warp_tile.into();
    if has_end {
        heads |= tile::present::<ROWS, RUN>(available + 1) ^ tile::present::<ROWS, RUN>(available);
    }
    let item_bytes = size_of::<K>().max(size_of::<M::Item>()) as u32;
    let staged = stage::<u8>().at(warp_id() * warp_tile * item_bytes);
    let count = block.warp().compact(&keys, heads, false, staged.cast());

    let padding = conversion.padding(conversion.resume(filler));
    let values = tile::load(values.at(start), values_len.saturating_sub(start), padding);
    let (mut results, carry) =
        scan_tile::<M, C, ROWS, RUN>(block, look_back, values, heads, conversion);
    let run_keys = params.run_keys.at(carry.heads);
    copy(staged.cast(), run_keys, count - u32::from(has_end), |key| key);
    block.warp().sync();

    tile::shift_in(&mut results, carry.open);
    let staged = staged.cast::<C::Output>();
    block.warp().compact(&results, heads, false, staged);
    block.warp().sync();
    // No run ends at the very first head.
    let skipped = u32::from(start == 0);
    let target = params.results.at((carry.heads + u64::from(skipped)).wrapping_sub(1));
    copy(staged.at(skipped), target, count - skipped, |result| result);
    if has_end && lane_id() == 0 {
        params.count.write(carry.heads + u64::from(count) - 1);
    }
}
