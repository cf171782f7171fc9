//! Operators and kernels that only the tests use. `cargo xtask build-ptx` compiles them.

#![no_std]
#![cfg_attr(target_arch = "nvptx64", feature(stdarch_nvptx))]

use warpwise_kernels::{Monoid, operator_kernels};

/// This crate, compiled.
#[cfg(not(target_arch = "nvptx64"))]
pub const PTX: &str = include_str!("../kernels.ptx");

/// The product of 2 × 2 matrices of wrapping integers, which does not commute.
pub struct MatrixProduct;

impl Monoid for MatrixProduct {
    type Item = [u32; 4];
    const IDENTITY: [u32; 4] = [1, 0, 0, 1];

    #[inline(always)]
    fn combine([a, b, c, d]: [u32; 4], [e, f, g, h]: [u32; 4]) -> [u32; 4] {
        let dot =
            |w: u32, x: u32, y: u32, z: u32| w.wrapping_mul(x).wrapping_add(y.wrapping_mul(z));
        [dot(a, e, b, g), dot(a, f, b, h), dot(c, e, d, g), dot(c, f, d, h)]
    }
}

operator_kernels!(matrix_product: MatrixProduct);

/// Joins ranges `[start, end, SEAL]`. It stops the kernel if it is ever given two that are not
/// neighbours in order, or something that is no range, even where the result would go unused.
pub struct JoinRanges;

impl JoinRanges {
    /// Marks an item as initialised.
    pub const SEAL: u32 = 0x5ea1_ed00;
}

impl Monoid for JoinRanges {
    type Item = [u32; 3];
    const IDENTITY: [u32; 3] = [0, 0, Self::SEAL];

    #[inline(always)]
    fn combine(earlier: [u32; 3], later: [u32; 3]) -> [u32; 3] {
        if earlier[2] != Self::SEAL || later[2] != Self::SEAL {
            stop();
        }
        match (earlier, later) {
            ([0, 0, _], other) | (other, [0, 0, _]) => other,
            ([start, middle, _], [next, end, _]) if middle == next => [start, end, Self::SEAL],
            _ => stop(),
        }
    }
}

operator_kernels!(join_ranges: JoinRanges);

#[inline(always)]
fn stop() -> ! {
    #[cfg(target_arch = "nvptx64")]
    // SAFETY: ends the launch with an error.
    unsafe {
        core::arch::nvptx::trap()
    }
    #[cfg(not(target_arch = "nvptx64"))]
    panic!("the operator was given something other than two neighbouring ranges")
}

// The shape in which jump threading would copy the barrier into both arms of the branch.
#[cfg(target_arch = "nvptx64")]
warpwise_kernels::entry!("barrier_between_branches", |output: *mut u32| {
    use core::arch::nvptx::{_syncthreads, _thread_idx_x};

    let is_first = if _thread_idx_x() == 0 {
        output.write_volatile(1);
        true
    } else {
        false
    };
    _syncthreads();
    if is_first {
        output.write_volatile(2);
    }
});
