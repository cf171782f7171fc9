//! A key above its index, as one number. No two are equal, and their order is that of a stable sort.

use core::marker::PhantomData;
use core::ops::{Add, Not, Shl, Shr, Sub};

use bytemuck::Pod;

use crate::Monoid;
use crate::kernels::key::Key;

/// `u64` or `u128`. No index has all its bits set.
pub trait Candidate:
    Pod
    + Ord
    + From<u32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// Less than any other.
    const FIRST: Self;
    /// The bound that every candidate meets.
    const ANY: Self;
    /// Padding, which meets no bound.
    const NONE: Self;

    /// That of the item at `index`.
    fn new<K: Key>(key: K, index: u64) -> Self;
    /// Its key and its index.
    fn split<K: Key>(self) -> (K, u64);
    /// The bits below and at its highest one.
    fn bit_len(self) -> u32;
    /// Its lowest word.
    fn low(self) -> u32;
}

/// The longest line of such keys whose candidates fit a `u64`.
pub const fn max_short_len(key_bytes: usize) -> u64 {
    u64::MAX.unbounded_shr(8 * key_bytes as u32)
}

macro_rules! candidate {
    ($type:ty) => {
        impl Candidate for $type {
            const FIRST: Self = 0;
            const ANY: Self = Self::MAX - 1;
            const NONE: Self = Self::MAX;

            #[inline(always)]
            fn new<K: Key>(key: K, index: u64) -> Self {
                Self::from(key.widen()) << (Self::BITS - K::BITS)
                    | Self::from(index) & Self::MAX.unbounded_shr(K::BITS)
            }

            #[inline(always)]
            fn split<K: Key>(self) -> (K, u64) {
                let key = K::narrow((self >> (Self::BITS - K::BITS)) as u64);
                (key, (self & Self::MAX.unbounded_shr(K::BITS)) as u64)
            }

            #[inline(always)]
            fn bit_len(self) -> u32 {
                Self::BITS - self.leading_zeros()
            }

            #[inline(always)]
            fn low(self) -> u32 {
                self as u32
            }
        }
    };
}

candidate!(u64);
candidate!(u128);

/// The least candidate and the greatest.
pub(super) struct Extremes<E>(PhantomData<E>);

impl<E: Candidate> Monoid for Extremes<E> {
    type Item = [E; 2];
    const IDENTITY: [E; 2] = [E::NONE, E::FIRST];
    const COMMUTATIVE: bool = true;

    #[inline(always)]
    fn combine(a: [E; 2], b: [E; 2]) -> [E; 2] {
        [a[0].min(b[0]), a[1].max(b[1])]
    }
}
