//! What one cell of text is.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use crate::values::{Number, Scalar};

/// The most characters of a cell that a message quotes.
const QUOTED_CHARS: usize = 40;
/// The numbers that a title or a header may have as years.
const YEARS: RangeInclusive<usize> = 1900..=2100;
/// The first or the last word of the label of a total.
const TOTAL_WORDS: [&str; 3] = ["total", "totals", "subtotal"];
/// What tools write for a missing value, and spreadsheets for a failed formula.
const MISSING_MARKS: &str = r"na n/a n.a. <na> nat null none nil \N - -- . ? #n/a #div/0! #value! #ref! #name? #num! #null!";

/// The cell's text, with a decimal point for a decimal comma if the file uses those.
#[inline]
pub fn text(cell: &[u8], decimal_comma: bool) -> Cow<'_, str> {
    let text = if cell.is_ascii() {
        // SAFETY: ASCII is UTF-8. Checking that again takes a tenth of the time to read a number.
        Cow::from(unsafe { str::from_utf8_unchecked(cell) })
    } else {
        // Typeset tables have a true minus sign.
        String::from_utf8_lossy(cell).replace('\u{2212}', "-").into()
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

/// Whether the cell is a number, with either decimal mark.
pub fn is_number(cell: &[u8]) -> bool {
    is_float(&text(cell, false)) || has_decimal_comma(cell)
}

pub fn integer(cell: &[u8]) -> Option<usize> {
    str::from_utf8(cell).ok()?.parse().ok()
}

pub fn is_year(cell: &[u8]) -> bool {
    integer(cell).is_some_and(|year| YEARS.contains(&year))
}

pub fn is_missing(cell: &[u8]) -> bool {
    MISSING_MARKS.split(' ').any(|mark| cell.eq_ignore_ascii_case(mark.as_bytes()))
}

/// Whether the cell could be no value, not even a damaged one such as `$5` or `12 kg`.
pub fn is_name(cell: &[u8]) -> bool {
    let first = String::from_utf8_lossy(cell).chars().find(|c| c.is_alphanumeric());
    !(cell.is_empty() || first.is_some_and(char::is_numeric) || is_number(cell) || is_missing(cell))
}

/// Whether the cell is how a spreadsheet labels a row that sums up others.
pub fn is_total(cell: &[u8]) -> bool {
    let cell = cell.strip_suffix(b":").unwrap_or(cell);
    let is = |word: &[u8], label: &&str| word.eq_ignore_ascii_case(label.as_bytes());
    let is_label = |word: &[u8]| TOTAL_WORDS.iter().any(|label| is(word, label));
    let mut words = cell.split(|byte| !byte.is_ascii_alphanumeric());
    // Every cell of a table comes here, and nearly all are ruled out by a letter or two.
    let may_be = matches!(
        cell,
        [_, b'o' | b'O' | b'u' | b'U', ..] | [.., b'l' | b'L', _] | [.., b'l' | b'L']
    );
    may_be
        && (is(cell, &"sum")
            || words.next().is_some_and(is_label)
            || words.next_back().is_some_and(is_label))
}

fn is_float(text: &str) -> bool {
    text.parse::<f64>().is_ok()
}

/// Whether the cell is digits, a comma and digits, as a decimal comma would have it.
pub fn has_decimal_comma(cell: &[u8]) -> bool {
    let text = text(cell, false);
    text.trim_matches(',').contains(',') && is_float(&text.replacen(',', ".", 1))
}

/// Whether the cell has a decimal comma, perhaps among marks that no value may have: `1.234,5 €`.
pub fn is_comma_amount(cell: &[u8]) -> bool {
    let bare = cell.iter().filter(|byte| byte.is_ascii() && !b" .%".contains(byte));
    has_decimal_comma(&bare.copied().collect::<Vec<_>>())
}

/// The cell in quotes, cut short and with control characters escaped.
pub fn quote(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(cell);
    let start: String = text.chars().take(QUOTED_CHARS).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

/// The value, or what is wrong with the text.
pub fn parse<T: Number>(text: &str) -> Result<T, String> {
    let item = match text.parse::<T>() {
        // A float that is too large parses as infinity.
        Ok(item) => Some(item).filter(|item| {
            !matches!(item.to_scalar(), Scalar::Float(value) if value.is_infinite() && text.contains(|c: char| c.is_ascii_digit()))
        }),
        Err(_) if is_float(text) => whole_number(text).and_then(|value| T::from_scalar(Scalar::Integer(value))),
        Err(_) if has_decimal_comma(text.as_bytes()) => {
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
