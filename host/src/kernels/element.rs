//! The built-in item types.

use std::fmt::Debug;

use bytemuck::Pod;
use half::{bf16, f16};
use warpwise_kernels::__private::conversion::{Conversion, FromHalf, Recode, Unchanged, Wrap};
use warpwise_kernels::__private::convert::Format;
use warpwise_kernels::__private::half::Half;
use warpwise_kernels::__private::key::{Key, Recoding};
use warpwise_kernels::{Max, Monoid, Sum};

use super::table::{Builtin, Width};

/// A built-in item type: an integer of 8 to 64 bits, [`f16`](half::f16), [`bf16`], `f32` or `f64`.
pub trait Element: Pod + Debug + PartialOrd + Send + Sync + Describe {}

/// What the pipelines know of an element. It is not exported, which seals [`Element`]. The names of
/// its types are seen wherever that is a bound, and so keep out of the way of users' own.
pub trait Describe: Sized {
    #[doc(hidden)]
    type __Bits: Width;
    #[doc(hidden)]
    type __Sum: Monoid + Builtin<Self::__ToSum>;
    #[doc(hidden)]
    type __ToSum: Conversion<<Self::__Sum as Monoid>::Item>;
    #[doc(hidden)]
    type __Max: Monoid + Builtin<Self::__ToMax>;
    #[doc(hidden)]
    type __ToMax: Conversion<<Self::__Max as Monoid>::Item>;
    #[doc(hidden)]
    const DESCRIPTION: Description<Self>;
}

/// The unsigned integer as which kernels move and compare a `T`.
pub type Bits<T> = <T as Describe>::__Bits;

pub struct Description<T: Describe> {
    /// Maps values to keys in ascending order.
    pub(crate) ascending: Recoding,
    pub(crate) format: Format,
    pub(crate) is_float: bool,
    pub(crate) to_f64: fn(T) -> f64,
    pub(crate) least: T,
    pub(crate) greatest: T,
    pub(crate) sum_identity: T,
    pub(crate) to_sum: T::__ToSum,
    pub(crate) to_max: fn(Recoding) -> T::__ToMax,
}

macro_rules! element {
    (
        $type:ty as $bits:ty, $summand:ty: $to_sum:ty = $conversion:expr, $ascending:expr,
        $is_signed:expr, $float:expr, $least:ident..$greatest:ident, $zero:expr, $to_f64:expr
    ) => {
        impl Element for $type {}

        const _: () = assert!(size_of::<$type>() == size_of::<$bits>());

        impl Describe for $type {
            type __Bits = $bits;
            type __Sum = Sum<$summand>;
            type __ToSum = $to_sum;
            type __Max = Max<<$bits as Key>::Word>;
            type __ToMax = Recode<$bits>;
            const DESCRIPTION: Description<Self> = Description {
                ascending: $ascending,
                format: Format {
                    bytes: size_of::<Self>() as u16,
                    is_signed: $is_signed as u16,
                    float: $float,
                },
                is_float: !matches!($float, Half::NO_FLOAT),
                to_f64: $to_f64,
                least: Self::$least,
                greatest: Self::$greatest,
                sum_identity: $zero,
                to_sum: $conversion,
                to_max: Recode::new,
            };
        }
    };
}

/// Each row has an unsigned type and the signed one; what both are summed as, and how.
macro_rules! integers {
    ($($unsigned:ty, $signed:ty: $summand:ty, $to_sum:ty = $conversion:expr;)*) => {$(
        element!(
            $unsigned as $unsigned, $summand: $to_sum = $conversion, Recoding::UNSIGNED,
            false, Half::NO_FLOAT, MIN..MAX, 0, |item| item as f64
        );
        element!(
            $signed as $unsigned, $summand: $to_sum = $conversion, Recoding::signed(Self::BITS),
            true, Half::NO_FLOAT, MIN..MAX, 0, |item| item as f64
        );
    )*};
}

/// Each row has a type and its bits; its format and -0.0; what it is summed as, and how.
macro_rules! floats {
    ($($type:ty as $bits:ty, $half:ident, $zero:expr; $summand:ty, $to_sum:ty = $conversion:expr;)*) => {$(
        element!(
            $type as $bits, $summand: $to_sum = $conversion,
            Recoding::float(<$bits>::BITS, Self::MANTISSA_DIGITS - 1),
            false, Half::$half, NEG_INFINITY..INFINITY, $zero, f64::from
        );
    )*};
}

integers! {
    u8, i8: u32, Wrap<u8> = Wrap::NEW;
    u16, i16: u32, Wrap<u16> = Wrap::NEW;
    u32, i32: u32, Unchanged = Unchanged;
    u64, i64: u64, Unchanged = Unchanged;
}

floats! {
    f16 as u16, F16, f16::NEG_ZERO; f32, FromHalf<u16> = FromHalf::new(Half::F16);
    bf16 as u16, BF16, bf16::NEG_ZERO; f32, FromHalf<u16> = FromHalf::new(Half::BF16);
    f32 as u32, BF16, -0.0; f32, Unchanged = Unchanged;
    f64 as u64, BF16, -0.0; f64, Unchanged = Unchanged;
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
