//! Stable radix sort, least significant byte first: one [`histogram`], then a [`sweep`] for each
//! byte of the key. The plan is that of Onesweep (Adinets and Merrill, arXiv:2206.01784).

pub mod histogram;
pub mod sweep;

use bytemuck::{Pod, Zeroable};

pub use crate::grid::digit_look_back::States;
use crate::tuning::DIGITS;

/// A number for each digit at each byte of the widest key.
pub type PerPlace = [[u64; DIGITS]; 8];

/// The part of a sort's scratch whose size is fixed. It is zeroed once; kernels leave it ready.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Control {
    /// How many keys have each digit. Zero between sorts.
    pub counts: PerPlace,
    /// How many keys have a lower digit.
    pub starts: PerPlace,
    /// Counts the blocks of the current launch. Zero between launches.
    pub tickets: [u32; 32],
}
