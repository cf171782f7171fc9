//! Telling a header and a title from a row of values.

use std::cmp::Reverse;

use super::cell::{integer, is_missing, is_name, is_number, is_year};
use super::rows::Row;
use super::sample::Sample;
use crate::files::source::Source;

/// The header of a column that is not chosen by name.
pub fn header<'a>(sample: &Sample<'a>, column: usize) -> Option<Row<'a>> {
    let (&Source { header: is_told, no_header, .. }, rows) = (sample.source, &sample.rows);
    let (last, is_wide) = (rows.last().filter(|_| !no_header)?, sample.used.len() > 1);
    let is_named = |row: &&Row| {
        let (cell, mut pairs) = (row.cell(column), row.cells().zip(last.cells()).enumerate());
        sample.offset(row) == Some(1)
            || is_name(cell)
            || (is_wide && cell.get(..4).is_some_and(is_year))
            || pairs.any(|(at, (name, value))| {
                is_number(value)
                    && (is_name(name) || (at != column && !name.is_empty() && !is_missing(name)))
            })
    };
    let above = rows[..sample.first_number].iter().take_while(|row| !is_missing(row.cell(column)));
    let headers = above.filter(|row| sample.offset(row).is_some()).filter(is_named);
    // A spreadsheet pads a title with empty cells. Of rows with as many names, the later are data.
    let names = |row: &&Row| {
        row.cells().skip(1).filter(|cell| !cell.is_empty()).count()
            + sample.offset(row).unwrap_or(0)
    };
    let found = if is_wide || sample.first_number == rows.len() {
        headers.min_by_key(|row| Reverse(names(row)))
    } else {
        headers.last()
    };
    let numbered = &rows[sample.first_number..];
    if is_told && (is_wide || found.is_none()) {
        let first = rows
            .iter()
            .position(|row| sample.offset(row).is_some() && (!is_wide || names(&row) > 0))?;
        let is_data = first == sample.first_number && !may_be_header(numbered);
        let comment = sample.comment_headers().find(|row| is_data && !row.cells().any(is_number));
        return comment.or(Some(rows[first].clone()));
    }
    found.or_else(|| numbered.first().filter(|_| is_pandas_header(numbered))).cloned()
}

/// Whether a row with no header below it could be a row of values gone wrong, and so is no title.
pub fn could_be_data(sample: &Sample, row: &Row, column: usize) -> bool {
    let is_value = |cell: &[u8]| is_number(cell) && !is_year(cell);
    let has_value = row.cells().any(is_value) || row.cells().last().is_some_and(is_missing);
    let starts_alike = is_name(row.cell(0)) == sample.shape.has_labels;
    sample.is_full(row)
        || sample.has_numbers(row)
        || !(row.cell(column).is_empty() || is_name(row.cell(column)))
        || (starts_alike && has_value)
}

/// Whether the only label that is empty is the first, as above an index.
fn has_corner(rows: &[Row]) -> bool {
    let mut empty = rows.iter().map(|row| row.cell(0).is_empty());
    rows.len() > 1 && empty.next() == Some(true) && !empty.any(|is_empty| is_empty)
}

/// pandas numbers from 0 the columns and the rows that have no names.
fn is_pandas_header(rows: &[Row]) -> bool {
    has_corner(rows)
        && (counts_from_zero(rows[0].cells().skip_while(|cell| cell.is_empty()))
            || counts_from_zero(rows[1..].iter().map(|row| row.cell(0))))
}

/// Whether the first of these rows of values could as well head the others.
pub fn may_be_header(rows: &[Row]) -> bool {
    let [row, next, ..] = rows else { return false };
    let pairs = || row.cells().zip(next.cells());
    let mut numbers = pairs().filter(|(cell, _)| is_number(cell));
    row.width() > 1
        && (numbers.all(|(cell, value)| is_year(cell) && !is_year(value))
            || counts_from_zero(row.cells().skip_while(|cell| is_name(cell)))
            || has_corner(rows)
            || pairs().any(|(name, value)| is_name(name) && is_number(value)))
}

fn counts_from_zero<'a>(cells: impl Iterator<Item = &'a [u8]>) -> bool {
    cells.enumerate().all(|(index, cell)| integer(cell) == Some(index))
}
