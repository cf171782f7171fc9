//! The kernels that warpwise ships. Signed integers share those of their width.

use crate::conversion::{Unchanged, Widen};
use crate::kernels::sort::{
    self, finish::finish, histogram::histogram, passes::passes, tiny::tiny,
};
use crate::key::Recoding;
use crate::monoid::{Max, Sum};
use crate::tuning::{SHORT_SWEEP_MAX_THREADS, SHORT_SWEEP_ROWS, SWEEP_MAX_THREADS, Shape};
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
        entry!($name, |params: sort::Params| {
            const SHAPE: Shape = Shape::histogram(size_of::<$key>());
            histogram::<$key, { SHAPE.rows }, { SHAPE.run }>(params)
        });
    };
}

histogram!("sort_histogram_u32", u32);
histogram!("sort_histogram_u64", u64);

macro_rules! sort {
    ($name:literal, $key:ty, $value:ty, $wider:ty) => {
        entry!(concat!("sort_long_", $name), |params: sort::Params| {
            const ROWS: usize = Shape::sweep(size_of::<$wider>()).rows;
            passes::<$key, $value, ROWS, SWEEP_MAX_THREADS>(params)
        });
        entry!(concat!("sort_short_", $name), |params: sort::Params| {
            passes::<$key, $value, SHORT_SWEEP_ROWS, SHORT_SWEEP_MAX_THREADS>(params)
        });
        entry!(concat!("sort_tiny_", $name), |params: sort::Params| {
            tiny::<$key, $value>(params)
        });
        entry!(concat!("sort_finish_", $name), |params: sort::Params| {
            finish::<$key, $value>(params)
        });
    };
}

sort!("u32", u32, (), u32);
sort!("u32_u32", u32, u32, u32);
sort!("u32_u64", u32, u64, u64);
sort!("u64", u64, (), u64);
sort!("u64_u32", u64, u32, u64);
sort!("u64_u64", u64, u64, u64);
