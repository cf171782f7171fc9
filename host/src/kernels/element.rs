//! The six built-in item types.

use std::fmt::Debug;

use bytemuck::Pod;
use warpwise_kernels::__private::conversion::Unchanged;
use warpwise_kernels::__private::key::Recoding;
use warpwise_kernels::{Max, Monoid, Sum};

use super::table::{Builtin, Payload, Width};

/// A built-in item type: `u32`, `i32`, `f32`, `u64`, `i64` or `f64`.
pub trait Element: Pod + Debug + PartialOrd + Send + Sync + Describe {}

/// What the pipelines know of an element. It is not exported, which seals [`Element`]. The names of
/// its types are seen wherever that is a bound, and so keep out of the way of users' own.
pub trait Describe: Sized {
    #[doc(hidden)]
    type __Bits: Width;
    #[doc(hidden)]
    type __Sum: Monoid + Builtin<Unchanged>;
    #[doc(hidden)]
    type __Max: Monoid<Item = Self::__Bits> + Builtin<Recoding>;
    #[doc(hidden)]
    const DESCRIPTION: Description<Self>;
}

/// The unsigned integer as which kernels move and compare a `T`.
pub type Bits<T> = <T as Describe>::__Bits;

pub struct Description<T> {
    /// Maps values to keys in ascending order.
    pub(crate) ascending: Recoding,
    pub(crate) is_float: bool,
    pub(crate) to_f64: fn(T) -> f64,
    pub(crate) least: T,
    pub(crate) greatest: T,
    pub(crate) sum_identity: T,
}

macro_rules! elements {
    ($($type:ty as $bits:ty: $ascending:expr, $least:ident..$greatest:ident, $zero:literal as $summand:ty;)*) => {$(
        impl Element for $type {}

        const _: () = assert!(size_of::<$type>() == size_of::<$bits>());
        const _: () = assert!(size_of::<$type>() == size_of::<$summand>());

        impl Describe for $type {
            type __Bits = $bits;
            type __Sum = Sum<$summand>;
            type __Max = Max<$bits>;
            const DESCRIPTION: Description<Self> = Description {
                ascending: $ascending,
                is_float: 0.5 as Self > 0 as Self,
                to_f64: |item| item as f64,
                least: Self::$least,
                greatest: Self::$greatest,
                sum_identity: $zero,
            };
        }
    )*};
}

// The type and its bits; its order; its range; the identity of a sum, and what is summed.
elements! {
    u32 as u32: Recoding::UNSIGNED, MIN..MAX, 0 as u32;
    i32 as u32: Recoding::signed(32), MIN..MAX, 0 as u32;
    f32 as u32: Recoding::float(32, 23), NEG_INFINITY..INFINITY, -0.0 as f32;
    u64 as u64: Recoding::UNSIGNED, MIN..MAX, 0 as u64;
    i64 as u64: Recoding::signed(64), MIN..MAX, 0 as u64;
    f64 as u64: Recoding::float(64, 52), NEG_INFINITY..INFINITY, -0.0 as f64;
}

/// What a sort can move along with each key: an element, or `()`.
pub trait Value: Pod {
    type Payload: Payload;
}

impl Value for () {
    type Payload = ();
}

impl<T: Element> Value for T {
    type Payload = Bits<T>;
}

/// A type for indices, offsets and lengths: `u32` or `u64`.
pub trait Index: Element + Sealed {}

/// Not exported, which seals [`Index`].
pub trait Sealed {
    #[doc(hidden)]
    const MAX_LEN: u64;
    #[doc(hidden)]
    const ONE: Self;
}

impl Index for u32 {}
impl Sealed for u32 {
    const MAX_LEN: u64 = 1 << 32;
    const ONE: Self = 1;
}

impl Index for u64 {}
impl Sealed for u64 {
    const MAX_LEN: u64 = u64::MAX;
    const ONE: Self = 1;
}
