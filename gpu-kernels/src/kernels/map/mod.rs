//! A user's map, as the `Source` of a reduction, a scan or a selection.

pub mod entry;
pub mod export;
mod inputs;
pub mod tuning;

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

pub use self::inputs::{MAX_INPUTS, MapInput, Pointers, Sizes};
use crate::grid::source::Source;
use crate::intrinsics::memory::Global;
use crate::kernels::count::Count;
use crate::kernels::select;
use crate::kernels::select::tuning::THREADS;
use crate::warp::tile::{self, Tile};
use crate::{Block, Sum, unrolled};

/// A function of the items at one index of one, two or three buffers, which a reduction, a scan or
/// a selection applies as it reads them. Its fields are the function's parameters.
///
/// ```
/// use bytemuck::{Pod, Zeroable};
/// use warpwise_kernels::{Map, Sum};
///
/// #[repr(C)]
/// #[derive(Clone, Copy, Pod, Zeroable)]
/// struct Dot;
///
/// impl Map for Dot {
///     type Input = (f32, f32);
///     type Output = f32;
///
///     fn map(&self, (x, y): (f32, f32)) -> f32 {
///         x * y
///     }
/// }
///
/// warpwise_kernels::map_kernels!(dot: Dot => Sum<f32>);
/// ```
pub trait Map: Pod {
    /// An item of each buffer: `(A,)`, `(A, B)` or `(A, B, C)`. Each is `Pod`, and 1 to 64 bytes.
    type Input: MapInput;
    /// The item of a [`Monoid`](crate::Monoid), or for a selection an `Option` of what it keeps.
    type Output: Copy;

    /// It is called once for each index of the inputs, in no order, and for nothing else.
    fn map(&self, input: Self::Input) -> Self::Output;
}

/// The inputs after the first, which the engine's own `Params` name.
pub type Others = [Global<()>; MAX_INPUTS - 1];

/// What a map makes of its inputs.
#[derive(Clone, Copy)]
pub struct Mapped<F> {
    pointers: Pointers,
    map: F,
}

impl<F> Mapped<F> {
    /// That of `map` on the `first` input and the others.
    #[inline(always)]
    pub fn new<T>(first: Global<T>, [second, third]: Others, map: F) -> Self {
        Self { pointers: [first.cast(), second, third], map }
    }
}

impl<F: Map> Source for Mapped<F> {
    type Item = F::Output;
    /// The inputs, and whether they are no padding. A tile of results could be far larger.
    type Loaded = (F::Input, bool);
    const ITEM_BYTES: usize = Sizes::of::<F::Input>().total;

    #[inline(always)]
    fn skip(mut self, count: u64) -> Self {
        for (input, &bytes) in F::Input::BYTES.iter().enumerate() {
            self.pointers[input] =
                self.pointers[input].cast::<u8>().at(count * bytes as u64).cast();
        }
        self
    }

    #[inline(always)]
    unsafe fn prefetch_items(self, block: Block, len: u64, start: u64, count: u32) {
        for (input, &bytes) in F::Input::BYTES.iter().enumerate() {
            let [len, start] = [len * bytes as u64, start * bytes as u64];
            block.prefetch(self.pointers[input].cast::<u8>(), len, start, count * bytes as u32);
        }
    }

    #[inline(always)]
    unsafe fn load_tile<const ROWS: usize, const RUN: usize>(
        self,
        range: Range<u64>,
        _: F::Output,
    ) -> Tile<Self::Loaded, ROWS, RUN> {
        let available = range.end - range.start;
        let inputs = F::Input::load::<ROWS, RUN>(self.skip(range.start).pointers, available);
        let present = tile::present::<ROWS, RUN>(available);
        unrolled::array(|row| {
            unrolled::array(|item| (inputs[row][item], tile::has::<RUN>(present, row, item)))
        })
    }

    #[inline(always)]
    fn item(self, (input, is_present): Self::Loaded, padding: F::Output) -> F::Output {
        if is_present { self.map.map(input) } else { padding }
    }
}

/// Writes what the map gives for each index, in order, if it gives anything.
///
/// # Safety
/// As for [`select::select`]. `params.input` and the `others` are the map's inputs, and there is
/// no output for the rest.
#[inline(always)]
pub unsafe fn filter_map<F, T: Pod, const BLOCKS: u32, const ROWS: usize, const RUN: usize>(
    params: select::Params<T>,
    others: Others,
    map: F,
    count: Count,
) where
    F: Map<Output = Option<T>>,
{
    let block = Block::of::<THREADS, BLOCKS>();
    let (input, len) = (Mapped::new(params.input, others, map), count.of(params.len));
    let warp_tile = tile::len(ROWS, RUN);
    let (look_back, start) =
        params.chain.begin_reading::<Sum<u64>, _>(block, (input, len), warp_tile);
    if look_back.is_past(len, warp_tile) {
        return;
    }
    let available = len.saturating_sub(start);
    let loaded = input.load_tile::<ROWS, RUN>(start..start + available, None);
    let results = unrolled::map(loaded, |run| unrolled::map(run, |item| input.item(item, None)));
    let items = tile::map(results, |result| result.unwrap_or(Zeroable::zeroed()));
    let chosen = tile::mask::<ROWS, RUN>(|row, item| results[row][item].is_some());
    let params = select::Params { rest: Global::NULL, ..params };
    select::write_tile(block, look_back, &params, [start, available, len], &items, chosen);
}
