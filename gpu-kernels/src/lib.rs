//! Building blocks for CUDA kernels in Rust, and the kernels that warpwise makes of them.
//!
//! ```
//! use warpwise_kernels::{Block, GlobalSlice, Sum, kernel};
//!
//! /// Sums each row of a matrix, with a block for each row.
//! #[kernel]
//! unsafe fn row_sums(block: Block, matrix: GlobalSlice<f32>, width: usize, sums: GlobalSlice<f32>) {
//!     let row = block.index() * width..(block.index() + 1) * width;
//!     let sum = block.reduce_range::<Sum<f32>>(row, |index| matrix.read(index));
//!     if block.thread() == 0 {
//!         sums.write(block.index(), sum);
//!     }
//! }
//! ```
//!
//! Start at [`Block`], which states the one contract that a kernel keeps. To scan and reduce whole
//! buffers with an operator of your own, implement [`Monoid`] and name it in [`operator_kernels!`].
//!
//! `warpwise-build` compiles a crate of kernels to PTX. The crate also compiles for the host, so
//! that both sides can share types and constants; device code that is called there panics.

#![no_std]
#![cfg_attr(
    target_arch = "nvptx64",
    feature(
        abi_unadjusted,
        allow_internal_unstable,
        asm_experimental_arch,
        const_type_name,
        link_llvm_intrinsics,
        stdarch_nvptx
    ),
    allow(internal_features)
)]
// Internal device functions are unsafe as a whole: each states one contract, for all the threads calling it.
#![allow(unsafe_op_in_unsafe_fn)]
// A counted loop unrolls, and only then does the array that it indexes stay in registers.
#![allow(clippy::needless_range_loop, clippy::manual_memcpy)]

#[cfg(not(target_arch = "nvptx64"))]
extern crate std;

mod atomic;
mod block;
#[cfg(target_arch = "nvptx64")]
mod description;
mod float;
mod grid;
mod intrinsics;
mod kernels;
mod lock;
mod monoid;
mod network;
// The shipped kernels cannot panic.
#[cfg(all(target_arch = "nvptx64", not(feature = "entries")))]
mod panic;
mod per_item;
#[cfg(target_arch = "nvptx64")]
mod print;
mod queue;
#[cfg(all(target_arch = "nvptx64", not(feature = "entries")))]
mod remainder;
mod slice;
pub mod thread;
mod unrolled;
mod warp;

/// What the `warpwise` crate of the same version and the expansions of macros need. Any release may
/// change it.
#[doc(hidden)]
pub mod __private {
    #[cfg(target_arch = "nvptx64")]
    pub use crate::description::{ByValue, Description, Parameter};
    pub use crate::grid::chain::Chain;
    pub use crate::grid::column_look_back::column_look_back_words;
    pub use crate::grid::look_back::{MAX_TILES, RETAG_PERIOD};
    pub use crate::intrinsics::memory::{Global, Shared};
    pub use crate::intrinsics::thread::launch_bounds;
    pub use crate::intrinsics::warp::WARP_SIZE;
    pub use crate::kernels::entry::Entry;
    pub use crate::kernels::indices::Indices;
    pub use crate::kernels::shape::Shape;
    pub use crate::kernels::*;
    pub use crate::per_item::{Items, item_index, plain};
    #[cfg(target_arch = "nvptx64")]
    pub use crate::print::print;
}

// The very same macros, so that a glob import of them is not ambiguous beside the prelude.
#[cfg(not(target_arch = "nvptx64"))]
pub use std::{print, println};

use __static_shared as static_shared;
pub use atomic::Atomic;
pub use block::{Block, RadixKey, RadixOrder, RadixScratch, TileSource};
pub use float::{FastFloat, GpuFloat};
pub use grid::look_back::{LookBack, look_back_words};
pub use kernels::export::{OperatorKernels, PredicateKernel, SegmentedKernels};
pub use kernels::map::export::{FilterMapKernel, MapKernels};
pub use kernels::map::{Map, MapInput};
pub use kernels::select::Predicate;
pub use kernels::sort_by::Comparator;
pub use kernels::sort_by::export::ComparatorKernels;
pub use lock::{Lock, LockGuard};
pub use monoid::{Max, Min, Monoid, Sum};
pub use per_item::ItemIndex;
pub use queue::{Queue, Queues};
pub use slice::{GlobalSlice, SharedSlice};
pub use warp::{Scanned, Warp};
/// # A safe `fn`
///
/// It runs once for each item of its outputs, and stays an ordinary function, on the host too.
///
/// | Parameter | Is |
/// |---|---|
/// | `&mut T` | This thread's item of an output. There is at least one. |
/// | `&T` | This thread's item of an input, which is as long as the outputs |
/// | `&[T]` | A whole input |
/// | [`ItemIndex`] | The index of those items |
/// | Plain data | The same value for every thread |
///
/// ```
/// #[warpwise_kernels::kernel]
/// fn saxpy(a: f32, x: &f32, y: &mut f32) {
///     *y += a * x;
/// }
///
/// let mut y = 1.0;
/// saxpy(2.0, &3.0, &mut y);
/// assert_eq!(y, 7.0);
/// ```
///
/// It has no way to another thread's output, under any name, and cannot keep its own:
///
/// ```compile_fail
/// #[warpwise_kernels::kernel]
/// fn makes_no_promise(_: &mut f32, _: &mut [f32]) {}
/// ```
///
/// ```compile_fail,E0277
/// type Everything = warpwise_kernels::GlobalSlice<f32>;
///
/// #[warpwise_kernels::kernel]
/// fn makes_no_promise(_: &mut f32, _: Everything) {}
/// ```
///
/// ```compile_fail,E0597
/// #[warpwise_kernels::kernel]
/// fn makes_no_promise(_: &'static mut f32) {}
/// ```
///
/// # An `unsafe fn`
///
/// Its author keeps the contract of [`Block`]. Parameters are that, [`GlobalSlice`]s, `&[T]` for
/// memory that nothing writes, and plain data.
///
/// `#[kernel(max_threads = 256, min_blocks = 4)]` allows blocks of up to 256 threads, and asks for
/// few enough registers that four of them fit a multiprocessor.
///
pub use warpwise_macros::kernel;
