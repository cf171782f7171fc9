//! Types and operators of your own, for the device's scan and reduce.

use bytemuck::{Pod, Zeroable};
use warpwise_kernels::{Monoid, operator_kernels};

/// The step `x -> factor * x + term` of a linear recurrence. The order of two steps matters.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
#[allow(missing_docs)]
pub struct Step {
    pub factor: f32,
    pub term: f32,
}

impl Monoid for Step {
    type Item = Self;
    const IDENTITY: Self = Self { factor: 1.0, term: 0.0 };

    fn combine(earlier: Self, later: Self) -> Self {
        Self {
            factor: earlier.factor * later.factor,
            term: earlier.term * later.factor + later.term,
        }
    }
}

operator_kernels!(recurrence: Step);

/// The greatest value, and the first index that has it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[allow(missing_docs)]
pub struct Argmax {
    pub value: u32,
    pub index: u32,
}

impl Monoid for Argmax {
    type Item = Self;
    const IDENTITY: Self = Self { value: 0, index: u32::MAX };
    const COMMUTATIVE: bool = true;

    fn combine(a: Self, b: Self) -> Self {
        if (a.value, b.index) > (b.value, a.index) { a } else { b }
    }
}

operator_kernels!(argmax: Argmax);
