//! Gathering cells as values of one type.

use std::mem::{discriminant, take};

use anyhow::{Context, Result, anyhow, bail};

use super::cell::{parse, quote, text};
use crate::files::memory::TOO_LARGE;
use crate::files::source::Source;
use crate::values::{Dtype, EXACT_IN_F64, Number, Values, with_items};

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
    /// The warning for the first integer that `f64` rounds, which stands if that is the type.
    rounded: Option<String>,
}

impl Column {
    pub fn new(&Source { dtype, decimal_comma, .. }: &Source) -> Self {
        let values = Values::empty(dtype.unwrap_or(Dtype::I64));
        Self {
            values,
            is_inferred: dtype.is_none(),
            decimal_comma,
            oversized: None,
            negative_zeros: Vec::new(),
            rounded: None,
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
                if self.rounded.is_none() && item.to_scalar().is_rounded_by_f64() {
                    self.note_rounding(cell, line, item as f64);
                }
                return Ok(());
            }
            if digits(&text).is_none() {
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
        if let (Values::F64(items), None) = (&self.values, &self.rounded)
            && let Some(&item) = items.last().filter(|item| item.abs() >= EXACT_IN_F64 as f64)
            && digits(&text).is_some_and(|digits| digits != format!("{:.0}", item.abs()))
        {
            self.note_rounding(cell, line, item);
        }
        Ok(())
    }

    /// Takes the values that follow these, as if each had been pushed.
    pub fn append(&mut self, mut later: Self) -> Result<()> {
        if discriminant(&self.values) != discriminant(&later.values) {
            self.make_floats();
            later.make_floats();
        }
        self.is_inferred &= later.is_inferred;
        self.rounded = self.rounded.take().or(later.rounded);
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

    /// The values, and a warning if reading them changed an integer.
    pub fn finish(self) -> Result<(Values, Option<String>)> {
        let warning = self.rounded.filter(|_| matches!(self.values, Values::F64(_)));
        self.oversized.map_or(Ok((self.values, warning)), Err)
    }

    fn note_rounding(&mut self, cell: &[u8], line: u64, float: f64) {
        self.rounded.get_or_insert_with(|| {
            let cell = quote(cell);
            format!(
                "warning: line {line}: {cell} does not fit f64 exactly, and is read as {float:.0}"
            )
        });
    }

    fn make_floats(&mut self) {
        if let Values::I64(items) = &mut self.values {
            let mut floats: Vec<f64> = take(items).into_iter().map(|item| item as f64).collect();
            self.negative_zeros.drain(..).for_each(|index| floats[index] = -0.0);
            self.values = Values::F64(floats);
        }
    }
}

/// The digits of an integer, less its sign and leading zeros.
fn digits(text: &str) -> Option<&str> {
    let digits = text.trim_start_matches(['+', '-']).trim_start_matches('0');
    digits.bytes().all(|byte| byte.is_ascii_digit()).then_some(digits)
}
