//! Maps for reductions, scans and selections.

use bytemuck::{Pod, Zeroable};
use warpwise_kernels::{Map, Sum, filter_map_kernel, map_kernels};

use crate::{JoinRanges, Tally};

/// The products of a dot product.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Dot;

impl Map for Dot {
    type Input = (f32, f32);
    type Output = f32;

    fn map(&self, (x, y): (f32, f32)) -> f32 {
        x * y
    }
}

map_kernels!(dot: Dot => Sum<f32>);

/// Counts the items below a bound. Zeros are, so any padding would show.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct CountBelow(pub u32);

impl Map for CountBelow {
    type Input = (u32,);
    type Output = u32;

    fn map(&self, (item,): (u32,)) -> u32 {
        (item < self.0).into()
    }
}

map_kernels!(count_below: CountBelow => Sum<u32>);

/// Makes a range of a start, a length and a seal, which have three widths. It stops the kernel at
/// anything else.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ToRange;

impl Map for ToRange {
    type Input = (u64, u8, u32);
    type Output = [u32; 3];

    fn map(&self, (start, len, seal): (u64, u8, u32)) -> [u32; 3] {
        assert!(len > 0);
        [start as u32, start as u32 + u32::from(len), seal]
    }
}

map_kernels!(to_range: ToRange => JoinRanges);

/// Counts a byte in one of 16 bins: the narrowest input, with the widest output.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct OneHot;

impl Map for OneHot {
    type Input = (u8,);
    type Output = [u32; 16];

    #[inline(always)]
    fn map(&self, (byte,): (u8,)) -> [u32; 16] {
        core::array::from_fn(|bin| (usize::from(byte % 16) == bin).into())
    }
}

map_kernels!(one_hot: OneHot => Tally);

/// Keeps the items below a bound, inverted. Zeros are below it, so any padding would show.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct InvertBelow(pub u32);

impl Map for InvertBelow {
    type Input = (u32,);
    type Output = Option<u32>;

    fn map(&self, (item,): (u32,)) -> Option<u32> {
        (item < self.0).then_some(!item)
    }
}

filter_map_kernel!(invert_below: InvertBelow);

/// Keeps the quotients that are exact. It stops the kernel at a divisor of 0.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ExactQuotient;

impl Map for ExactQuotient {
    type Input = (u32, u16);
    type Output = Option<u64>;

    fn map(&self, (dividend, divisor): (u32, u16)) -> Option<u64> {
        (dividend % u32::from(divisor) == 0).then(|| (dividend / u32::from(divisor)).into())
    }
}

filter_map_kernel!(exact_quotient: ExactQuotient);

/// Keeps ten copies of each odd byte. A thread has room for only three of those, which is no vector.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct RepeatOdd;

impl Map for RepeatOdd {
    type Input = (u8,);
    type Output = Option<[u32; 10]>;

    fn map(&self, (byte,): (u8,)) -> Option<[u32; 10]> {
        (byte % 2 == 1).then_some([byte.into(); 10])
    }
}

filter_map_kernel!(repeat_odd: RepeatOdd);
