//! The keys of a block's radix sort, and their order.

use core::marker::PhantomData;
use core::ops::Range;

use bytemuck::{Pod, cast};

use crate::kernels::key::{Key, Recoding};

const F16_FRACTION_BITS: u32 = 10;
const BF16_FRACTION_BITS: u32 = 7;

/// A key of [`Block::radix_sort`](crate::Block::radix_sort): an integer of 8 to 64 bits, `f32` or
/// `f64`. It is sealed.
///
/// A half float is sorted as its `u16`, with [`RadixOrder::as_f16`] or [`RadixOrder::as_bf16`].
pub trait RadixKey: Pod + sealed::Encoded {}

mod sealed {
    use super::{Key, Recoding};

    pub trait Encoded {
        /// The unsigned integer of the same width.
        type Unsigned: Key;
        const RECODING: Recoding;
    }
}

macro_rules! radix_keys {
    ($($key:ty as $unsigned:ty: $recoding:expr;)*) => {$(
        impl RadixKey for $key {}

        impl sealed::Encoded for $key {
            type Unsigned = $unsigned;
            const RECODING: Recoding = $recoding;
        }
    )*};
}

radix_keys! {
    u8 as u8: Recoding::UNSIGNED;
    u16 as u16: Recoding::UNSIGNED;
    u32 as u32: Recoding::UNSIGNED;
    u64 as u64: Recoding::UNSIGNED;
    i8 as u8: Recoding::signed(Self::BITS);
    i16 as u16: Recoding::signed(Self::BITS);
    i32 as u32: Recoding::signed(Self::BITS);
    i64 as u64: Recoding::signed(Self::BITS);
    f32 as u32: Recoding::float(u32::BITS, Self::MANTISSA_DIGITS - 1);
    f64 as u64: Recoding::float(u64::BITS, Self::MANTISSA_DIGITS - 1);
}

/// The order of a [`Block::radix_sort`](crate::Block::radix_sort): its direction, and the bits that
/// count. It is the order of warpwise's other sorts.
///
/// ```
/// use warpwise_kernels::RadixOrder;
///
/// const BY_LOW_BYTE: RadixOrder<u32> = RadixOrder::DESCENDING.with_bits(0..8);
/// assert_eq!(BY_LOW_BYTE.last(), 0);
/// assert!(RadixOrder::<f32>::ASCENDING.last().is_nan());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RadixOrder<K> {
    ascending: Recoding,
    is_descending: bool,
    start_bit: u32,
    end_bit: u32,
    key: PhantomData<K>,
}

impl<K: RadixKey> RadixOrder<K> {
    /// The least key first. -0.0 is before +0.0, and every NaN, of either sign, is after +inf.
    pub const ASCENDING: Self = Self {
        ascending: K::RECODING,
        is_descending: false,
        start_bit: 0,
        end_bit: K::Unsigned::BITS,
        key: PhantomData,
    };

    /// The exact opposite, so NaNs come first. Equal keys still keep their order.
    pub const DESCENDING: Self = Self { is_descending: true, ..Self::ASCENDING };

    /// Compares only these bits, counted from the least significant. Every 8 cost a pass.
    ///
    /// Unless they are all of the key's, they are those of the number, except that the sign bit is
    /// inverted, and so is every other bit of a negative float.
    ///
    /// # Panics
    /// If the range is backwards, or goes past the key's end.
    #[inline(always)]
    #[must_use]
    pub const fn with_bits(self, bits: Range<u32>) -> Self {
        assert!(bits.start <= bits.end && bits.end <= K::Unsigned::BITS);
        Self { start_bit: bits.start, end_bit: bits.end, ..self }
    }

    /// A key that no other comes after. As the padding of a partial tile, it stays at the end.
    #[inline(always)]
    pub fn last(self) -> K {
        self.decode(K::Unsigned::LAST)
    }

    #[inline(always)]
    pub(super) fn bits(self) -> Range<u32> {
        self.start_bit..self.end_bit
    }

    /// The integer whose [`Self::bits`] ascend in this order.
    #[inline(always)]
    pub(super) fn encode(self, key: K) -> K::Unsigned {
        cast::<K, K::Unsigned>(key).encode(self.recoding())
    }

    #[inline(always)]
    pub(super) fn decode(self, encoded: K::Unsigned) -> K {
        cast(encoded.decode(self.recoding()))
    }

    #[inline(always)]
    fn recoding(self) -> Recoding {
        let is_whole = self.bits() == (0..K::Unsigned::BITS);
        let ascending = if is_whole { self.ascending } else { self.ascending.bitwise() };
        if self.is_descending { ascending.reversed() } else { ascending }
    }
}

impl RadixOrder<u16> {
    /// Takes each key for the bits of an IEEE 754 binary16.
    #[inline(always)]
    #[must_use]
    pub const fn as_f16(self) -> Self {
        Self { ascending: Recoding::float(u16::BITS, F16_FRACTION_BITS), ..self }
    }

    /// Takes each key for the bits of a bfloat16.
    #[inline(always)]
    #[must_use]
    pub const fn as_bf16(self) -> Self {
        Self { ascending: Recoding::float(u16::BITS, BF16_FRACTION_BITS), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ascends<K: RadixKey>(keys: &[K]) -> bool {
        keys.is_sorted_by(|&a, &b| {
            RadixOrder::ASCENDING.encode(a) < RadixOrder::ASCENDING.encode(b)
        })
    }

    #[test]
    fn every_type_of_key_has_the_order_of_its_numbers() {
        macro_rules! check {
            ($($type:ident)*: $keys:expr) => {$({
                type Number = $type;
                assert!(ascends::<Number>(&$keys), stringify!($type));
            })*};
        }
        check!(u8 u16 u32 u64: [0, 1, Number::MAX / 2 + 1, Number::MAX]);
        check!(i8 i16 i32 i64: [Number::MIN, -1, 0, Number::MAX]);
        check!(f32 f64: [-Number::INFINITY, -1.0, -0.0, 0.0, Number::INFINITY, -Number::NAN]);
    }
}
