//! The types of a kernel's arguments, which include narrower ones than the data commands have.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Error, Result};
use half::{bf16, f16};
use rand::{Rng, RngExt};

use crate::files::{self, Source};
use crate::values::{Dtype, Number, Scalar, Values, with_items};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    name: &'static str,
    /// The same type, or the one that it widens to in text and `.npy`.
    wide: Dtype,
    pub bytes: usize,
}

const TYPES: [(&str, Dtype, usize); 12] = [
    ("u8", Dtype::U32, 1),
    ("i8", Dtype::I32, 1),
    ("u16", Dtype::U32, 2),
    ("i16", Dtype::I32, 2),
    ("u32", Dtype::U32, 4),
    ("i32", Dtype::I32, 4),
    ("u64", Dtype::U64, 8),
    ("i64", Dtype::I64, 8),
    ("f16", Dtype::F32, 2),
    ("bf16", Dtype::F32, 2),
    ("f32", Dtype::F32, 4),
    ("f64", Dtype::F64, 8),
];

impl FromStr for Type {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = TYPES.iter().find(|(name, ..)| *name == text.trim());
        let names = || TYPES.map(|(name, ..)| name).join(", ");
        let &(name, wide, bytes) =
            known.with_context(|| format!("`{text}` is none of {}", names()))?;
        Ok(Self { name, wide, bytes })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

impl Type {
    pub fn is_float(self) -> bool {
        matches!(self.wide, Dtype::F32 | Dtype::F64)
    }

    /// The bits of a value. Integers may be hexadecimal.
    pub fn parse(self, text: &str) -> Result<u64> {
        let text = text.trim();
        let scalar = match (self.wide, text.strip_prefix("0x")) {
            (Dtype::F32, _) => text.parse::<f32>().ok().map(f32::to_scalar),
            (Dtype::F64, _) => text.parse().ok().map(Scalar::Float),
            (_, Some(digits)) => i128::from_str_radix(digits, 16).ok().map(Scalar::Integer),
            (_, None) => text.parse().ok().map(Scalar::Integer),
        };
        scalar
            .and_then(|scalar| self.bits(scalar))
            .with_context(|| format!("`{text}` is no {self}"))
    }

    /// `None` if the value is out of range.
    fn bits(self, scalar: Scalar) -> Option<u64> {
        match scalar {
            Scalar::Float(value) if self.name == "f16" => {
                Some(f16::from_f32(value as f32).to_bits().into())
            }
            Scalar::Float(value) if self.name == "bf16" => {
                Some(bf16::from_f32(value as f32).to_bits().into())
            }
            Scalar::Float(value) if self.bytes == 4 => Some((value as f32).to_bits().into()),
            Scalar::Float(value) => Some(value.to_bits()),
            Scalar::Integer(value) => (self.number(value as u64) == value).then_some(value as u64),
        }
    }

    /// The bits of the same value in the wide type.
    fn widened(self, bits: u64) -> i128 {
        match self.name {
            "f16" => f16::from_bits(bits as u16).to_f32().to_bits().into(),
            "bf16" => bf16::from_bits(bits as u16).to_f32().to_bits().into(),
            _ => self.number(bits),
        }
    }

    /// The integer in the low bytes of `bits`.
    fn number(self, bits: u64) -> i128 {
        let spare = 64 - 8 * self.bytes;
        match self.wide {
            Dtype::I32 | Dtype::I64 => ((bits << spare) as i64 >> spare).into(),
            _ => (bits << spare >> spare).into(),
        }
    }

    /// Integers wrap.
    pub fn nth(self, index: u64) -> u64 {
        self.bits(Scalar::Float(index as f64)).filter(|_| self.is_float()).unwrap_or(index)
    }

    /// Any integer, or a float from 0 up to 1.
    pub fn random(self, random: &mut impl Rng) -> u64 {
        match self.wide {
            // With more than 8 bits, some would round up to 1.
            Dtype::F32 if self.bytes == 2 => {
                let fraction = f64::from(random.random::<u8>()) / 256.0;
                self.bits(Scalar::Float(fraction)).unwrap_or_default()
            }
            Dtype::F32 => random.random::<f32>().to_bits().into(),
            Dtype::F64 => random.random::<f64>().to_bits(),
            _ => random.random(),
        }
    }

    pub fn pack(self, items: impl IntoIterator<Item = u64>) -> Vec<u8> {
        items.into_iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(self.bytes)).collect()
    }

    pub fn read(self, path: &Path) -> Result<Vec<u8>> {
        if files::is_raw(path) {
            return std::fs::read(path).with_context(|| path.display().to_string());
        }
        let source =
            Source { input: Some(path.into()), dtype: Some(self.wide), ..Source::default() };
        with_items!(files::read(&source)?, |items| self.narrow(&items))
    }

    fn narrow<T: Number + fmt::Display>(self, items: &[T]) -> Result<Vec<u8>> {
        if size_of::<T>() == self.bytes {
            return Ok(bytemuck::cast_slice(items).to_vec());
        }
        let bits =
            |item: &T| self.bits(item.to_scalar()).with_context(|| format!("{item} is no {self}"));
        Ok(self.pack(items.iter().map(bits).collect::<Result<Vec<_>>>()?))
    }

    pub fn write(self, path: &Path, bytes: &[u8]) -> Result<()> {
        if files::is_raw(path) {
            return files::write_raw(path, bytes);
        }
        let mut values = Values::empty(self.wide);
        with_items!(&mut values, |items| *items = self.widen(bytes));
        files::write(Some(path), &values)
    }

    fn widen<T: Number>(self, bytes: &[u8]) -> Vec<T> {
        let widen = |item: &[u8]| {
            let bits = item.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            bytemuck::pod_read_unaligned(&self.widened(bits).to_le_bytes()[..size_of::<T>()])
        };
        bytes.chunks_exact(self.bytes).map(widen).collect()
    }
}
