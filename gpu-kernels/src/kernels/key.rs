//! Every supported order, as the order of unsigned integers.

use core::ops::{BitAnd, BitOr, BitXor, Not, Shr};

use bytemuck::{Pod, Zeroable};

use super::half::Half;
use crate::Monoid;

/// A one-to-one map from a number's bits to an unsigned key.
///
/// It is chosen at run time, so one kernel serves every type of its width in both directions.
/// A narrower key uses the low bits of each field.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Recoding {
    /// Bits flipped in a number whose top bit is set. Never the top bit itself.
    flip_negative: u64,
    /// Bits flipped next, in every number.
    flip: u64,
    /// Added last.
    offset: u64,
}

impl Recoding {
    /// The order of unsigned integers, which changes no bit.
    pub const UNSIGNED: Self = Self { flip_negative: 0, flip: 0, offset: 0 };

    /// The order of signed integers of this many bits.
    pub const fn signed(bits: u32) -> Self {
        Self { flip: 1 << (bits - 1), ..Self::UNSIGNED }
    }

    /// The order of floats: -inf first, -0.0 before +0.0, and every NaN after +inf.
    pub const fn float(bits: u32, fraction_bits: u32) -> Self {
        let sign = 1 << (bits - 1);
        // The total order of IEEE 754 starts with the negative NaNs; wrap them round to the end.
        let negative_nans: u64 = (1 << fraction_bits) - 1;
        Self { flip_negative: sign - 1, flip: sign, offset: negative_nans.wrapping_neg() }
    }

    /// The same order, except that negative NaNs come first. Each bit of a key is then the same
    /// bit of its number, or the complement.
    pub const fn bitwise(self) -> Self {
        Self { offset: 0, ..self }
    }

    /// The opposite order.
    pub const fn reversed(self) -> Self {
        // !(x + offset) == !x - offset
        Self { flip: !self.flip, offset: self.offset.wrapping_neg(), ..self }
    }

    /// The opposite order, except that NaNs stay last.
    pub const fn reversed_numbers(self) -> Self {
        Self { flip: !self.flip, ..self }
    }
}

/// The numbers whose keys lie in a range.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Interval {
    /// Turns numbers into keys.
    pub recoding: Recoding,
    /// The first key.
    pub first: u64,
    /// How far the last lies above it.
    pub width: u64,
    /// Nonzero if a selection takes the other numbers.
    pub is_inverted: u64,
}

impl Interval {
    /// How far the key of `number` lies into the range, if it does.
    #[inline(always)]
    pub fn offset<K: Key>(&self, number: K) -> Option<K> {
        let offset = number.encode(self.recoding).minus(K::narrow(self.first));
        (offset <= K::narrow(self.width)).then_some(offset)
    }
}

/// The first and the last key of the zeros, and of the NaNs: the floats that are equal by value, but
/// not by their bits. Where bits count, all four are 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct FloatGroups(pub [[u64; 2]; 2]);

impl FloatGroups {
    /// Whether the group with this index has `key`.
    #[inline(always)]
    pub fn has<K: Key>(&self, group: usize, key: K) -> bool {
        let [first, last] = self.0[group];
        key.minus(K::narrow(first)) <= K::narrow(last - first)
    }

    /// The first or the last of the keys that are equal to `key`.
    #[inline(always)]
    pub fn end_of<K: Key>(&self, key: K, is_last: bool) -> K {
        let end = |[first, last]: [u64; 2]| K::narrow(if is_last { last } else { first });
        let key = if self.has(0, key) { end(self.0[0]) } else { key };
        if self.has(1, key) { end(self.0[1]) } else { key }
    }
}

/// An unsigned integer that stands for a number in a sort or a comparison.
pub trait Key:
    Pod
    + Ord
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shr<u32, Output = Self>
{
    /// It as a register holds it: `u32` or `u64`.
    type Word: Key;
    /// Its width.
    const BITS: u32 = 8 * size_of::<Self>() as u32;
    /// The key that sorts first.
    const FIRST: Self;
    /// The key that sorts last.
    const LAST: Self;

    /// The key of the number with these bits.
    fn encode(self, recoding: Recoding) -> Self;
    /// The bits of the number with this key.
    fn decode(self, recoding: Recoding) -> Self;
    /// The key as the widest integer.
    fn widen(self) -> u64;
    /// The key in a register's width.
    #[inline(always)]
    fn word(self) -> Self::Word {
        Key::narrow(self.widen())
    }
    /// The low bits of `wide`.
    fn narrow(wide: u64) -> Self;
    /// Whether the floats with these bits differ. The two zeros are equal, and so are all NaNs.
    /// Only keys of 16 bits look at `half`.
    fn is_other_float(self, other: Self, half: Half) -> bool;
    /// The float with these bits, less `origin`, times `scale`.
    fn scale_float(self, half: Half, origin: f64, scale: f64) -> u32;
    /// It times `scale`, in floats of a register's width.
    fn scale_integer(self, scale: f64) -> u32;
    /// How far it lies above `least`.
    fn minus(self, least: Self) -> Self;
    /// The zeros above its highest one.
    fn leading_zeros(self) -> u32;
    /// Its top 32 bits, after a shift to the left.
    fn top_word_after(self, shift: u32) -> u32;
}

