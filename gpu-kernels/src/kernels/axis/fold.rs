//! What a reduction along an axis makes of its items.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::Monoid;
use crate::intrinsics::bits::opaque;
use crate::kernels::conversion::Conversion;
use crate::kernels::indices::Indices;
use crate::kernels::key::{Key, Recoding};
use crate::warp::combine_if;

/// The item of a [`Fold`] within a tile.
pub type InTile<F> = <<F as Fold>::InTile as Monoid>::Item;
/// That of a whole line.
pub type Whole<F> = <<F as Fold>::Whole as Monoid>::Item;

/// A commutative reduction that may use the position of each item.
pub trait Fold: Copy {
    /// An item as the input holds it.
    type Input: Pod;
    /// Combines the items of a tile, which are told their rows in it.
    type InTile: Monoid;
    /// Combines those of tiles. Its items are no smaller.
    type Whole: Monoid;

    /// An input that changes no result.
    fn padding(self) -> Self::Input;
    /// Adds the `input` of a later `row` to what is `open`, unless it `starts_line`.
    fn step(
        self,
        open: InTile<Self>,
        input: Self::Input,
        row: u32,
        starts_line: bool,
    ) -> InTile<Self>;
    /// `offset`, wrapping, is what turns a row of the tile into a position in the line.
    fn lift(item: InTile<Self>, offset: u64) -> Whole<Self>;
    /// # Safety
    /// The result at `at` may be written.
    unsafe fn write(self, output: Indices, at: u64, result: Whole<Self>);
}

/// An operator's own reduction.
pub struct Combine<M, C>(C, PhantomData<M>);

impl<M, C> Combine<M, C> {
    /// With this conversion.
    pub const fn new(conversion: C) -> Self {
        Self(conversion, PhantomData)
    }
}

impl<M, C: Copy> Clone for Combine<M, C> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<M, C: Copy> Copy for Combine<M, C> {}

impl<M: Monoid, C: Conversion<M::Item>> Fold for Combine<M, C> {
    type Input = C::Input;
    type InTile = M;
    type Whole = M;

    #[inline(always)]
    fn padding(self) -> C::Input {
        self.0.padding(M::IDENTITY)
    }

    #[inline(always)]
    fn step(self, open: M::Item, input: C::Input, _: u32, starts_line: bool) -> M::Item {
        combine_if::<M>(!starts_line, open, self.0.input(input))
    }

    #[inline(always)]
    fn lift(item: M::Item, _: u64) -> M::Item {
        item
    }

    #[inline(always)]
    unsafe fn write(self, output: Indices, at: u64, result: M::Item) {
        output.start.cast().at(at).write(self.0.output(result));
    }
}

/// Finds the first of the greatest keys.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct Greatest<K> {
    recoding: Recoding,
    /// Greater keys count as this one, so that all NaNs are equal.
    ceiling: u64,
    /// The first of these keys counts as the second, so that the zeros can be equal.
    zeros: [u64; 2],
    keys: PhantomData<K>,
}

// SAFETY: its fields are `Pod`, and those of any size are multiples of 8 bytes.
unsafe impl<K: Key> Pod for Greatest<K> {}

impl<K> Greatest<K> {
    /// For numbers in this order, whose keys from `ceiling` up count as equal, as do the two `zeros`.
    pub const fn new(recoding: Recoding, ceiling: u64, zeros: [u64; 2]) -> Self {
        Self { recoding, ceiling, zeros, keys: PhantomData }
    }
}

/// A key and its position. Both are whole words.
#[repr(C, packed(4))]
#[derive(Clone, Copy)]
pub struct Placed<K, P>(K, P);

// SAFETY: both fields are `Pod`, and there is no padding.
unsafe impl<K: Key, P: Key> Zeroable for Placed<K, P> {}
// SAFETY: as above.
unsafe impl<K: Key, P: Key> Pod for Placed<K, P> {}

impl<K: Key, P: Key> Monoid for Placed<K, P> {
    type Item = Self;
    const IDENTITY: Self = Self(K::FIRST, P::LAST);
    const COMMUTATIVE: bool = true;

    #[inline(always)]
    fn combine(Self(key, place): Self, Self(other, other_place): Self) -> Self {
        let is_better = (other > key) | (other == key) & (other_place < place);
        if is_better { Self(other, other_place) } else { Self(key, place) }
    }
}

impl<K: Key> Fold for Greatest<K> {
    type Input = K;
    type InTile = Placed<K::Word, u32>;
    type Whole = Placed<K::Word, u64>;

    #[inline(always)]
    fn padding(self) -> K {
        K::FIRST.decode(self.recoding)
    }

    #[inline(always)]
    fn step(
        self,
        Placed(best, place): Self::InTile,
        input: K,
        row: u32,
        starts_line: bool,
    ) -> Self::InTile {
        let key = input.encode(self.recoding).min(K::narrow(self.ceiling));
        let is_lesser_zero = K::BITS > u8::BITS && key == K::narrow(self.zeros[0]);
        let key = if is_lesser_zero { K::narrow(self.zeros[1]) } else { key }.word();
        let is_better = starts_line | (key > best);
        Placed(if is_better { key } else { best }, opaque(if is_better { row } else { place }))
    }

    #[inline(always)]
    fn lift(Placed(key, row): Self::InTile, offset: u64) -> Self::Whole {
        Placed(key, offset.wrapping_add(row.into()))
    }

    #[inline(always)]
    unsafe fn write(self, output: Indices, at: u64, Placed(_, position): Self::Whole) {
        output.write(at, position);
    }
}
