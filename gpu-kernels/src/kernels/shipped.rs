//! The one list of the kernels that warpwise ships. Signed integers and floats share those of their
//! width wherever the arithmetic allows.

/// A block that calls the macro `$then` with a row for each kernel: its name, and its
/// [`Entry`](super::entry::Entry) in the `entry` module of its primitive.
#[doc(hidden)]
#[macro_export]
macro_rules! __shipped_kernels {
    ($then:ident) => {{
        use $crate::__private::conversion::{FromHalf, Recode, Unchanged, Widen, Wrap};
        use $crate::__private::key::Interval;
        use $crate::__private::select::{Flags, RunHeads};
        use $crate::{Max, Sum};

        $then! {
            reduce_sum_u32: reduce::Reduce<Sum<u32>, Unchanged>;
            reduce_sum_u64: reduce::Reduce<Sum<u64>, Unchanged>;
            reduce_sum_f32: reduce::Reduce<Sum<f32>, Unchanged>;
            reduce_sum_f64: reduce::Reduce<Sum<f64>, Unchanged>;
            reduce_sum_u8: reduce::Reduce<Sum<u32>, Wrap<u8>>;
            reduce_sum_u16: reduce::Reduce<Sum<u32>, Wrap<u16>>;
            reduce_sum_half: reduce::Reduce<Sum<f32>, FromHalf<u16>>;
            reduce_sum_widening: reduce::Reduce<Sum<u64>, Widen<u32>>;
            reduce_sum_widening_u8: reduce::Reduce<Sum<u64>, Widen<u8>>;
            reduce_sum_widening_u16: reduce::Reduce<Sum<u64>, Widen<u16>>;
            reduce_sum_widening_half: reduce::Reduce<Sum<f32>, FromHalf<f32>>;
            reduce_max_u8: reduce::Reduce<Max<u32>, Recode<u8>>;
            reduce_max_u16: reduce::Reduce<Max<u32>, Recode<u16>>;
            reduce_max_u32: reduce::Reduce<Max<u32>, Recode<u32>>;
            reduce_max_u64: reduce::Reduce<Max<u64>, Recode<u64>>;

            scan_sum_u32: scan::Scan<Sum<u32>, Unchanged>;
            scan_sum_u64: scan::Scan<Sum<u64>, Unchanged>;
            scan_sum_f32: scan::Scan<Sum<f32>, Unchanged>;
            scan_sum_f64: scan::Scan<Sum<f64>, Unchanged>;
            scan_sum_u8: scan::Scan<Sum<u32>, Wrap<u8>>;
            scan_sum_u16: scan::Scan<Sum<u32>, Wrap<u16>>;
            scan_sum_half: scan::Scan<Sum<f32>, FromHalf<u16>>;
            scan_sum_widening: scan::Scan<Sum<u64>, Widen<u32>>;
            scan_sum_widening_u8: scan::Scan<Sum<u64>, Widen<u8>>;
            scan_sum_widening_u16: scan::Scan<Sum<u64>, Widen<u16>>;
            scan_sum_widening_half: scan::Scan<Sum<f32>, FromHalf<f32>>;
            scan_max_u8: scan::Scan<Max<u32>, Recode<u8>>;
            scan_max_u16: scan::Scan<Max<u32>, Recode<u16>>;
            scan_max_u32: scan::Scan<Max<u32>, Recode<u32>>;
            scan_max_u64: scan::Scan<Max<u64>, Recode<u64>>;

            segmented_reduce_sum_u32: segments::Reduce<Sum<u32>, Unchanged>;
            segmented_reduce_sum_u64: segments::Reduce<Sum<u64>, Unchanged>;
            segmented_reduce_sum_f32: segments::Reduce<Sum<f32>, Unchanged>;
            segmented_reduce_sum_f64: segments::Reduce<Sum<f64>, Unchanged>;
            segmented_reduce_sum_u8: segments::Reduce<Sum<u32>, Wrap<u8>>;
            segmented_reduce_sum_u16: segments::Reduce<Sum<u32>, Wrap<u16>>;
            segmented_reduce_sum_half: segments::Reduce<Sum<f32>, FromHalf<u16>>;
            segmented_reduce_sum_widening: segments::Reduce<Sum<u64>, Widen<u32>>;
            segmented_reduce_sum_widening_u8: segments::Reduce<Sum<u64>, Widen<u8>>;
            segmented_reduce_sum_widening_u16: segments::Reduce<Sum<u64>, Widen<u16>>;
            segmented_reduce_sum_widening_half: segments::Reduce<Sum<f32>, FromHalf<f32>>;
            segmented_reduce_max_u8: segments::Reduce<Max<u32>, Recode<u8>>;
            segmented_reduce_max_u16: segments::Reduce<Max<u32>, Recode<u16>>;
            segmented_reduce_max_u32: segments::Reduce<Max<u32>, Recode<u32>>;
            segmented_reduce_max_u64: segments::Reduce<Max<u64>, Recode<u64>>;

            split_segments: segments::Split;
            segmented_scan_sum_u32: segments::Scan<Sum<u32>, Unchanged>;
            segmented_scan_sum_u64: segments::Scan<Sum<u64>, Unchanged>;
            segmented_scan_sum_f32: segments::Scan<Sum<f32>, Unchanged>;
            segmented_scan_sum_f64: segments::Scan<Sum<f64>, Unchanged>;
            segmented_scan_sum_u8: segments::Scan<Sum<u32>, Wrap<u8>>;
            segmented_scan_sum_u16: segments::Scan<Sum<u32>, Wrap<u16>>;
            segmented_scan_sum_half: segments::Scan<Sum<f32>, FromHalf<u16>>;
            segmented_scan_sum_widening: segments::Scan<Sum<u64>, Widen<u32>>;
            segmented_scan_sum_widening_u8: segments::Scan<Sum<u64>, Widen<u8>>;
            segmented_scan_sum_widening_u16: segments::Scan<Sum<u64>, Widen<u16>>;
            segmented_scan_sum_widening_half: segments::Scan<Sum<f32>, FromHalf<f32>>;
            segmented_scan_max_u8: segments::Scan<Max<u32>, Recode<u8>>;
            segmented_scan_max_u16: segments::Scan<Max<u32>, Recode<u16>>;
            segmented_scan_max_u32: segments::Scan<Max<u32>, Recode<u32>>;
            segmented_scan_max_u64: segments::Scan<Max<u64>, Recode<u64>>;

            segmented_tiny_sum_u32: segments::TinyScan<Sum<u32>, Unchanged>;
            segmented_tiny_sum_u64: segments::TinyScan<Sum<u64>, Unchanged>;
            segmented_tiny_sum_f32: segments::TinyScan<Sum<f32>, Unchanged>;
            segmented_tiny_sum_f64: segments::TinyScan<Sum<f64>, Unchanged>;
            segmented_tiny_sum_u8: segments::TinyScan<Sum<u32>, Wrap<u8>>;
            segmented_tiny_sum_u16: segments::TinyScan<Sum<u32>, Wrap<u16>>;
            segmented_tiny_sum_half: segments::TinyScan<Sum<f32>, FromHalf<u16>>;
            segmented_tiny_sum_widening: segments::TinyScan<Sum<u64>, Widen<u32>>;
            segmented_tiny_sum_widening_u8: segments::TinyScan<Sum<u64>, Widen<u8>>;
            segmented_tiny_sum_widening_u16: segments::TinyScan<Sum<u64>, Widen<u16>>;
            segmented_tiny_sum_widening_half: segments::TinyScan<Sum<f32>, FromHalf<f32>>;
            segmented_tiny_max_u8: segments::TinyScan<Max<u32>, Recode<u8>>;
            segmented_tiny_max_u16: segments::TinyScan<Max<u32>, Recode<u16>>;
            segmented_tiny_max_u32: segments::TinyScan<Max<u32>, Recode<u32>>;
            segmented_tiny_max_u64: segments::TinyScan<Max<u64>, Recode<u64>>;

            by_u32_sum_u32: segments::ByKey<u32, Sum<u32>, Unchanged>;
            by_u32_sum_u64: segments::ByKey<u32, Sum<u64>, Unchanged>;
            by_u32_sum_f32: segments::ByKey<u32, Sum<f32>, Unchanged>;
            by_u32_sum_f64: segments::ByKey<u32, Sum<f64>, Unchanged>;
            by_u32_sum_u8: segments::ByKey<u32, Sum<u32>, Wrap<u8>>;
            by_u32_sum_u16: segments::ByKey<u32, Sum<u32>, Wrap<u16>>;
            by_u32_sum_half: segments::ByKey<u32, Sum<f32>, FromHalf<u16>>;
            by_u32_sum_widening: segments::ByKey<u32, Sum<u64>, Widen<u32>>;
            by_u32_sum_widening_u8: segments::ByKey<u32, Sum<u64>, Widen<u8>>;
            by_u32_sum_widening_u16: segments::ByKey<u32, Sum<u64>, Widen<u16>>;
            by_u32_sum_widening_half: segments::ByKey<u32, Sum<f32>, FromHalf<f32>>;
            by_u32_max_u8: segments::ByKey<u32, Max<u32>, Recode<u8>>;
            by_u32_max_u16: segments::ByKey<u32, Max<u32>, Recode<u16>>;
            by_u32_max_u32: segments::ByKey<u32, Max<u32>, Recode<u32>>;
            by_u32_max_u64: segments::ByKey<u32, Max<u64>, Recode<u64>>;

            by_u64_sum_u32: segments::ByKey<u64, Sum<u32>, Unchanged>;
            by_u64_sum_u64: segments::ByKey<u64, Sum<u64>, Unchanged>;
            by_u64_sum_f32: segments::ByKey<u64, Sum<f32>, Unchanged>;
            by_u64_sum_f64: segments::ByKey<u64, Sum<f64>, Unchanged>;
            by_u64_sum_u8: segments::ByKey<u64, Sum<u32>, Wrap<u8>>;
            by_u64_sum_u16: segments::ByKey<u64, Sum<u32>, Wrap<u16>>;
            by_u64_sum_half: segments::ByKey<u64, Sum<f32>, FromHalf<u16>>;
            by_u64_sum_widening: segments::ByKey<u64, Sum<u64>, Widen<u32>>;
            by_u64_sum_widening_u8: segments::ByKey<u64, Sum<u64>, Widen<u8>>;
            by_u64_sum_widening_u16: segments::ByKey<u64, Sum<u64>, Widen<u16>>;
            by_u64_sum_widening_half: segments::ByKey<u64, Sum<f32>, FromHalf<f32>>;
            by_u64_max_u8: segments::ByKey<u64, Max<u32>, Recode<u8>>;
            by_u64_max_u16: segments::ByKey<u64, Max<u32>, Recode<u16>>;
            by_u64_max_u32: segments::ByKey<u64, Max<u32>, Recode<u32>>;
            by_u64_max_u64: segments::ByKey<u64, Max<u64>, Recode<u64>>;

            axis_scan_sum_u32: axis::Scan<Sum<u32>, Unchanged>;
            axis_scan_sum_u64: axis::Scan<Sum<u64>, Unchanged>;
            axis_scan_sum_f32: axis::Scan<Sum<f32>, Unchanged>;
            axis_scan_sum_f64: axis::Scan<Sum<f64>, Unchanged>;
            axis_scan_sum_u8: axis::Scan<Sum<u32>, Wrap<u8>>;
            axis_scan_sum_u16: axis::Scan<Sum<u32>, Wrap<u16>>;
            axis_scan_sum_half: axis::Scan<Sum<f32>, FromHalf<u16>>;
            axis_scan_sum_widening: axis::Scan<Sum<u64>, Widen<u32>>;
            axis_scan_sum_widening_u8: axis::Scan<Sum<u64>, Widen<u8>>;
            axis_scan_sum_widening_u16: axis::Scan<Sum<u64>, Widen<u16>>;
            axis_scan_sum_widening_half: axis::Scan<Sum<f32>, FromHalf<f32>>;
            axis_scan_max_u8: axis::Scan<Max<u32>, Recode<u8>>;
            axis_scan_max_u16: axis::Scan<Max<u32>, Recode<u16>>;
            axis_scan_max_u32: axis::Scan<Max<u32>, Recode<u32>>;
            axis_scan_max_u64: axis::Scan<Max<u64>, Recode<u64>>;

            axis_reduce_sum_u32: axis::Reduce<Sum<u32>, Unchanged>;
            axis_reduce_sum_u64: axis::Reduce<Sum<u64>, Unchanged>;
            axis_reduce_sum_f32: axis::Reduce<Sum<f32>, Unchanged>;
            axis_reduce_sum_f64: axis::Reduce<Sum<f64>, Unchanged>;
            axis_reduce_sum_u8: axis::Reduce<Sum<u32>, Wrap<u8>>;
            axis_reduce_sum_u16: axis::Reduce<Sum<u32>, Wrap<u16>>;
            axis_reduce_sum_half: axis::Reduce<Sum<f32>, FromHalf<u16>>;
            axis_reduce_sum_widening: axis::Reduce<Sum<u64>, Widen<u32>>;
            axis_reduce_sum_widening_u8: axis::Reduce<Sum<u64>, Widen<u8>>;
            axis_reduce_sum_widening_u16: axis::Reduce<Sum<u64>, Widen<u16>>;
            axis_reduce_sum_widening_half: axis::Reduce<Sum<f32>, FromHalf<f32>>;
            axis_reduce_max_u8: axis::Reduce<Max<u32>, Recode<u8>>;
            axis_reduce_max_u16: axis::Reduce<Max<u32>, Recode<u16>>;
            axis_reduce_max_u32: axis::Reduce<Max<u32>, Recode<u32>>;
            axis_reduce_max_u64: axis::Reduce<Max<u64>, Recode<u64>>;

            axis_best_u8: axis::Best<u8>;
            axis_best_u16: axis::Best<u16>;
            axis_best_u32: axis::Best<u32>;
            axis_best_u64: axis::Best<u64>;

            select_flagged_u8: select::Select<u8, Flags>;
            select_flagged_u16: select::Select<u16, Flags>;
            select_flagged_u32: select::Select<u32, Flags>;
            select_flagged_u64: select::Select<u64, Flags>;
            select_interval_u8: select::Select<u8, Interval>;
            select_interval_u16: select::Select<u16, Interval>;
            select_interval_u32: select::Select<u32, Interval>;
            select_interval_u64: select::Select<u64, Interval>;
            select_unique_u8: select::Select<u8, RunHeads>;
            select_unique_u16: select::Select<u16, RunHeads>;
            select_unique_u32: select::Select<u32, RunHeads>;
            select_unique_u64: select::Select<u64, RunHeads>;

            positions_u8: positions::Positions<u8>;
            positions_u16: positions::Positions<u16>;
            positions_u32: positions::Positions<u32>;
            positions_u64: positions::Positions<u64>;

            histogram_u8: histogram::Histogram<u8>;
            histogram_u16: histogram::Histogram<u16>;
            histogram_u32: histogram::Histogram<u32>;
            histogram_u64: histogram::Histogram<u64>;

            cell_offsets: binning::CellOffsets;
            classify_segments: lines::Classify;
            convert: convert::Convert;
            gather: permute::Gather;
            scatter: permute::Scatter;
            transpose_u8: permute::Transpose<u8>;
            transpose_u16: permute::Transpose<u16>;
            transpose_u32: permute::Transpose<u32>;
            transpose_u64: permute::Transpose<u64>;
            strided_u8: arrays::Strided<u8>;
            strided_u16: arrays::Strided<u16>;
            strided_u32: arrays::Strided<u32>;
            strided_u64: arrays::Strided<u64>;
            literal: arrays::Literal;
            blend: arrays::Blend;

            sort_seed: sort::Seed;
            sort_histogram_u8: sort::Histogram<u8>;
            sort_histogram_u16: sort::Histogram<u16>;
            sort_histogram_u32: sort::Histogram<u32>;
            sort_histogram_u64: sort::Histogram<u64>;

            sort_tiny_u8: sort::Tiny<u8, ()>;
            sort_tiny_u8_u32: sort::Tiny<u8, u32>;
            sort_tiny_u8_u64: sort::Tiny<u8, u64>;
            sort_tiny_u16: sort::Tiny<u16, ()>;
            sort_tiny_u16_u32: sort::Tiny<u16, u32>;
            sort_tiny_u16_u64: sort::Tiny<u16, u64>;
            sort_tiny_u32: sort::Tiny<u32, ()>;
            sort_tiny_u32_u32: sort::Tiny<u32, u32>;
            sort_tiny_u32_u64: sort::Tiny<u32, u64>;
            sort_tiny_u64: sort::Tiny<u64, ()>;
            sort_tiny_u64_u32: sort::Tiny<u64, u32>;
            sort_tiny_u64_u64: sort::Tiny<u64, u64>;

            sort_short_u8: sort::Short<u8, ()>;
            sort_short_u8_u32: sort::Short<u8, u32>;
            sort_short_u8_u64: sort::Short<u8, u64>;
            sort_short_u16: sort::Short<u16, ()>;
            sort_short_u16_u32: sort::Short<u16, u32>;
            sort_short_u16_u64: sort::Short<u16, u64>;
            sort_short_u32: sort::Short<u32, ()>;
            sort_short_u32_u32: sort::Short<u32, u32>;
            sort_short_u32_u64: sort::Short<u32, u64>;
            sort_short_u64: sort::Short<u64, ()>;
            sort_short_u64_u32: sort::Short<u64, u32>;
            sort_short_u64_u64: sort::Short<u64, u64>;

            sort_long_u8: sort::Long<u8, ()>;
            sort_long_u8_u32: sort::Long<u8, u32>;
            sort_long_u8_u64: sort::Long<u8, u64>;
            sort_long_u16: sort::Long<u16, ()>;
            sort_long_u16_u32: sort::Long<u16, u32>;
            sort_long_u16_u64: sort::Long<u16, u64>;
            sort_long_u32: sort::Long<u32, ()>;
            sort_long_u32_u32: sort::Long<u32, u32>;
            sort_long_u32_u64: sort::Long<u32, u64>;
            sort_long_u64: sort::Long<u64, ()>;
            sort_long_u64_u32: sort::Long<u64, u32>;
            sort_long_u64_u64: sort::Long<u64, u64>;

            sort_finish_u8: sort::Finish<u8, ()>;
            sort_finish_u8_u32: sort::Finish<u8, u32>;
            sort_finish_u8_u64: sort::Finish<u8, u64>;
            sort_finish_u16: sort::Finish<u16, ()>;
            sort_finish_u16_u32: sort::Finish<u16, u32>;
            sort_finish_u16_u64: sort::Finish<u16, u64>;
            sort_finish_u32: sort::Finish<u32, ()>;
            sort_finish_u32_u32: sort::Finish<u32, u32>;
            sort_finish_u32_u64: sort::Finish<u32, u64>;
            sort_finish_u64: sort::Finish<u64, ()>;
            sort_finish_u64_u32: sort::Finish<u64, u32>;
            sort_finish_u64_u64: sort::Finish<u64, u64>;

            short_lines_u8: short_lines::Sort<u8>;
            short_lines_u16: short_lines::Sort<u16>;
            short_lines_u32: short_lines::Sort<u32>;
            short_lines_u64: short_lines::Sort<u64>;

            top_sample_u8: top::Sample<u8, u64>;
            top_sample_u16: top::Sample<u16, u64>;
            top_sample_u32: top::Sample<u32, u64>;
            top_sample_u32_giant: top::Sample<u32, u128>;
            top_sample_u64: top::Sample<u64, u128>;
            top_filter_u8: top::Filter<u8, u64>;
            top_filter_u16: top::Filter<u16, u64>;
            top_filter_u32: top::Filter<u32, u64>;
            top_filter_u32_giant: top::Filter<u32, u128>;
            top_filter_u64: top::Filter<u64, u128>;
            top_pick_u8: top::Pick<u8, u64>;
            top_pick_u16: top::Pick<u16, u64>;
            top_pick_u32: top::Pick<u32, u64>;
            top_pick_u32_giant: top::Pick<u32, u128>;
            top_pick_u64: top::Pick<u64, u128>;
            top_pick_segments_u8: top::PickSegments<u8, u64>;
            top_pick_segments_u16: top::PickSegments<u16, u64>;
            top_pick_segments_u32: top::PickSegments<u32, u64>;
            top_pick_segments_u32_giant: top::PickSegments<u32, u128>;
            top_pick_segments_u64: top::PickSegments<u64, u128>;
            top_confirm_u8: top::Confirm<u8>;
            top_confirm_u16: top::Confirm<u16>;
            top_confirm_u32: top::Confirm<u32>;
            top_unpack_u8: top::Unpack<u8>;
            top_unpack_u16: top::Unpack<u16>;
            top_unpack_u32: top::Unpack<u32>;
            top_take_u8: top::Take<u8>;
            top_take_u16: top::Take<u16>;
            top_take_u32: top::Take<u32>;
            top_take_u64: top::Take<u64>;

            ties_u16: ties::Mend<u16>;
            ties_u32: ties::Mend<u32>;
            ties_u64: ties::Mend<u64>;

            nth_u8: nth::Pass<u8>;
            nth_u16: nth::Pass<u16>;
            nth_u32: nth::Pass<u32>;
            nth_u64: nth::Pass<u64>;

            search_index_u8: search::Index<u8>;
            search_index_u16: search::Index<u16>;
            search_index_u32: search::Index<u32>;
            search_index_u64: search::Index<u64>;
            search_u8: search::Search<u8>;
            search_u16: search::Search<u16>;
            search_u32: search::Search<u32>;
            search_u64: search::Search<u64>;
            merge_split_u8: merge::Split<u8>;
            merge_split_u16: merge::Split<u16>;
            merge_split_u32: merge::Split<u32>;
            merge_split_u64: merge::Split<u64>;
            merge_u8: merge::Merge<u8>;
            merge_u16: merge::Merge<u16>;
            merge_u32: merge::Merge<u32>;
            merge_u64: merge::Merge<u64>;
        }
    }};
}

#[cfg(feature = "entries")]
macro_rules! entry_points {
    ($($name:ident: $primitive:ident::$entry:ident $(<$($type:ty),+>)?;)*) => {$(
        const _: () = {
            #[allow(unused_imports)]
            use super::$primitive::entry::$entry;
            super::$primitive::entry::define!(stringify!($name), $entry $(<$($type),+>)?);
        };
    )*};
}

#[cfg(feature = "entries")]
const _: () = __shipped_kernels!(entry_points);
