//! The kernels that warpwise ships. Signed integers share those of their width.

use crate::conversion::{Unchanged, Widen};
use crate::kernels::segments::split::{Split, split};
use crate::kernels::select::{Flags, RunHeads};
use crate::kernels::sort::{self, finish::finish, passes::passes, tiny::tiny};
use crate::kernels::{cells, histogram};
use crate::key::{Interval, Recoding};
use crate::monoid::{Max, Sum};
use crate::tuning::{
    SHORT_SWEEP_MAX_THREADS, SHORT_SWEEP_ROWS, SWEEP_MAX_THREADS, Shape, merge_run, partition_rows,
};
use crate::{entry, scan_and_reduce, segmented_and_by_key, select_kernel};

macro_rules! operators {
    ($($name:ident: $monoid:ty, $conversion:ty;)*) => {$(
        scan_and_reduce!($name: $monoid, $conversion);
        segmented_and_by_key!($name: $monoid, $conversion);
    )*};
}

operators! {
    sum_u32: Sum<u32>, Unchanged;
    sum_u64: Sum<u64>, Unchanged;
    sum_f32: Sum<f32>, Unchanged;
    sum_f64: Sum<f64>, Unchanged;
    sum_widening: Sum<u64>, Widen;
    max_u32: Max<u32>, Recoding;
    max_u64: Max<u64>, Recoding;
}

select_kernel!(flagged_u32: u32, Flags);
select_kernel!(flagged_u64: u64, Flags);
select_kernel!(interval_u32: u32, Interval);
select_kernel!(interval_u64: u64, Interval);
select_kernel!(unique_u32: u32, RunHeads);
select_kernel!(unique_u64: u64, RunHeads);

entry!("split_segments", |params: Split| { split(params) });
entry!("cell_offsets", |params: cells::Params| { cells::cell_offsets(params) });

macro_rules! histograms {
    ($key:ident) => {
        entry!(concat!("histogram_", stringify!($key)), |params: histogram::Params| {
            const SHAPE: Shape = Shape::histogram(size_of::<$key>());
            histogram::histogram::<$key, { SHAPE.rows }, { SHAPE.run }>(params)
        });
        entry!(concat!("sort_histogram_", stringify!($key)), |params: sort::Params| {
            const SHAPE: Shape = Shape::histogram(size_of::<$key>());
            sort::histogram::histogram::<$key, { SHAPE.rows }, { SHAPE.run }>(params)
        });
    };
}

histograms!(u32);
histograms!(u64);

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
            const RUN: usize = merge_run(size_of::<$key>(), size_of::<$value>());
            const ROWS: usize = partition_rows(size_of::<$key>(), size_of::<$value>());
            finish::<$key, $value, RUN, ROWS>(params)
        });
    };
}

sort!("u32", u32, (), u32);
sort!("u32_u32", u32, u32, u32);
sort!("u32_u64", u32, u64, u64);
sort!("u64", u64, (), u64);
sort!("u64_u32", u64, u32, u64);
sort!("u64_u64", u64, u64, u64);
