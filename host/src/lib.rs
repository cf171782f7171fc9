//! Scan, reduce and sort for NVIDIA GPUs, in Rust down to the kernels.
//!
//! One call does the job on a host slice. With no GPU, the same kernels run on the [`emulator`].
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
//! [`Select`], [`Histogram`], [`Binning`], [`SegmentedReduce`] or one of their kin. A plan owns its
//! scratch memory, so a call only queues kernels on the plan's [`Stream`].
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

mod backend;
mod binning;
mod buffer;
mod device;
mod element;
mod error;
mod fault;
mod histogram;
mod module;
#[cfg(test)]
mod mutation;
mod operator;
mod ordinal;
mod ptx;
mod reduce;
mod scan;
mod scratch;
mod segments;
mod select;
mod simple;
mod slice;
mod sort;
mod span;
mod stream;
#[cfg(test)]
mod stress;

pub use binning::Binning;
pub use buffer::Buffer;
pub use device::{Device, DeviceInfo};
pub use element::Element;
pub use error::{Error, Result};
pub use histogram::Histogram;
pub use module::{Argument, Kernel, Module};
pub use operator::{Custom, Max, Min, Operator, SegmentedOperator, Sum, WideningSum};
pub use reduce::Reduce;
pub use scan::Scan;
pub use segments::{ReduceByKey, RunLengths, SegmentedReduce, SegmentedScan};
pub use select::{Comparison, Condition, CustomCondition, Select, SelectFlagged, Unique};
pub use simple::{
    argsort, bin, exclusive_scan, histogram, inclusive_scan, partition, reduce, reduce_by_key,
    run_lengths, segmented_reduce, segmented_scan, select, sort, sort_pairs, unique,
};
pub use slice::{Slice, SliceMut};
pub use sort::{Argsort, Index, Order, Sort, SortPairs};
pub use stream::Stream;
pub use warpwise_emulator as emulator;
#[doc(inline)]
pub use warpwise_emulator::Launch;
