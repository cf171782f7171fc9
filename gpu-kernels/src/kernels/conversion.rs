//! What happens to an item between memory and the operator.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::kernels::half::Half;
use crate::kernels::key::{Key, Recoding};

/// A kernel argument that turns input into the operator's items, and results into output.
pub trait Conversion<Item>: Pod {
    /// An item as the input holds it.
    type Input: Pod;
    /// A result as the output holds it.
    type Output: Pod;

    /// Converts an item of the input.
    fn input(self, input: Self::Input) -> Item;

    /// The input that converts to `identity`, with which a partial tile is filled.
    fn padding(self, identity: Item) -> Self::Input;

    /// Converts an initial value, which is given as the output would hold it.
    fn resume(self, output: Self::Output) -> Item;

    /// Converts a result for the output.
    fn output(self, result: Item) -> Self::Output;
}

/// Implements [`Conversion`] with four expressions, in the order of its methods.
macro_rules! conversion {
    (
        impl[$($generics:tt)*] $type:ty: $input:ty => $item:ty => $output:ty, |$this:ident, $it:ident|
        $convert:expr, $padding:expr, $resume:expr, $finish:expr $(,)?
    ) => {
        impl<$($generics)*> Conversion<$item> for $type {
            type Input = $input;
            type Output = $output;

            #[inline(always)]
            fn input($this, $it: $input) -> $item {
                $convert
            }

            #[inline(always)]
            fn padding($this, $it: $item) -> $input {
                $padding
            }

            #[inline(always)]
            fn resume($this, $it: $output) -> $item {
                $resume
            }

            #[inline(always)]
            fn output($this, $it: $item) -> $output {
                $finish
            }
        }
    };
}

/// No conversion.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Unchanged;

conversion!(impl[T: Pod] Unchanged: T => T => T, |self, it| it, it, it, it);

/// Sums narrow integers in a register, and keeps the low bits.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Wrap<K>(PhantomData<K>);

impl<K> Wrap<K> {
    /// It has no settings.
    pub const NEW: Self = Self(PhantomData);
}

conversion!(
    impl[K: Key] Wrap<K>: K => u32 => K, |self, it|
    it.widen() as u32, K::narrow(it.into()), self.input(it), self.padding(it),
);

/// Extends integers as wide as `K` to 64 bits.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Widen<K> {
    /// The upper half of an input whose top bit is set.
    extension: u32,
    input: PhantomData<K>,
}

impl<K> Widen<K> {
    /// For unsigned integers.
    pub const UNSIGNED: Self = Self { extension: 0, input: PhantomData };
    /// For signed ones.
    pub const SIGNED: Self = Self { extension: u32::MAX, input: PhantomData };
}

conversion!(
    impl[K: Key] Widen<K>: K => u64 => u64, |self, it|
    {
        let upper = (it.top_word_after(0) as i32 >> 31) as u32 & self.extension;
        u64::from(upper) << 32 | u64::from(upper.unbounded_shl(K::BITS)) | it.widen()
    },
    K::narrow(it), it, it,
);

/// Turns numbers as wide as `K` into keys, and back.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Recode<K>(Recoding, PhantomData<K>);

impl<K> Recode<K> {
    /// For keys in this order.
    pub const fn new(recoding: Recoding) -> Self {
        Self(recoding, PhantomData)
    }
}

macro_rules! recode {
    ($($key:ty: $word:ty),*) => {$(
        conversion!(
            impl[] Recode<$key>: $key => $word => $key, |self, it|
            it.encode(self.0).word(), (it as $key).decode(self.0), self.input(it), self.padding(it),
        );
    )*};
}

recode!(u8: u32, u16: u32, u32: u32, u64: u64);

/// Sums half floats in `f32`. `O` is that, or `u16` for results that are rounded to a half again.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FromHalf<O>(Half, PhantomData<O>);

impl<O> FromHalf<O> {
    /// For input in this format.
    pub const fn new(half: Half) -> Self {
        Self(half, PhantomData)
    }
}

/// The identity of a sum, in either format.
const NEGATIVE_ZERO: u16 = 0x8000;

conversion!(
    impl[] FromHalf<f32>: u16 => f32 => f32, |self, _it|
    self.0.widen(_it), NEGATIVE_ZERO, _it, _it,
);
conversion!(
    impl[] FromHalf<u16>: u16 => f32 => u16, |self, _it|
    self.0.widen(_it), NEGATIVE_ZERO, self.0.widen(_it), self.0.round(_it),
);
