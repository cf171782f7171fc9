//! The two floats of 16 bits, told apart at run time.

use bytemuck::{Pod, Zeroable};

use crate::intrinsics::bits::nearest_f16;

const SIGN: u32 = 0x8000;
/// The fraction bits that an `f32` has more than an `f16`.
const F16_SHIFT: u32 = 13;
/// 2 to the power of the difference of their exponents' biases.
const F16_RESCALE: f32 = (1u128 << 112) as f32;

/// The format of a half float, as the bits of its +inf.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Half(u32);

impl Half {
    /// IEEE 754's binary16.
    pub const F16: Self = Self(0x7c00);
    /// The upper half of an `f32`.
    pub const BF16: Self = Self(0x7f80);
    /// Stands for no float at all, where a kernel also takes integers.
    pub const NO_FLOAT: Self = Self(0);

    /// The same number. A NaN keeps its payload.
    #[inline(always)]
    pub fn widen(self, bits: u16) -> f32 {
        let bits = u32::from(bits);
        let magnitude = (bits & !SIGN) << F16_SHIFT;
        let rescaled = match bits & !SIGN >= Self::F16.0 {
            true => magnitude | f32::INFINITY.to_bits(),
            false => (f32::from_bits(magnitude) * F16_RESCALE).to_bits(),
        };
        f32::from_bits(if self == Self::F16 { rescaled | (bits & SIGN) << 16 } else { bits << 16 })
    }

    /// The nearest half float, and of two the even one. A NaN keeps the top of its payload.
    #[inline(always)]
    pub fn round(self, number: f32) -> u16 {
        let bits = number.to_bits();
        let (finite, top) = match self == Self::F16 {
            true => (nearest_f16(number).into(), bits >> F16_SHIFT & !SIGN | bits >> 16 & SIGN),
            false => (bits.wrapping_add(0x7fff + (bits >> 16 & 1)) >> 16, bits >> 16),
        };
        // With no payload left it would be an infinity.
        let nan = top | u32::from(top & !SIGN & !self.0 == 0);
        (if number.is_nan() { nan } else { finite }) as u16
    }
}
