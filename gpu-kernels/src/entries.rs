//! The kernels that warpwise ships. Signed integers share those of their width.

use crate::conversion::{Unchanged, Widen};
use crate::kernels::sort::{histogram, sweep};
use crate::key::Recoding;
use crate::monoid::{Max, Sum};
use crate::tuning::Shape;
use crate::{entry, scan_and_reduce};

scan_and_reduce!(sum_u32: Sum<u32>, Unchanged);
scan_and_reduce!(sum_u64: Sum<u64>, Unchanged);
scan_and_reduce!(sum_f32: Sum<f32>, Unchanged);
scan_and_reduce!(sum_f64: Sum<f64>, Unchanged);
scan_and_reduce!(sum_widening: Sum<u64>, Widen);
scan_and_reduce!(max_u32: Max<u32>, Recoding);
scan_and_reduce!(max_u64: Max<u64>, Recoding);

macro_rules! histogram {
    ($name:literal, $key:ty) => {
        entry!($name, |params: histogram::Params| {
            const SHAPE: Shape = Shape::histogram(size_of::<$key>());
            histogram::histogram::<$key, { SHAPE.rows }, { SHAPE.run }>(params)
        });
    };
}

histogram!("sort_histogram_u32", u32);
histogram!("sort_histogram_u64", u64);

macro_rules! sweep {
    ($name:literal, $key:ty, $value:ty) => {
        entry!($name, |params: sweep::Params| {
            const SHAPE: Shape = sweep::shape(size_of::<$key>(), size_of::<$value>());
            sweep::sweep::<$key, $value, { SHAPE.rows }>(params)
        });
    };
}

sweep!("sort_sweep_u32", u32, ());
sweep!("sort_sweep_u32_u32", u32, u32);
sweep!("sort_sweep_u32_u64", u32, u64);
sweep!("sort_sweep_u64", u64, ());
sweep!("sort_sweep_u64_u32", u64, u32);
sweep!("sort_sweep_u64_u64", u64, u64);
