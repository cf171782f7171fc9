//! Numbers whose type is known only at run time.

use std::fmt;
use std::str::FromStr;

use clap::ValueEnum;
use warpwise::{Element, f16};

/// Every integer up to this is an `f64`.
pub const EXACT_IN_F64: u64 = 1 << f64::MANTISSA_DIGITS;

/// The name of an item type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Dtype {
    U32,
    I32,
    F32,
    U64,
    I64,
    F64,
    F16,
}

impl fmt::Display for Dtype {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// An array of one of the item types.
#[derive(Debug, PartialEq)]
pub enum Values {
    U32(Vec<u32>),
    I32(Vec<i32>),
    F32(Vec<f32>),
    U64(Vec<u64>),
    I64(Vec<i64>),
    F64(Vec<f64>),
    F16(Vec<f16>),
}

/// Evaluates the body with `items` bound to the vector inside some [`Values`].
macro_rules! with_items {
    ($values:expr, |$items:ident| $body:expr) => {
        match $values {
            $crate::values::Values::U32($items) => $body,
            $crate::values::Values::I32($items) => $body,
            $crate::values::Values::F32($items) => $body,
            $crate::values::Values::U64($items) => $body,
            $crate::values::Values::I64($items) => $body,
            $crate::values::Values::F64($items) => $body,
            $crate::values::Values::F16($items) => $body,
        }
    };
}
pub(crate) use with_items;

impl Values {
    pub fn empty(dtype: Dtype) -> Self {
        match dtype {
            Dtype::U32 => Self::U32(Vec::new()),
            Dtype::I32 => Self::I32(Vec::new()),
            Dtype::F32 => Self::F32(Vec::new()),
            Dtype::U64 => Self::U64(Vec::new()),
            Dtype::I64 => Self::I64(Vec::new()),
            Dtype::F64 => Self::F64(Vec::new()),
            Dtype::F16 => Self::F16(Vec::new()),
        }
    }

    pub fn len(&self) -> usize {
        with_items!(self, |items| items.len())
    }
}

/// Values in C order, and their shape.
#[derive(Debug, PartialEq)]
pub struct Array {
    pub values: Values,
    pub shape: Vec<usize>,
}

impl From<Values> for Array {
    fn from(values: Values) -> Self {
        Self { shape: vec![values.len()], values }
    }
}

/// A value of any item type, exactly.
#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    Integer(i128),
    Float(f64),
}

impl Scalar {
    /// Whether this is an integer that changes by becoming an `f64`.
    pub fn is_rounded_by_f64(self) -> bool {
        matches!(self, Self::Integer(value) if value.unsigned_abs() > EXACT_IN_F64.into() && value as f64 as i128 != value)
    }
}

/// An item type, as files hold it.
pub trait Number: Element + FromStr {
    const DTYPE: Dtype;

    fn wrap(items: Vec<Self>) -> Values;
    fn to_scalar(self) -> Scalar;
    /// `None` if the value is out of range, or is a fraction and this is an integer type.
    fn from_scalar(scalar: Scalar) -> Option<Self>;
    /// Appends the shortest text that reads back as this value.
    fn print(self, text: &mut Vec<u8>);
}

macro_rules! integer {
    ($type:ty, $variant:ident) => {
        impl Number for $type {
            const DTYPE: Dtype = Dtype::$variant;

            fn wrap(items: Vec<Self>) -> Values {
                Values::$variant(items)
            }

            fn to_scalar(self) -> Scalar {
                Scalar::Integer(self.into())
            }

            fn from_scalar(scalar: Scalar) -> Option<Self> {
                match scalar {
                    Scalar::Integer(value) => value.try_into().ok(),
                    Scalar::Float(value) if value.fract() == 0.0 => (value as i128).try_into().ok(),
                    Scalar::Float(_) => None,
                }
            }

            fn print(self, text: &mut Vec<u8>) {
                text.extend_from_slice(itoa::Buffer::new().format(self).as_bytes());
            }
        }
    };
}

macro_rules! float {
    ($type:ty, $variant:ident) => {
        impl Number for $type {
            const DTYPE: Dtype = Dtype::$variant;

            fn wrap(items: Vec<Self>) -> Values {
                Values::$variant(items)
            }

            fn to_scalar(self) -> Scalar {
                Scalar::Float(self.into())
            }

            fn from_scalar(scalar: Scalar) -> Option<Self> {
                match scalar {
                    Scalar::Integer(value) => Some(value as Self),
                    Scalar::Float(value) => {
                        Some(value as Self).filter(|item| item.is_finite() == value.is_finite())
                    }
                }
            }

            fn print(self, text: &mut Vec<u8>) {
                let mut buffer = ryu::Buffer::new();
                text.extend_from_slice(match buffer.format(self) {
                    // As "-0" it would read back as an integer, and lose its sign.
                    "-0.0" => b"-0.0",
                    printed => printed.strip_suffix(".0").unwrap_or(printed).as_bytes(),
                });
            }
        }
    };
}

integer!(u32, U32);
integer!(i32, I32);
integer!(u64, U64);
integer!(i64, I64);
float!(f32, F32);
float!(f64, F64);

impl Number for f16 {
    const DTYPE: Dtype = Dtype::F16;

    fn wrap(items: Vec<Self>) -> Values {
        Values::F16(items)
    }

    fn to_scalar(self) -> Scalar {
        Scalar::Float(self.into())
    }

    fn from_scalar(scalar: Scalar) -> Option<Self> {
        let value = f64::from_scalar(scalar)?;
        Some(Self::from_f64(value)).filter(|item| item.is_finite() == value.is_finite())
    }

    /// A whole number is printed in full, since 65504 would else be 65500.
    fn print(self, text: &mut Vec<u8>) {
        let exact = self.to_f32();
        let rounded = |digits: usize| format!("{exact:.digits$e}").parse::<f32>().ok();
        let mut shorter =
            (0..=Self::DIGITS as usize + 1).filter(|_| exact.fract() != 0.0).filter_map(rounded);
        shorter.find(|&number| Self::from_f32(number) == self).unwrap_or(exact).print(text);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_f16_is_printed_short_and_reads_back() {
        let printed = |item: f16| {
            let mut text = Vec::new();
            item.print(&mut text);
            String::from_utf8(text).unwrap()
        };
        for item in (0..=u16::MAX).map(f16::from_bits).filter(|item| !item.is_nan()) {
            assert_eq!(printed(item).parse::<f16>().unwrap().to_bits(), item.to_bits());
        }
        let examples = [0.1, 65504.0, -0.0, 6e-8, f32::NAN].map(f16::from_f32);
        assert_eq!(examples.map(printed), ["0.1", "65504", "-0.0", "6e-8", "NaN"]);
    }
}
