//! Single-pass selection: close up a tile's chosen items in shared memory, look back for how many
//! came before, and write them out.

pub mod entry;
pub mod tuning;

use bytemuck::{Pod, Zeroable};

use self::tuning::{BLOCKS, STAGE_BYTES, THREADS};
use crate::block::runs::copy;
use crate::grid::chain::Chain;
use crate::grid::look_back::LookBack;
use crate::intrinsics::memory::{Global, Shared};
use crate::intrinsics::warp::{lane_id, warp_id};
use crate::kernels::count::Count;
use crate::kernels::entry::params;
use crate::kernels::half::Half;
use crate::kernels::key::{Interval, Key};
use crate::warp::tile::{self, Mask, Tile};
use crate::{Block, Sum, static_shared};

params! {
    /// The arguments of [`select`].
    pub struct Params<T> {
        /// `len` items.
        pub input: Global<T>,
        /// Room for as many, for those that are chosen.
        pub chosen: Global<T>,
        /// The same for the others, or null.
        pub rest: Global<T>,
        /// The number of items.
        pub len: u64,
        /// Where the number of chosen items goes.
        pub count: Global<u64>,
        /// The look-back's scratch.
        pub chain: Chain,
    }
}

/// A warp's part of the input.
#[derive(Clone, Copy)]
pub struct Part<T> {
    pub(super) input: Global<T>,
    pub(super) start: u64,
    /// The items from `start` to the end of the input.
    pub(super) available: u64,
}

/// A kernel argument that chooses items.
pub trait Chooser<T>: Pod {
    /// The chosen items of a tile, none of them padding.
    ///
    /// # Safety
    /// The whole warp calls this with the tile of its `part`.
    unsafe fn choose<const ROWS: usize, const RUN: usize>(
        self,
        part: Part<T>,
        tile: &Tile<T, ROWS, RUN>,
    ) -> Mask;
}

/// A test of items, for selecting them on the whole device. Its fields are the test's parameters.
///
/// ```
/// use bytemuck::{Pod, Zeroable};
///
/// #[repr(C)]
/// #[derive(Clone, Copy, Pod, Zeroable)]
/// struct Within(f32);
///
/// impl warpwise_kernels::Predicate for Within {
///     type Item = [f32; 2];
///
///     fn test(&self, [x, y]: [f32; 2]) -> bool {
///         x * x + y * y <= self.0 * self.0
///     }
/// }
///
/// warpwise_kernels::predicate_kernel!(within: Within);
/// ```
pub trait Predicate: Pod {
    /// What is tested: 4 to 64 bytes, aligned to at least 4.
    type Item: Pod;

    /// Whether to select `item`. It is called once for each item of the input, in no order.
    fn test(&self, item: Self::Item) -> bool;
}

/// Chooses by a user's predicate.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Passing<P>(pub P);

impl<P: Predicate> Chooser<P::Item> for Passing<P> {
    #[inline(always)]
    unsafe fn choose<const ROWS: usize, const RUN: usize>(
        self,
        part: Part<P::Item>,
        tile: &Tile<P::Item, ROWS, RUN>,
    ) -> Mask {
        let present = tile::present::<ROWS, RUN>(part.available);
        tile::mask::<ROWS, RUN>(|row, item| {
            tile::has::<RUN>(present, row, item) && self.0.test(tile[row][item])
        })
    }
}

impl<K: Key> Chooser<K> for Interval {
    #[inline(always)]
    unsafe fn choose<const ROWS: usize, const RUN: usize>(
        self,
        part: Part<K>,
        tile: &Tile<K, ROWS, RUN>,
    ) -> Mask {
        let inside = tile::mask::<ROWS, RUN>(|row, item| self.offset(tile[row][item]).is_some());
        (if self.is_inverted != 0 { !inside } else { inside })
            & tile::present::<ROWS, RUN>(part.available)
    }
}

/// Chooses the items whose byte is not 0, of one for each.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Flags(pub Global<u8>);

impl<T> Chooser<T> for Flags {
    #[inline(always)]
    unsafe fn choose<const ROWS: usize, const RUN: usize>(
        self,
        part: Part<T>,
        _: &Tile<T, ROWS, RUN>,
    ) -> Mask {
        tile::load_flags::<ROWS, RUN>(self.0.at(part.start), part.available)
    }
}

