//! Item types at run time, and Rust's `as` between them.

use bytemuck::{Pod, Zeroable};

use crate::intrinsics::memory::Global;
use crate::kernels::half::Half;
use crate::unrolled::map;

/// An item type. An item's bits are the low ones of a `u64`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Format {
    /// Its width.
    pub bytes: u16,
    /// 1 if it is a signed integer.
    pub is_signed: u16,
    /// [`Half::NO_FLOAT`] for an integer. A wide float has any other.
    pub float: Half,
}

impl Format {
    /// That of `f64`.
    pub const F64: Self = Self { bytes: 8, is_signed: 0, float: Half::BF16 };

    /// Whether it is not an integer.
    #[inline(always)]
    pub fn is_float(self) -> bool {
        self.float != Half::NO_FLOAT
    }

    /// The bits that a `u64` has beyond it.
    #[inline(always)]
    fn spare_bits(self) -> u32 {
        u64::BITS - 8 * u32::from(self.bytes)
    }

    /// The item as `as f64` gives it.
    #[inline(always)]
    pub fn to_f64(self, bits: u64) -> f64 {
        f64::from_bits(self.cast([bits], Self::F64)[0])
    }

    /// The nearest number that this float has.
    #[inline(always)]
    pub(crate) fn round(self, number: f64) -> f64 {
        match self.bytes {
            8 => number,
            4 => (number as f32).into(),
            _ => self.float.widen(self.float.round(number.to_odd_f32())).into(),
        }
    }

    /// # Safety
    /// The item may be read.
    #[inline(always)]
    pub(crate) unsafe fn read(self, items: Global<()>, at: u64) -> u64 {
        match self.bytes {
            1 => items.cast::<u8>().at(at).read().into(),
            2 => items.cast::<u16>().at(at).read().into(),
            4 => items.cast::<u32>().at(at).read().into(),
            _ => items.cast().at(at).read(),
        }
    }

    /// # Safety
    /// The item may be written.
    #[inline(always)]
    pub(crate) unsafe fn write(self, items: Global<()>, at: u64, bits: u64) {
        match self.bytes {
            1 => items.cast().at(at).write(bits as u8),
            2 => items.cast().at(at).write(bits as u16),
            4 => items.cast().at(at).write(bits as u32),
            _ => items.cast().at(at).write(bits),
        }
    }

    /// Converts items to the format `to`. Each choice is made once for all of them.
    #[inline(always)]
    pub fn cast<const N: usize>(self, items: [u64; N], to: Self) -> [u64; N] {
        let spare = self.spare_bits();
        match (self.is_float(), self.bytes) {
            _ if self == to => items,
            (true, 8) => to.of(map(items, f64::from_bits)),
            (true, 4) => to.of(map(items, |bits| f32::from_bits(bits as u32))),
            (true, _) => to.of(map(items, |bits| self.float.widen(bits as u16))),
            _ if self.is_signed != 0 => to.of(map(items, |bits| (bits << spare) as i64 >> spare)),
            _ => to.of(items),
        }
    }

    #[inline(always)]
    fn of<T: Number, const N: usize>(self, numbers: [T; N]) -> [u64; N] {
        match (self.is_float(), self.bytes) {
            (true, 8) => map(numbers, |number| number.to_f64().to_bits()),
            (true, 4) => map(numbers, |number| number.to_f32().to_bits().into()),
            (true, _) => map(numbers, |number| self.float.round(number.to_odd_f32()).into()),
            _ => map(numbers, |number| number.to_integer(self)),
        }
    }
}

/// What holds any item of its kind exactly.
trait Number: Copy {
    fn to_f64(self) -> f64;
    fn to_f32(self) -> f32;
    /// Towards zero, with the last bit set if that is inexact. Rounding this to a half float gives
    /// what rounding the number itself would.
    fn to_odd_f32(self) -> f32;
    fn to_integer(self, format: Format) -> u64;
}

macro_rules! number {
    ($($type:ty, |$it:ident, $format:ident| $odd:expr, $integer:expr;)*) => {$(
        impl Number for $type {
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }

            #[inline(always)]
            fn to_f32(self) -> f32 {
                self as f32
            }

            #[inline(always)]
            fn to_odd_f32(self) -> f32 {
                let $it = self;
                $odd
            }

            #[inline(always)]
            fn to_integer(self, $format: Format) -> u64 {
                let $it = self;
                $integer
            }
        }
    )*};
}

number! {
    u64, |it, _format| odd_of_integer(it), it;
    i64, |it, _format| odd_of_integer(it.unsigned_abs()).copysign(it.signum() as f32), it as u64;
    f32, |it, format| it, saturate(it as i64, it as u64, format);
    f64, |it, format| odd_of_f64(it), saturate(it as i64, it as u64, format);
}

#[inline(always)]
fn odd_of_integer(number: u64) -> f32 {
    let dropped = (u64::BITS - number.leading_zeros()).saturating_sub(f32::MANTISSA_DIGITS);
    let kept = number >> dropped << dropped;
    (kept | u64::from(kept != number) << dropped) as f32
}

#[inline(always)]
fn odd_of_f64(number: f64) -> f32 {
    let nearest = number as f32;
    let (is_inexact, is_further) =
        (f64::from(nearest) != number && !number.is_nan(), f64::from(nearest).abs() > number.abs());
    f32::from_bits((nearest.to_bits() - u32::from(is_further)) | u32::from(is_inexact))
}

#[inline(always)]
fn saturate(signed: i64, unsigned: u64, format: Format) -> u64 {
    let spare = format.spare_bits();
    match format.is_signed {
        0 => unsigned.min(u64::MAX >> spare),
        _ => signed.max(i64::MIN >> spare).min(i64::MAX >> spare) as u64,
    }
}
