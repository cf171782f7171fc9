//! The one list of the kernels that warpwise ships. Signed integers and floats share those of their
//! width wherever the arithmetic allows.

/// A block that calls the macro `$then` with a row for each kernel: its name, and its
/// [`Entry`](super::entry::Entry) in the `entry` module of its primitive.
#[doc(hidden)]
#[macro_export]
macro_rules! __shipped_kernels {
    ($then:ident) => {{
        use $crate::__private::conversion::{Unchanged, Widen};
        use $crate::__private::key::{Interval, Recoding};
        use $crate::__private::select::{Flags, RunHeads};
        use $crate::{Max, Sum};

        $then! {
            reduce_sum_u32: reduce::Reduce<Sum<u32>, Unchanged>;
            reduce_sum_u64: reduce::Reduce<Sum<u64>, Unchanged>;
            reduce_sum_f32: reduce::Reduce<Sum<f32>, Unchanged>;
            reduce_sum_f64: reduce::Reduce<Sum<f64>, Unchanged>;
            reduce_sum_widening: reduce::Reduce<Sum<u64>, Widen>;
            reduce_max_u32: reduce::Reduce<Max<u32>, Recoding>;
            reduce_max_u64: reduce::Reduce<Max<u64>, Recoding>;

            scan_sum_u32: scan::Scan<Sum<u32>, Unchanged>;
            scan_sum_u64: scan::Scan<Sum<u64>, Unchanged>;
            scan_sum_f32: scan::Scan<Sum<f32>, Unchanged>;
            scan_sum_f64: scan::Scan<Sum<f64>, Unchanged>;
            scan_sum_widening: scan::Scan<Sum<u64>, Widen>;
            scan_max_u32: scan::Scan<Max<u32>, Recoding>;
            scan_max_u64: scan::Scan<Max<u64>, Recoding>;

            segmented_reduce_sum_u32: segments::Reduce<Sum<u32>, Unchanged>;
            segmented_reduce_sum_u64: segments::Reduce<Sum<u64>, Unchanged>;
            segmented_reduce_sum_f32: segments::Reduce<Sum<f32>, Unchanged>;
            segmented_reduce_sum_f64: segments::Reduce<Sum<f64>, Unchanged>;
            segmented_reduce_sum_widening: segments::Reduce<Sum<u64>, Widen>;
            segmented_reduce_max_u32: segments::Reduce<Max<u32>, Recoding>;
            segmented_reduce_max_u64: segments::Reduce<Max<u64>, Recoding>;

            split_segments: segments::Split;
            segmented_scan_sum_u32: segments::Scan<Sum<u32>, Unchanged>;
            segmented_scan_sum_u64: segments::Scan<Sum<u64>, Unchanged>;
            segmented_scan_sum_f32: segments::Scan<Sum<f32>, Unchanged>;
            segmented_scan_sum_f64: segments::Scan<Sum<f64>, Unchanged>;
            segmented_scan_sum_widening: segments::Scan<Sum<u64>, Widen>;
            segmented_scan_max_u32: segments::Scan<Max<u32>, Recoding>;
            segmented_scan_max_u64: segments::Scan<Max<u64>, Recoding>;

            by_u32_sum_u32: segments::ByKey<u32, Sum<u32>, Unchanged>;
            by_u32_sum_u64: segments::ByKey<u32, Sum<u64>, Unchanged>;
            by_u32_sum_f32: segments::ByKey<u32, Sum<f32>, Unchanged>;
            by_u32_sum_f64: segments::ByKey<u32, Sum<f64>, Unchanged>;
            by_u32_sum_widening: segments::ByKey<u32, Sum<u64>, Widen>;
            by_u32_max_u32: segments::ByKey<u32, Max<u32>, Recoding>;
            by_u32_max_u64: segments::ByKey<u32, Max<u64>, Recoding>;

            by_u64_sum_u32: segments::ByKey<u64, Sum<u32>, Unchanged>;
            by_u64_sum_u64: segments::ByKey<u64, Sum<u64>, Unchanged>;
            by_u64_sum_f32: segments::ByKey<u64, Sum<f32>, Unchanged>;
            by_u64_sum_f64: segments::ByKey<u64, Sum<f64>, Unchanged>;
            by_u64_sum_widening: segments::ByKey<u64, Sum<u64>, Widen>;
            by_u64_max_u32: segments::ByKey<u64, Max<u32>, Recoding>;
            by_u64_max_u64: segments::ByKey<u64, Max<u64>, Recoding>;

            select_flagged_u32: select::Select<u32, Flags>;
            select_flagged_u64: select::Select<u64, Flags>;
            select_interval_u32: select::Select<u32, Interval>;
            select_interval_u64: select::Select<u64, Interval>;
            select_unique_u32: select::Select<u32, RunHeads>;
            select_unique_u64: select::Select<u64, RunHeads>;

            histogram_u32: histogram::Histogram<u32>;
            histogram_u64: histogram::Histogram<u64>;

            cell_offsets: binning::CellOffsets;

            sort_histogram_u32: sort::Histogram<u32>;
            sort_histogram_u64: sort::Histogram<u64>;

            sort_tiny_u32: sort::Tiny<u32, ()>;
            sort_tiny_u32_u32: sort::Tiny<u32, u32>;
            sort_tiny_u32_u64: sort::Tiny<u32, u64>;
            sort_tiny_u64: sort::Tiny<u64, ()>;
            sort_tiny_u64_u32: sort::Tiny<u64, u32>;
            sort_tiny_u64_u64: sort::Tiny<u64, u64>;

            sort_short_u32: sort::Short<u32, ()>;
            sort_short_u32_u32: sort::Short<u32, u32>;
            sort_short_u32_u64: sort::Short<u32, u64>;
            sort_short_u64: sort::Short<u64, ()>;
            sort_short_u64_u32: sort::Short<u64, u32>;
            sort_short_u64_u64: sort::Short<u64, u64>;

            sort_long_u32: sort::Long<u32, ()>;
            sort_long_u32_u32: sort::Long<u32, u32>;
            sort_long_u32_u64: sort::Long<u32, u64>;
            sort_long_u64: sort::Long<u64, ()>;
            sort_long_u64_u32: sort::Long<u64, u32>;
            sort_long_u64_u64: sort::Long<u64, u64>;

            sort_finish_u32: sort::Finish<u32, ()>;
            sort_finish_u32_u32: sort::Finish<u32, u32>;
            sort_finish_u32_u64: sort::Finish<u32, u64>;
            sort_finish_u64: sort::Finish<u64, ()>;
            sort_finish_u64_u32: sort::Finish<u64, u32>;
            sort_finish_u64_u64: sort::Finish<u64, u64>;
        }
    }};
}

#[cfg(feature = "entries")]
macro_rules! entry_points {
    ($($name:ident: $primitive:ident::$entry:ident $(<$($type:ty),+>)?;)*) => {$(
        super::$primitive::entry::define!(stringify!($name), $entry $(<$($type),+>)?);
    )*};
}

#[cfg(feature = "entries")]
const _: () = __shipped_kernels!(entry_points);
