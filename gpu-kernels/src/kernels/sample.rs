//! Drawing keys at random, the same ones on every run.

use crate::intrinsics::memory::Global;

/// An odd number whose products spread small differences over the top bits: 2^64 / φ.
pub const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Key `number` of a sample of `len` keys, with replacement.
///
/// # Safety
/// The keys may be read.
#[inline(always)]
pub unsafe fn draw<K: bytemuck::Pod>(keys: Global<K>, len: u64, number: u32) -> K {
    keys.at(index(len, number)).read()
}

/// Where that key is.
#[inline(always)]
pub fn index(len: u64, number: u32) -> u64 {
    below(len, u64::from(number) + len)
}

/// A number below `len` that is picked by `seed`.
#[inline(always)]
pub fn below(len: u64, seed: u64) -> u64 {
    let fraction = scramble(seed) >> 32;
    fraction * (len >> 32) + ((fraction * u64::from(len as u32)) >> 32)
}

/// Each of the top 48 bits of the result depends on all of `bits`.
#[inline(always)]
pub fn scramble(bits: u64) -> u64 {
    let mixed = (bits ^ bits >> 32).wrapping_mul(GOLDEN);
    (mixed ^ mixed >> 32).wrapping_mul(GOLDEN)
}
