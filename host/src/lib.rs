//! Scan, reduce, sort and top-k for NVIDIA GPUs, in Rust down to the kernels.
//!
//! One call does the job on a host slice, in pieces if that outgrows the GPU. With no GPU, the same kernels run on the [`emulator`].
//!
//! ```
//! use warpwise::{Max, Order, Sum};
//!
//! let mut values = vec![3, 1, 4, 1, 5];
//! assert_eq!(warpwise::inclusive_scan(&values, Sum)?, [3, 4, 8, 9, 14]);
//! assert_eq!(warpwise::reduce(&values, Max)?, Some(5));
//! warpwise::sort(&mut values, Order::Ascending)?;
//! # Ok::<(), warpwise::Error>(())
//! ```
//!
//! For full speed, keep the data in a [`Buffer`] and reuse a plan: [`Reduce`], [`Scan`], [`Sort`],
//! [`TopK`], [`Select`], [`Histogram`], [`Binning`], or one of their kin for segments or an [`Axis`].
//! A plan owns its scratch memory, or borrows the caller's [`Scratch`], so a call only queues kernels on
//! the plan's [`Stream`].
//!
//! ```
//! use warpwise::{Buffer, Device, Scan, Sum};
//!
//! let stream = Device::auto()?.stream()?;
//! let counts = Buffer::from_slice(&stream, &[2u32, 0, 3])?;
//! let mut offsets = Buffer::zeroed(&stream, counts.len())?;
//! let mut scan = Scan::new(&stream, Sum, counts.len())?;
//! scan.exclusive(&counts, &mut offsets)?;
//! assert_eq!(offsets.to_vec()?, [0, 2, 2]);
//! assert_eq!(scan.total()?, 5);
//! # Ok::<(), warpwise::Error>(())
//! ```

// Each module uses only those before it.
mod error;

mod backend;

mod device;

mod memory;

mod kernels;

mod plans;

#[cfg(test)]
mod tests;

pub use backend::DeviceInfo;
pub use device::{Argument, Device, Kernel, Module, Stream};
pub use error::{Error, Result};
pub use half::{bf16, f16};
pub use kernels::{
    AxisOperator, Custom, Element, Index, Max, Min, Operator, SegmentedOperator, Sum, WideningSum,
};
pub use memory::{Buffer, Scratch, Slice, SliceMut};
pub use plans::axis::{
    ArgReduce, AxisReduce, AxisScan, argmax, argmin, axis_argmax, axis_argmin, axis_exclusive_scan,
    axis_inclusive_scan, axis_reduce,
};
pub use plans::binning::{Binning, bin};
pub use plans::convert::cast_on_host as cast;
pub use plans::histogram::{Histogram, histogram};
pub use plans::kth::{Kth, kth, quantiles};
pub use plans::map::{CustomMap, FilterMap, MapReduce, MapScan, MapSlices};
pub use plans::merge::{Merge, merge, merge_pairs};
pub use plans::offload::{release_memory, set_memory_cap};
pub use plans::order::{FloatOrder, Order};
pub use plans::permute::{Gather, Scatter, gather, scatter};
pub use plans::positions::{FlagIndices, flag_indices};
pub use plans::reduce::{Reduce, reduce};
pub use plans::scan::{Scan, exclusive_scan, inclusive_scan};
pub use plans::search::{Search, lower_bound, upper_bound};
pub use plans::segments::{
    ReduceByKey, RunLengths, SegmentedReduce, SegmentedScan, reduce_by_key, run_lengths,
    segmented_reduce, segmented_scan,
};
pub use plans::select::{
    Comparison, Condition, CustomCondition, Select, SelectFlagged, Unique, partition, select,
    unique,
};
pub use plans::shape::Axis;
pub use plans::sort::{
    Argsort, AxisArgsort, AxisSort, AxisSortPairs, SegmentedArgsort, SegmentedSort,
    SegmentedSortPairs, Sort, SortPairs, argsort, axis_argsort, axis_sort, axis_sort_pairs,
    segmented_argsort, segmented_sort, segmented_sort_pairs, sort, sort_pairs,
};
pub use plans::sort_by::{CustomComparator, SortBy, sort_by};
pub use plans::top::{AxisTopK, SegmentedTopK, TopK, axis_top_k, segmented_top_k, top_k};
pub use warpwise_emulator as emulator;
#[doc(inline)]
pub use warpwise_emulator::Launch;

/// What the command and the Python package of the same version need. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::backend::cuda::AFTER_FORK;
    pub use crate::memory::no_scratch;
    pub use crate::plans::arrays::{Query, Rule, View, blend};
    pub use crate::plans::convert::write;
    pub use crate::plans::offload::Offload;
    pub use crate::plans::order::Ranking;
    pub use crate::plans::scan::Kind as ScanKind;
}
