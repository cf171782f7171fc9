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
        link_llvm_intrinsics,
        stdarch_nvptx
    ),
    allow(internal_features)
)]
// Internal device functions are unsafe as a whole: each states one contract, for all the threads calling it.
#![allow(unsafe_op_in_unsafe_fn)]
// A counted loop unrolls, and only then does the array that it indexes stay in registers.
#![allow(clippy::needless_range_loop, clippy::manual_memcpy)]

mod atomic;
mod block;
#[cfg(feature = "entries")]
mod entries;
mod grid;
mod intrinsics;
mod lock;
mod network;
mod queue;
mod slice;
pub mod thread;
mod warp;

// Shared with the `warpwise` crate and with macro expansions; not a stable interface.
#[doc(hidden)]
pub mod conversion;
#[doc(hidden)]
pub mod kernels;
#[doc(hidden)]
pub mod key;
#[doc(hidden)]
pub mod monoid;
#[doc(hidden)]
pub mod tuning;

pub use atomic::Atomic;
pub use block::Block;
pub use grid::look_back::{LookBack, look_back_words};
#[doc(inline)]
pub use kernels::export::{OperatorKernels, PredicateKernel, SegmentedKernels};
#[doc(inline)]
pub use kernels::select::Predicate;
pub use lock::{Lock, LockGuard};
#[doc(inline)]
pub use monoid::{Max, Min, Monoid, Sum};
pub use queue::{Queue, Queues};
pub use slice::{GlobalSlice, SharedSlice};
pub use warp::{Scanned, Warp};
/// Its author keeps the contract of [`Block`]. Parameters are that, [`GlobalSlice`]s, `&[T]` for
/// memory that nothing writes, and plain data.
///
/// `#[kernel(max_threads = 256, min_blocks = 4)]` allows blocks of up to 256 threads, and asks for
/// few enough registers that four of them fit a multiprocessor.
///
/// ```compile_fail
/// #[warpwise_kernels::kernel]
/// fn makes_no_promise() {}
/// ```
///
pub use warpwise_macros::kernel;
