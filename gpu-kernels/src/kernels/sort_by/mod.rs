//! A stable merge sort by a user's comparison. One launch sorts tiles that fill shared memory, and
//! each pass then merges pairs of sorted lists along the merge path (Green, McColl and Bader, 2012).
//!
//! No index depends on the comparison being an order, so a bad one gives only a bad output.

pub mod entry;
pub mod export;
pub mod passes;
mod staging;
pub mod tiles;
pub mod tuning;

use core::cmp::Ordering;

use bytemuck::Pod;

use crate::intrinsics::memory::Global;
use crate::kernels::entry::params;

/// An order of items, for sorting them on the whole device. Its fields are the order's parameters.
///
/// ```
/// use core::cmp::Ordering;
///
/// use bytemuck::{Pod, Zeroable};
///
/// #[repr(C)]
/// #[derive(Clone, Copy, Pod, Zeroable)]
/// struct NearestTo(f32);
///
/// impl warpwise_kernels::Comparator for NearestTo {
///     type Item = f32;
///
///     fn compare(&self, a: &f32, b: &f32) -> Ordering {
///         (a - self.0).abs().total_cmp(&(b - self.0).abs())
///     }
/// }
///
/// warpwise_kernels::comparator_kernels!(nearest_to: NearestTo);
/// ```
pub trait Comparator: Pod {
    /// What is sorted: 1 to 128 bytes.
    type Item: Pod;

    /// Where `a` goes, relative to `b`. It is given only items of the input, and may be given one
    /// item as both.
    ///
    /// If it is no total order, the sort still ends and stays in bounds. Its output is then items
    /// of the input in no order, of which some may be repeated and some missing.
    fn compare(&self, a: &Self::Item, b: &Self::Item) -> Ordering;
}

#[inline(always)]
fn is_less<C: Comparator>(comparator: &C, a: &C::Item, b: &C::Item) -> bool {
    comparator.compare(a, b).is_lt()
}

params! {
    /// The arguments of all three kernels.
    pub struct Params<T> {
        /// `len` items.
        pub input: Global<T>,
        /// Room for as many.
        pub output: Global<T>,
        /// The number of items.
        pub len: u64,
        /// For each tile of a pass, the items of its first list in earlier tiles. If this is null,
        /// each block finds its own.
        pub splits: Global<u64>,
        /// The tiles of a pass that two of its sorted lists fill.
        pub pair_tiles: u32,
        /// Nonzero for a pass that starts at its last tile.
        pub is_backward: u32,
    }
}
