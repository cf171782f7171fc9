//! What happens to an item between memory and the operator.

use bytemuck::{Pod, Zeroable};

use crate::kernels::key::{Key, Recoding};

/// A kernel argument that turns input into the operator's items, and results into output.
pub trait Conversion<Item>: Pod {
    /// An item as the input holds it.
    type Input: Pod;

    /// Converts an item of the input.
    fn input(self, input: Self::Input) -> Item;

    /// The input that converts to `identity`, with which a partial tile is filled.
    fn padding(self, identity: Item) -> Self::Input;

    /// Converts an initial value, which is given as the output would hold it.
    #[inline(always)]
    fn resume(self, output: Item) -> Item {
        output
    }

    /// Converts a result for the output.
    #[inline(always)]
    fn output(self, result: Item) -> Item {
        result
    }
}

/// No conversion.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Unchanged;

impl<T: Pod> Conversion<T> for Unchanged {
    type Input = T;

    #[inline(always)]
    fn input(self, input: T) -> T {
        input
    }

    #[inline(always)]
    fn padding(self, identity: T) -> T {
        identity
    }
}

/// Extends 32-bit integers to 64 bits.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Widen {
    /// The upper half of an input whose top bit is set.
    extension: u32,
}

impl Widen {
    /// For `u32`.
    pub const UNSIGNED: Self = Self { extension: 0 };
    /// For `i32`.
    pub const SIGNED: Self = Self { extension: u32::MAX };
}

impl Conversion<u64> for Widen {
    type Input = u32;

    #[inline(always)]
    fn input(self, input: u32) -> u64 {
        let upper = (input as i32 >> 31) as u32 & self.extension;
        u64::from(upper) << 32 | u64::from(input)
    }

    #[inline(always)]
    fn padding(self, identity: u64) -> u32 {
        identity as u32
    }
}

impl<K: Key> Conversion<K> for Recoding {
    type Input = K;

    #[inline(always)]
    fn input(self, input: K) -> K {
        input.encode(self)
    }

    #[inline(always)]
    fn padding(self, identity: K) -> K {
        identity.decode(self)
    }

    #[inline(always)]
    fn resume(self, output: K) -> K {
        output.encode(self)
    }

    #[inline(always)]
    fn output(self, result: K) -> K {
        result.decode(self)
    }
}
