//! The six built-in item types.

use std::fmt::Debug;

use bytemuck::Pod;
use warpwise_kernels::key::Recoding;

use crate::ptx::{self, Builtin, WidthKernels};

/// A built-in item type: `u32`, `i32`, `f32`, `u64`, `i64` or `f64`.
pub trait Element: Pod + Debug + PartialOrd + Send + Sync + Describe {}

/// What the pipelines know of an element. It is not exported, which seals [`Element`].
pub trait Describe: Sized {
    #[doc(hidden)]
    const DESCRIPTION: Description<Self>;
}

pub struct Description<T> {
    /// Maps values to keys in ascending order.
    pub(crate) ascending: Recoding,
    pub(crate) is_float: bool,
    pub(crate) to_f64: fn(T) -> f64,
    pub(crate) least: T,
    pub(crate) greatest: T,
    pub(crate) sum_identity: T,
    pub(crate) sum: &'static Builtin,
    pub(crate) max: &'static Builtin,
    pub(crate) width: &'static WidthKernels,
}

macro_rules! elements {
    ($($type:ty: $ascending:expr, $least:ident..$greatest:ident, $zero:literal, $sum:ident, $max:ident, $width:ident;)*) => {$(
        impl Element for $type {}

        impl Describe for $type {
            const DESCRIPTION: Description<Self> = Description {
                ascending: $ascending,
                is_float: 0.5 as Self > 0 as Self,
                to_f64: |item| item as f64,
                least: Self::$least,
                greatest: Self::$greatest,
                sum_identity: $zero,
                sum: &ptx::$sum,
                max: &ptx::$max,
                width: &ptx::$width,
            };
        }
    )*};
}

elements! {
    u32: Recoding::UNSIGNED, MIN..MAX, 0, SUM_U32, MAX_U32, U32;
    i32: Recoding::signed(32), MIN..MAX, 0, SUM_U32, MAX_U32, U32;
    f32: Recoding::float(32, 23), NEG_INFINITY..INFINITY, -0.0, SUM_F32, MAX_U32, U32;
    u64: Recoding::UNSIGNED, MIN..MAX, 0, SUM_U64, MAX_U64, U64;
    i64: Recoding::signed(64), MIN..MAX, 0, SUM_U64, MAX_U64, U64;
    f64: Recoding::float(64, 52), NEG_INFINITY..INFINITY, -0.0, SUM_F64, MAX_U64, U64;
}
