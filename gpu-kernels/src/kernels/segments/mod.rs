//! Scans and reductions of segments. Every tile costs the same, however long the segments are.

pub mod by_key;
pub mod entry;
mod few;
mod offsets;
pub mod reduce;
pub mod scan;
pub mod split;
pub mod tiny;
pub mod tuning;

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

pub use offsets::Segments;

use crate::kernels::conversion::Conversion;
use crate::warp::combine_if;
use crate::warp::tile::{self, Mask, Tile};
use crate::{Block, LookBack, Monoid, Sum};

/// What a stretch of items passes on to later ones.
#[repr(C, packed(4))]
#[derive(Clone, Copy)]
struct Carry<T> {
    /// The segments that start in it.
    heads: u64,
    /// Its items from the last head on, combined.
    open: T,
}

// SAFETY: both fields are `Pod`, and an operator's item is whole words, so there is no padding.
unsafe impl<T: Pod> Zeroable for Carry<T> {}
// SAFETY: as above.
unsafe impl<T: Pod> Pod for Carry<T> {}

struct Segmented<M>(PhantomData<M>);

impl<M: Monoid> Monoid for Segmented<M> {
    type Item = Carry<M::Item>;
    const IDENTITY: Self::Item = Carry { heads: 0, open: M::IDENTITY };

    #[inline(always)]
    fn combine(earlier: Self::Item, later: Self::Item) -> Self::Item {
        let open = if later.heads == 0 { M::combine(earlier.open, later.open) } else { later.open };
        Carry { heads: earlier.heads + later.heads, open }
    }
}

/// Scans a warp's items as part of the whole input. Returns the inclusive results, and the carry
/// into the warp's tile. All values are converted for output.
///
/// # Safety
/// The whole block calls this.
#[inline(always)]
unsafe fn scan_tile<M: Monoid, C: Conversion<M::Item>, const ROWS: usize, const RUN: usize>(
    block: Block,
    look_back: LookBack<Segmented<M>>,
    items: Tile<C::Input, ROWS, RUN>,
    heads: Mask,
    conversion: C,
) -> (Tile<C::Output, ROWS, RUN>, Carry<C::Output>) {
    let mut results = tile::map(items, |item| conversion.input(item));
    let (open, unfinished) = block.warp().scan_segments::<M, ROWS, RUN>(&mut results, heads);
    let heads = block.warp().reduce::<Sum<u32>>(heads.count_ones()).into();
    let in_block = block.scan_warps::<Segmented<M>>(Carry { heads, open });
    let carry = Segmented::<M>::combine(look_back.prefix(in_block.total), in_block.prefix);
    let mut outputs = [[Zeroable::zeroed(); RUN]; ROWS];
    for row in 0..ROWS {
        for item in 0..RUN {
            let is_unfinished = tile::has::<RUN>(unfinished, row, item);
            let result = combine_if::<M>(is_unfinished, carry.open, results[row][item]);
            outputs[row][item] = conversion.output(result);
        }
    }
    (outputs, Carry { heads: carry.heads, open: conversion.output(carry.open) })
}
