//! Choosing the delimiter that gives every row the same number of cells.

use std::cmp::Reverse;

use anyhow::{Result, bail};

use super::cell::{has_decimal_comma, is_comma_amount, is_number};
use super::notes::{self, Notes};
use super::rows::{NO_DELIMITER, Row};
use super::sample::Sample;
use crate::files::source::Source;

/// Of those that fit equally well and give the same values, the earliest is taken.
const DELIMITERS: [u8; 6] = [b'\t', b';', b'|', b',', b' ', NO_DELIMITER];

/// How well a delimiter fits. Each field outweighs those below it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    finds_name: bool,
    finds_numbers: bool,
    divides: bool,
    fits_values: bool,
    /// Spaces divide numbers from other cells only if nothing else does.
    is_mark: bool,
    /// The row above the values has a name for each column, or there is no such row.
    fits_header: bool,
    is_hinted: bool,
}

/// The first rows of `head`, divided by the delimiter that fits them.
pub fn find<'a>(
    head: &'a [u8],
    extension: Option<&str>,
    source: &'a Source,
    notes: &mut Notes,
) -> Result<Sample<'a>> {
    let delimiters = source.delimiter.as_ref().map_or(&DELIMITERS[..], std::slice::from_ref);
    let samples = delimiters.iter().map(|&delimiter| Sample::new(head, delimiter, source));
    let mut fits: Vec<_> =
        samples.filter(is_candidate).map(|sample| (fit(&sample, extension), sample)).collect();
    fits.sort_by_key(|&(fit, _)| Reverse(fit));
    let (best_fit, best) = fits.remove(0);
    let (chosen, values) = (best.shape.delimiter, best.chosen_cells());
    for (fit, other) in fits.iter().filter(|(fit, _)| fit.fits_header) {
        let (rival, rival_values) = (other.shape.delimiter, other.chosen_cells());
        let cuts_number = chosen == b',' && rival_values.iter().any(|cell| is_comma_amount(cell));
        let differs = rival_values != values && rival_values.iter().any(|cell| is_number(cell));
        if (differs && *fit == best_fit) || (cuts_number && fit.is_mark) {
            let [one, other] = [chosen, rival].map(char::from);
            let or = if cuts_number || other == ',' { ", or --decimal-comma" } else { "" };
            bail!("the delimiter is ambiguous: {one:?} and {other:?} fit; pass --delimiter{or}");
        }
        // Spaces are in any text, and two columns of integers always look like decimals.
        let is_doubted = match best_fit.fits_header {
            true => cuts_number && fit.divides && !best_fit.is_hinted,
            false => cuts_number || (differs && fit.divides),
        };
        if is_doubted {
            notes.warn(best.values().first().map_or(1, |row| row.line), notes::DIVIDED);
        }
    }
    Ok(best)
}

fn is_candidate(sample: &Sample) -> bool {
    match sample.shape.delimiter {
        delimiter if delimiter == NO_DELIMITER || sample.source.delimiter.is_some() => true,
        // The decimal mark can also divide cells only if the numbers are quoted.
        b',' if sample.source.decimal_comma => {
            sample.shape.width > 1 && sample.rows.iter().flat_map(Row::cells).any(has_decimal_comma)
        }
        _ => sample.shape.width > 1,
    }
}

fn fit(sample: &Sample, extension: Option<&str>) -> Fit {
    let hints: &[u8] = match extension {
        // Spreadsheets save semicolons where the comma is the decimal mark.
        Some("csv") => b",;",
        Some("tsv" | "tab") => b"\t",
        _ => b"",
    };
    let finds_numbers = sample.first_number < sample.rows.len()
        || sample.rows.iter().flat_map(Row::cells).any(is_comma_amount);
    Fit {
        finds_name: sample.named().is_some(),
        finds_numbers,
        divides: sample.shape.width > 1,
        fits_values: sample.values().iter().all(|row| sample.is_full(row) || row.is_tally()),
        is_mark: finds_numbers && ![b' ', NO_DELIMITER].contains(&sample.shape.delimiter),
        fits_header: sample.above().last().is_none_or(|row| sample.offset(row).is_some()),
        is_hinted: hints.contains(&sample.shape.delimiter),
    }
}
