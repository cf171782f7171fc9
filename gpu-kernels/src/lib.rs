//! The device code of warpwise.
//!
//! The layers build upward: `intrinsics` (the only one with inline PTX), `warp`, `block`, `grid`,
//! `kernels`. The crate also compiles for the host, on stable Rust, so that both sides share one
//! definition of each parameter struct and tile shape.
//!
//! To scan and reduce with an operator of your own, implement [`Monoid`] and name it in
//! [`operator_kernels!`].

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
// Device functions are unsafe as a whole: each states one contract, for all the threads calling it.
#![allow(unsafe_op_in_unsafe_fn)]
// A counted loop unrolls, and only then does the array that it indexes stay in registers.
#![allow(clippy::needless_range_loop, clippy::manual_memcpy)]

mod block;
#[cfg(feature = "entries")]
mod entries;
mod grid;
mod intrinsics;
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

#[doc(inline)]
pub use kernels::export::OperatorKernels;
#[doc(inline)]
pub use monoid::Monoid;
