//! Comparators, for items from the narrowest to the widest.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use warpwise_kernels::{Comparator, comparator_kernels};

/// Orders words by these of their bits.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ByBits(pub u32);

impl Comparator for ByBits {
    type Item = u32;

    fn compare(&self, a: &u32, b: &u32) -> Ordering {
        (a & self.0).cmp(&(b & self.0))
    }
}

comparator_kernels!(by_bits: ByBits);

/// Orders floats by `<`, which is no order if there are NaNs.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ByValue;

impl Comparator for ByValue {
    type Item = f64;

    fn compare(&self, a: &f64, b: &f64) -> Ordering {
        a.partial_cmp(b).unwrap_or(Ordering::Equal)
    }
}

comparator_kernels!(by_value: ByValue);

/// Orders records by their first word, and then by their second.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ByTwoWords;

impl Comparator for ByTwoWords {
    type Item = [u32; 4];

    fn compare(&self, a: &[u32; 4], b: &[u32; 4]) -> Ordering {
        a[0].cmp(&b[0]).then(a[1].cmp(&b[1]))
    }
}

comparator_kernels!(by_two_words: ByTwoWords);

/// Orders `N` bytes by their first. It stops the kernel at a last byte of 0.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ByFirstByte<const N: usize>;

impl<const N: usize> Comparator for ByFirstByte<N> {
    type Item = [u8; N];

    fn compare(&self, a: &[u8; N], b: &[u8; N]) -> Ordering {
        assert!((a[N - 1] != 0) & (b[N - 1] != 0));
        a[0].cmp(&b[0])
    }
}

comparator_kernels!(by_first_of_3: ByFirstByte<3>);

/// Orders the widest items by their last word, greatest first.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ByLastWord;

impl Comparator for ByLastWord {
    type Item = [u64; 16];

    fn compare(&self, a: &[u64; 16], b: &[u64; 16]) -> Ordering {
        b[15].cmp(&a[15])
    }
}

comparator_kernels!(by_last_word: ByLastWord);