/// Chooses the first of each run of equal keys.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct RunHeads {
    /// Any format but [`Half::NO_FLOAT`] makes the two zeros equal, and all NaNs.
    pub float: Half,
}

impl<K: Key> Chooser<K> for RunHeads {
    #[inline(always)]
    unsafe fn choose<const ROWS: usize, const RUN: usize>(
        self,
        Part { input, start, available }: Part<K>,
        keys: &Tile<K, ROWS, RUN>,
    ) -> Mask {
        let mut earlier = *keys;
        let before = if start > 0 && available > 0 { input.at(start - 1).read() } else { K::FIRST };
        tile::shift_in(&mut earlier, before);
        let differing = if self.float != Half::NO_FLOAT {
            tile::mask::<ROWS, RUN>(|row, item| {
                keys[row][item].is_other_float(earlier[row][item], self.float)
            })
        } else {
            tile::mask::<ROWS, RUN>(|row, item| keys[row][item] != earlier[row][item])
        };
        (differing | Mask::from(start == 0 && lane_id() == 0))
            & tile::present::<ROWS, RUN>(available)
    }
}

/// Shared memory for a block's tile.
#[inline(always)]
pub(super) fn stage<T>() -> Shared<T> {
    #[repr(C, align(16))]
    struct Stage([u8; STAGE_BYTES]);
    static_shared!(stage: Stage).cast()
}

/// Writes the chosen items in order, and the others too if they have an output.
///
/// # Safety
/// The grid has a block of `THREADS` for each tile, or one if there is no input. The outputs
/// are apart from all else, and nothing else uses the memory meanwhile.
#[inline(always)]
pub unsafe fn select<T: Pod, C: Chooser<T>, const ROWS: usize, const RUN: usize>(
    params: Params<T>,
    chooser: C,
    count: Count,
) {
    let block = Block::of::<THREADS, BLOCKS>();
    let (input, len, warp_tile) = (params.input, count.of(params.len), tile::len(ROWS, RUN));
    let (look_back, start) =
        params.chain.begin_reading::<Sum<u64>, _>(block, (input, len), warp_tile);
    if look_back.is_past(len, warp_tile) {
        return;
    }
    let available = len.saturating_sub(start);
    let items = tile::load::<T, ROWS, RUN>(input.at(start), available, T::zeroed());
    let chosen = chooser.choose(Part { input, start, available }, &items);
    write_tile(block, look_back, &params, [start, available, len], &items, chosen);
}

/// Writes the `chosen` items of each warp's tile behind those of all earlier tiles, and the others too
/// if they have an output. The tile is at `start`, from where `available` of all `len` items remain.
///
/// # Safety
/// The whole block of such a grid as [`select`] has calls this, once. No padding is chosen.
#[inline(always)]
pub(super) unsafe fn write_tile<T: Pod, const ROWS: usize, const RUN: usize>(
    block: Block,
    look_back: LookBack<Sum<u64>>,
    params: &Params<T>,
    [start, available, len]: [u64; 3],
    items: &Tile<T, ROWS, RUN>,
    chosen: Mask,
) {
    let warp_tile = tile::len(ROWS, RUN);
    const { assert!(ROWS * RUN * size_of::<T>() * THREADS as usize <= STAGE_BYTES) };
    let staged = stage::<T>().at(warp_id() * warp_tile);
    let count = block.warp().compact(items, chosen, !params.rest.is_null(), staged);
    let in_block = block.scan_warps::<Sum<u32>>(count);
    let earlier = look_back.prefix(in_block.total.into()) + u64::from(in_block.prefix);

    copy(staged, params.chosen.at(earlier), count, |item| item);
    if !params.rest.is_null() {
        let others = available.min(warp_tile.into()) as u32 - count;
        copy(staged.at(count), params.rest.at(start - earlier), others, |item| item);
    }
    if len.saturating_sub(1).wrapping_sub(start) < warp_tile.into() && lane_id() == 0 {
        params.count.write(earlier + u64::from(count));
    }
}
