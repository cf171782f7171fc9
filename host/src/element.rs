//! The six built-in item types.

use std::fmt::Debug;

use bytemuck::Pod;
use warpwise_kernels::key::Recoding;

use crate::ptx::{self, Kernels, SortKernels};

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
    pub(crate) least: T,
    pub(crate) greatest: T,
    pub(crate) sum_identity: T,
    pub(crate) sum: &'static Kernels,
    pub(crate) max: &'static Kernels,
    pub(crate) sort: &'static SortKernels,
}

macro_rules! elements {
    ($($type:ty: $ascending:expr, $least:ident..$greatest:ident, $zero:literal, $sum:ident, $max:ident, $sort:ident;)*) => {$(
        impl Element for $type {}

        impl Describe for $type {
            const DESCRIPTION: Description<Self> = Description {
                ascending: $ascending,
                least: Self::$least,
                greatest: Self::$greatest,
                sum_identity: $zero,
                sum: &ptx::$sum,
                max: &ptx::$max,
                sort: &ptx::$sort,
            };
        }
    )*};
}

elements! {
    u32: Recoding::UNSIGNED, MIN..MAX, 0, SUM_U32, MAX_U32, SORT_U32;
    i32: Recoding::signed(32), MIN..MAX, 0, SUM_U32, MAX_U32, SORT_U32;
    f32: Recoding::float(32, 23), NEG_INFINITY..INFINITY, -0.0, SUM_F32, MAX_U32, SORT_U32;
    u64: Recoding::UNSIGNED, MIN..MAX, 0, SUM_U64, MAX_U64, SORT_U64;
    i64: Recoding::signed(64), MIN..MAX, 0, SUM_U64, MAX_U64, SORT_U64;
    f64: Recoding::float(64, 52), NEG_INFINITY..INFINITY, -0.0, SUM_F64, MAX_U64, SORT_U64;
}
