//! The floats that only tensor cores compute with, and the conversions that clamp.

use std::sync::LazyLock;

use rustc_apfloat::ieee::{Double, Float8E4M3FN, Float8E5M2};
use rustc_apfloat::{Float, FloatConvert};

use super::float::Round;
use crate::types::Format;

/// An 8-bit float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Byte {
    E4m3,
    E5m2,
}

/// The bits of an `f32` that a `tf32` lacks.
const TF32_DROPPED: u32 = (1 << 13) - 1;

impl Byte {
    const NAN: u64 = 0x7f;

    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        fn table<Soft: Float + FloatConvert<Double>>() -> [f64; 256] {
            std::array::from_fn(|bits| {
                let wide: Double = Soft::from_bits(bits as u128).convert(&mut false).value;
                f64::from_bits(wide.to_bits() as u64)
            })
        }
        static VALUES: LazyLock<[[f64; 256]; 2]> =
            LazyLock::new(|| [table::<Float8E4M3FN>(), table::<Float8E5M2>()]);
        VALUES[self as usize][usize::from(bits as u8)]
    }

    /// The nearest finite value, or NaN.
    pub fn saturated(self, value: f64) -> u64 {
        fn round<Soft: Float>(value: f64, largest: f64) -> u64
        where
            Double: FloatConvert<Soft>,
        {
            let wide = Double::from_bits(value.clamp(-largest, largest).to_bits().into());
            wide.convert(&mut false).value.to_bits() as u64
        }
        match self {
            _ if value.is_nan() => Self::NAN,
            Self::E4m3 => round::<Float8E4M3FN>(value, 448.0),
            Self::E5m2 => round::<Float8E5M2>(value, 57344.0),
        }
    }
}

/// What a tensor core takes an `f32` for.
#[inline]
pub fn truncate_tf32(bits: u32) -> u32 {
    bits & !TF32_DROPPED
}

/// Rounds an `f32` that is no NaN to nearest, or toward zero.
pub fn round_tf32(bits: u32, round: Round) -> u32 {
    let half = TF32_DROPPED.div_ceil(2);
    truncate_tf32(bits.wrapping_add(match round {
        Round::NearestTiesToAway => half,
        Round::NearestTiesToEven => half - 1 + bits / (2 * half) % 2,
        Round::TowardZero | Round::TowardNegative | Round::TowardPositive => 0,
    }))
}

/// The modifiers that clamp a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clamp {
    /// `.relu`
    pub is_positive: bool,
    /// `.satfinite`
    pub is_finite: bool,
}

impl Clamp {
    #[inline]
    pub fn apply(self, format: Format, bits: u64) -> u64 {
        match bits {
            _ if format.is_nan(bits) => bits,
            _ if self.is_positive && bits & format.sign() != 0 => 0,
            _ if self.is_finite && format.magnitude(bits) == format.infinity() => bits - 1,
            _ => bits,
        }
    }

    /// `cvt.tf32.f32`
    pub fn tf32(self, round: Round, bits: u64) -> u64 {
        let rounded = match Format::Single.is_nan(bits) {
            // An H100 cuts a NaN short here, and then saturates whatever is not finite.
            true if round == Round::NearestTiesToAway => {
                bits - u64::from(self.is_finite) * u64::from(TF32_DROPPED + 1)
            }
            true => Format::Single.invalid(),
            false => self.apply(Format::Single, round_tf32(bits as u32, round).into()),
        };
        truncate_tf32(rounded as u32).into()
    }

    /// A conversion to an 8-bit float, which always saturates.
    pub fn byte(self, format: Byte, value: f64) -> u64 {
        let is_cut = self.is_positive && value.is_sign_negative() && !value.is_nan();
        if is_cut { 0 } else { format.saturated(value) }
    }
}