macro_rules! recode {
    ($key:ty, $signed:ty, $word:ty, $float:ty, $to_float:expr) => {
        type Word = $word;
        const FIRST: Self = 0;
        const LAST: Self = Self::MAX;

        #[inline(always)]
        fn widen(self) -> u64 {
            self.into()
        }

        #[inline(always)]
        fn narrow(wide: u64) -> Self {
            wide as Self
        }

        #[inline(always)]
        fn is_other_float(self, other: Self, half: Half) -> bool {
            let (a, b): ($float, $float) = ($to_float(half, self), $to_float(half, other));
            (a != b) & !(a.is_nan() & b.is_nan())
        }

        #[inline(always)]
        fn scale_float(self, half: Half, origin: f64, scale: f64) -> u32 {
            (($to_float(half, self) - origin as $float) * scale as $float) as u32
        }

        #[inline(always)]
        fn scale_integer(self, scale: f64) -> u32 {
            (self as $float * scale as $float) as u32
        }

        #[inline(always)]
        fn minus(self, least: Self) -> Self {
            self.wrapping_sub(least)
        }

        #[inline(always)]
        fn leading_zeros(self) -> u32 {
            self.leading_zeros()
        }

        #[inline(always)]
        fn top_word_after(self, shift: u32) -> u32 {
            ((self << shift).word() << (<$word>::BITS - Self::BITS) >> (<$word>::BITS - 32)) as u32
        }

        #[inline(always)]
        fn encode(self, recoding: Recoding) -> Self {
            let negative = (self as $signed >> (Self::BITS - 1)) as $key;
            let flipped = self ^ (negative & recoding.flip_negative as $key);
            (flipped ^ recoding.flip as $key).wrapping_add(recoding.offset as $key)
        }

        #[inline(always)]
        fn decode(self, recoding: Recoding) -> Self {
            let flipped = self.wrapping_sub(recoding.offset as $key) ^ recoding.flip as $key;
            let negative = (flipped as $signed >> (Self::BITS - 1)) as $key;
            flipped ^ (negative & recoding.flip_negative as $key)
        }
    };
}

impl Key for u8 {
    // No float is so narrow.
    recode!(u8, i8, u32, f32, |_, bits| f32::from(bits));
}

impl Key for u16 {
    recode!(u16, i16, u32, f32, Half::widen);
}

impl Key for u32 {
    recode!(u32, i32, u32, f32, |_, bits| f32::from_bits(bits));
}

impl Key for u64 {
    recode!(u64, i64, u64, f64, |_, bits| f64::from_bits(bits));
}

/// The bits that are set in any key.
pub(super) struct AnyBits<K>(core::marker::PhantomData<K>);

impl<K: Key> Monoid for AnyBits<K> {
    type Item = K;
    const IDENTITY: K = K::FIRST;
    const COMMUTATIVE: bool = true;

    #[inline(always)]
    fn combine(a: K, b: K) -> K {
        a | b
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const F32: Recoding = Recoding::float(32, 23);
    const NUMBERS: [f32; 8] =
        [f32::NEG_INFINITY, f32::MIN, -1e-45, -0.0, 0.0, 1e-45, f32::MAX, f32::INFINITY];
    const NANS: [u32; 4] = [0x7f80_0001, 0x7fff_ffff, 0xff80_0001, 0xffff_ffff];

    fn keys(recoding: Recoding) -> [u32; 8] {
        NUMBERS.map(|number| number.to_bits().encode(recoding))
    }

    #[test]
    fn floats_ascend_from_key_zero_with_every_nan_last() {
        assert!(keys(F32).is_sorted_by(|a, b| a < b));
        assert_eq!(keys(F32)[0], 0);
        assert!(NANS.iter().all(|nan| nan.encode(F32) > keys(F32)[7]));
    }

    #[test]
    fn reversed_numbers_descend_to_key_zero_with_every_nan_last() {
        let recoding = F32.reversed_numbers();
        assert!(keys(recoding).is_sorted_by(|a, b| a > b));
        assert_eq!(keys(recoding)[7], 0);
        assert!(NANS.iter().all(|nan| nan.encode(recoding) > keys(recoding)[0]));
    }

    #[test]
    fn signed_integers_keep_their_order() {
        let keys = [i64::MIN, -1, 0, i64::MAX].map(|n| (n as u64).encode(Recoding::signed(64)));
        assert_eq!(keys, [0, (1 << 63) - 1, 1 << 63, u64::MAX]);
    }

    #[test]
    fn decoding_restores_the_bits_and_reversing_complements_the_key() {
        for step in 0..10_000u64 {
            let bits = step.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            for recoding in [Recoding::UNSIGNED, Recoding::signed(64), Recoding::float(64, 52)] {
                assert_eq!(bits.encode(recoding).decode(recoding), bits);
                assert_eq!(bits.encode(recoding.reversed()), !bits.encode(recoding));
            }
            let bits = bits as u32;
            for recoding in [Recoding::signed(32), F32, F32.reversed_numbers()] {
                assert_eq!(bits.encode(recoding).decode(recoding), bits);
                assert_eq!(bits.encode(recoding.reversed()), !bits.encode(recoding));
            }
        }
    }
}
