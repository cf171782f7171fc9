//! Operators and kernels that only the tests use. `cargo xtask build-ptx` compiles them.

#![no_std]

mod blocks;
mod maps;
mod orders;
mod tiles;
mod wide;

use bytemuck::{Pod, Zeroable};
use warpwise_kernels::{
    Block, GlobalSlice, Monoid, Predicate, kernel, operator_kernels, predicate_kernel,
    segmented_kernels,
};

pub use self::maps::{CountBelow, Dot, ExactQuotient, InvertBelow, OneHot, RepeatOdd, ToRange};
pub use self::orders::{ByBits, ByFirstByte, ByLastWord, ByTwoWords, ByValue};
pub use self::wide::{Moments, Tally};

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
        assert!(earlier[2] == Self::SEAL && later[2] == Self::SEAL);
        match (earlier, later) {
            ([0, 0, _], other) | (other, [0, 0, _]) => other,
            ([start, middle, _], [next, end, _]) if middle == next => [start, end, Self::SEAL],
            _ => panic!("the ranges are not neighbours"),
        }
    }
}

operator_kernels!(join_ranges: JoinRanges);
segmented_kernels!(join_ranges: JoinRanges);

/// Selects the ranges whose start has some of these bits. It stops the kernel at anything else than
/// a range.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct StartHasAny(pub u32);

impl Predicate for StartHasAny {
    type Item = [u32; 3];

    fn test(&self, [start, _, seal]: [u32; 3]) -> bool {
        assert!(seal == JoinRanges::SEAL);
        start & self.0 != 0
    }
}

predicate_kernel!(start_has_any: StartHasAny);

/// The shape in which jump threading would copy the barrier into both arms of the branch.
#[kernel]
unsafe fn barrier_between_branches(block: Block, output: GlobalSlice<u32>) {
    let is_first = if block.thread() == 0 {
        output.write(0, 1);
        true
    } else {
        false
    };
    block.sync();
    if is_first {
        output.write(0, 2);
    }
}

/// The same shape around a call, which LLVM would copy before it has seen the barriers inside.
#[kernel]
unsafe fn collective_between_branches(block: Block, items: GlobalSlice<u32>) {
    let index = block.thread();
    let sum = block.reduce::<warpwise_kernels::Sum<u32>>(items.get(index).unwrap_or(0));
    if index < items.len() {
        items.write(index, sum);
    }
}
