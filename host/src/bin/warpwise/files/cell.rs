//! One cell of text as a number.

use std::borrow::Cow;
use std::mem::{discriminant, take};

use anyhow::{Context, Result, anyhow, bail};

use super::TOO_LARGE;
use crate::values::{Dtype, Number, Scalar, Values, with_items};

/// The most characters of a cell that a message quotes.
const QUOTED_CHARS: usize = 40;

/// The cell's text, with a decimal point for a decimal comma if the file uses those.
pub fn text(cell: &[u8], decimal_comma: bool) -> Cow<'_, str> {
    let text = match str::from_utf8(cell) {
        Ok(text) if text.is_ascii() => Cow::from(text),
        // Typeset tables have a true minus sign.
        _ => String::from_utf8_lossy(cell).replace('\u{2212}', "-").into(),
    };
    if !decimal_comma {
        return text;
    }
    // Swapped, a point fails to parse: it might be separating thousands.
    text.chars()
        .map(|c| match c {
            ',' => '.',
            '.' => ',',
            other => other,
        })
        .collect()
}

pub fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok()
}

/// Whether the text is digits, a comma and digits, as a decimal comma would have it.
pub fn has_decimal_comma(text: &str) -> bool {
    text.contains(',') && is_number(&text.replacen(',', ".", 1))
}

/// The cell in quotes, cut short and with control characters escaped.
pub fn quote(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(cell);
    let start: String = text.chars().take(QUOTED_CHARS).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

/// The values read so far.
pub struct Column {
    values: Values,
    /// Whether the type is left to the values: `i64` until one is not an integer.
    is_inferred: bool,
    decimal_comma: bool,
    /// The error for an integer beyond `i64`, which stands unless a fraction follows.
    oversized: Option<anyhow::Error>,
    /// Where an integer was `-0`, which as a float keeps its sign.
    negative_zeros: Vec<usize>,
}

impl Column {
    pub fn new(dtype: Option<Dtype>, decimal_comma: bool) -> Self {
        let values = Values::empty(dtype.unwrap_or(Dtype::I64));
        Self {
            values,
            is_inferred: dtype.is_none(),
            decimal_comma,
            oversized: None,
            negative_zeros: Vec::new(),
        }
    }

    pub fn push(&mut self, cell: &[u8], line: u64) -> Result<()> {
        let text = text(cell, self.decimal_comma);
        if self.is_inferred {
            if let (Values::I64(items), Ok(item)) = (&mut self.values, text.parse()) {
                if item == 0 && text.starts_with('-') {
                    self.negative_zeros.push(items.len());
                }
                items.push(item);
                return Ok(());
            }
            if !text.trim_start_matches(['+', '-']).bytes().all(|byte| byte.is_ascii_digit()) {
                (self.is_inferred, self.oversized) = (false, None);
            } else if self.oversized.is_none() {
                let cell = quote(cell);
                let unsigned = if text.parse::<u64>().is_ok() { "--dtype u64, or " } else { "" };
                self.oversized = Some(anyhow!(
                    "line {line}: {cell} does not fit i64; pass {unsigned}--dtype f64 to round it"
                ));
            }
            self.make_floats();
        }
        with_items!(&mut self.values, |items| match parse(&text) {
            Ok(item) => items.push(item),
            Err(_) if cell.is_empty() => bail!("line {line}: the value is missing"),
            Err(problem) => bail!("line {line}: {} {problem}", quote(cell)),
        });
        Ok(())
    }

    /// Takes the values that follow these, as if each had been pushed.
    pub fn append(&mut self, mut later: Self) -> Result<()> {
        if discriminant(&self.values) != discriminant(&later.values) {
            self.make_floats();
            later.make_floats();
        }
        self.is_inferred &= later.is_inferred;
        self.oversized = self.oversized.take().or(later.oversized).filter(|_| self.is_inferred);
        with_items!(&mut self.values, |items| {
            self.negative_zeros
                .extend(later.negative_zeros.iter().map(|index| items.len() + index));
            let later = with_items!(&later.values, |later| bytemuck::cast_slice(later));
            items.try_reserve(later.len()).context(TOO_LARGE)?;
            items.extend_from_slice(later);
        });
        Ok(())
    }

    pub fn finish(self) -> Result<Values> {
        self.oversized.map_or(Ok(self.values), Err)
    }

    fn make_floats(&mut self) {
        if let Values::I64(items) = &mut self.values {
            let mut floats: Vec<f64> = take(items).into_iter().map(|item| item as f64).collect();
            self.negative_zeros.drain(..).for_each(|index| floats[index] = -0.0);
            self.values = Values::F64(floats);
        }
    }
}

/// The value, or what is wrong with the text.
fn parse<T: Number>(text: &str) -> Result<T, String> {
    let item = match text.parse::<T>() {
        // A float that is too large parses as infinity.
        Ok(item) => Some(item).filter(|item| {
            !matches!(item.to_scalar(), Scalar::Float(value) if value.is_infinite() && text.contains(|c: char| c.is_ascii_digit()))
        }),
        Err(_) if is_number(text) => whole_number(text).and_then(|value| T::from_scalar(Scalar::Integer(value))),
        Err(_) if has_decimal_comma(text) => {
            return Err("is ambiguous; pass --decimal-comma if, and only if, a comma is the file's decimal mark, and remove any marks between thousands".to_owned());
        }
        Err(_) => return Err("is not a number".to_owned()),
    };
    item.ok_or_else(|| format!("does not fit {}", T::DTYPE))
}

/// The exact value of a number such as `1e3` or `2.50e1`, if it is whole.
fn whole_number(text: &str) -> Option<i128> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let digits: i128 = format!("{whole}{fraction}0").parse().ok()?;
    let shift = exponent.parse::<i64>().ok()?.checked_sub(fraction.len() as i64 + 1)?;
    let scale = 10i128.checked_pow(shift.unsigned_abs().try_into().ok()?)?;
    if shift >= 0 {
        digits.checked_mul(scale)
    } else {
        (digits % scale == 0).then(|| digits / scale)
    }
}
