//! The indices of the keys below a threshold, in order: of set flags, or of a large top-k.

pub mod entry;
pub mod tuning;

use bytemuck::{Pod, Zeroable};

use self::tuning::{BLOCKS, THREADS};
use super::count::Count;
use super::indices::Indices;
use super::key::{Key, Recoding};
use crate::grid::chain::Chain;
use crate::intrinsics::memory::{Global, Shared};
use crate::intrinsics::thread::no_unroll;
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::warp::tile::{self, Mask, Tile};
use crate::{Block, Monoid, Warp, static_shared};

/// The most items of a warp.
const MAX_WARP_TILE: u32 = Mask::BITS * WARP_SIZE;

/// Chooses the keys below `key`, and behind them the first so many that are equal to it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
#[allow(missing_docs)]
pub struct Threshold {
    pub key: u64,
    /// How many keys are below it, if there are any `ties`.
    pub below: u64,
    pub ties: u64,
}

/// The arguments of [`positions`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Params {
    /// `len` items.
    pub input: Global<()>,
    /// The number of items.
    pub len: u64,
    /// How many of them count.
    pub count: Count,
    /// Turns numbers into keys.
    pub recoding: Recoding,
    /// If it is null, every key but the last is chosen.
    pub threshold: Global<Threshold>,
    /// Room for the chosen items, or null.
    pub items: Global<()>,
    /// Room for their indices.
    pub indices: Indices,
    /// Where the number of keys below the threshold goes.
    pub total: Global<u64>,
    /// The look-back's scratch.
    pub chain: Chain,
}

/// Counts keys below the threshold, and keys at it.
struct Counts;

impl Monoid for Counts {
    type Item = [u64; 2];
    const IDENTITY: [u64; 2] = [0; 2];
    const COMMUTATIVE: bool = true;

    #[inline(always)]
    fn combine(a: [u64; 2], b: [u64; 2]) -> [u64; 2] {
        [a[0] + b[0], a[1] + b[1]]
    }
}

/// # Safety
/// The grid has a block of `THREADS` for each tile, or one if there is no input. The outputs are
/// apart from all else, and nothing else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn positions<K: Key>(params: Params) {
    use tuning::shape;
    match size_of::<K>() {
        8 => in_tiles::<K, { shape(8).rows }, { shape(8).run }>(params),
        _ => in_tiles::<K, { shape(4).rows }, { shape(4).run }>(params),
    }
}

/// # Safety
/// As for [`positions`].
#[inline(always)]
unsafe fn in_tiles<K: Key, const ROWS: usize, const RUN: usize>(params: Params) {
    let block = Block::of::<THREADS, BLOCKS>();
    let (input, len) = (params.input.cast::<K>(), params.count.of(params.len));
    let (warp, warp_tile) = (block.warp(), tile::len(ROWS, RUN));
    let (look_back, start) =
        params.chain.begin_reading::<Counts, _>(block, (input, len), warp_tile);
    if look_back.is_past(len, warp_tile) {
        return;
    }
    let threshold = match params.threshold.is_null() {
        true => Threshold { key: u64::MAX, ..Threshold::zeroed() },
        false => params.threshold.read(),
    };
    let (available, limit) = (len.saturating_sub(start), K::narrow(threshold.key));
    let numbers = tile::load::<K, ROWS, RUN>(input.at(start), available, K::FIRST);
    let keys = tile::map(numbers, |number| number.encode(params.recoding));
    let present = tile::present::<ROWS, RUN>(available);
    let below = tile::mask::<ROWS, RUN>(|row, item| keys[row][item] < limit) & present;
    let ties = tile::mask::<ROWS, RUN>(|row, item| keys[row][item] == limit) & present;

    let staged = static_shared!(staged: [u16; (MAX_WARP_TILE * THREADS / WARP_SIZE) as usize]);
    let staged = staged.item(warp_id() * MAX_WARP_TILE);
    let own_below = stage::<ROWS, RUN>(warp, below, staged);
    let own_ties =
        stage::<ROWS, RUN>(warp, if threshold.ties > 0 { ties } else { 0 }, staged.at(own_below));
    let in_block = block.scan_warps::<Counts>([own_below.into(), own_ties.into()]);
    let [earlier, earlier_ties] =
        Counts::combine(look_back.prefix(in_block.total), in_block.prefix);

    let wanted_ties = threshold.ties.saturating_sub(earlier_ties).min(own_ties.into()) as u32;
    let mut rank = lane_id();
    while rank < own_below + wanted_ties {
        no_unroll();
        let index = start + u64::from(staged.at(rank).read());
        let at = match rank.checked_sub(own_below) {
            None => earlier + u64::from(rank),
            Some(tie) => threshold.below + earlier_ties + u64::from(tie),
        };
        params.indices.write(at, index);
        if !params.items.is_null() {
            params.items.cast().at(at).write(input.at(index).read());
        }
        rank += WARP_SIZE;
    }
    if len.saturating_sub(1).wrapping_sub(start) < warp_tile.into() && lane_id() == 0 {
        params.total.write(earlier + u64::from(own_below));
    }
}

/// Writes where in the warp's tile each `chosen` item is, and returns how many there are.
///
/// # Safety
/// The whole warp calls this, and may write so many at `target`.
#[inline(always)]
unsafe fn stage<const ROWS: usize, const RUN: usize>(
    warp: Warp,
    chosen: Mask,
    target: Shared<u16>,
) -> u32 {
    if warp.ballot(chosen != 0) == 0 {
        return 0;
    }
    let places: Tile<u16, ROWS, RUN> = core::array::from_fn(|row| {
        core::array::from_fn(|item| {
            (tile::len(row, RUN) + lane_id() * RUN as u32 + item as u32) as u16
        })
    });
    warp.compact(&places, chosen, false, target)
}
