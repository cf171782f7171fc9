//! Finding, from the first rows of a table, its header and its values.

use std::ops::RangeInclusive;

use anyhow::{Error, Result, anyhow, bail, ensure};

use super::cell::{self, has_decimal_comma, is_missing, is_name, is_number, quote};
use super::rows::Row;
use super::sample::{Sample, columns_named, wanted};
use crate::arguments::Source;

/// The most column names that a message lists.
const LISTED_NAMES: usize = 12;
/// The numbers that may head a column as its year.
const YEARS: RangeInclusive<usize> = 1900..=2100;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Column(usize),
    /// The values are the cells of the only row.
    Row,
}

pub struct Layout {
    pub delimiter: u8,
    pub width: usize,
    pub has_labels: bool,
    pub place: Place,
    /// The line of the first value.
    pub first_line: u64,
    pub has_header: bool,
    /// The line of a header that could be nothing else.
    pub plain_header: Option<u64>,
    pub doubt: Option<String>,
}

impl Layout {
    pub fn find(sample: &Sample, source: &Source) -> Result<Self> {
        let &Sample { delimiter, width, has_labels, ref rows, .. } = sample;
        let (place, header) = match wanted(source).map(|name| sample.numbered(name).ok_or(name)) {
            Some(Ok(column)) => (Place::Column(column), header(sample, column, source)),
            Some(Err(name)) => named_column(sample, name, source)?,
            None => only_place(sample, source)?,
        };
        let column = if let Place::Column(column) = place { column } else { 0 };
        let is_above = |row: &Row| match &header {
            Some(header) => row.line <= header.line,
            None => !source.no_header && is_title(sample, row, column),
        };
        let (above, values) = rows.split_at(rows.iter().take_while(|row| is_above(row)).count());
        let has_value = |row: &Row| sample.has_numbers(row) || is_missing(row.cell(column));
        let mut titles =
            above.iter().filter(|row| header.as_ref().is_none_or(|h| h.line != row.line));
        if let Some(Row { line, .. }) = titles.find(|row| has_value(row)) {
            bail!("line {line} has a value above the header; start it with # if it is a title");
        }

        let last_above = above.last().or(header.as_ref()).map_or(0, |row| row.line);
        let is_plain = |row: &&Row| source.header || is_name(row.cell(column)) || !has_value(row);
        Ok(Self {
            delimiter,
            width,
            has_labels,
            place,
            first_line: values.first().map_or(last_above + 1, |row| row.line),
            has_header: header.is_some(),
            plain_header: header.as_ref().filter(is_plain).map(|row| row.line),
            doubt: doubt(header.as_ref(), values, column, source),
        })
    }
}

/// The warning for a choice that the text leaves open.
fn doubt(header: Option<&Row>, values: &[Row], column: usize, source: &Source) -> Option<String> {
    if let Some(header) = header {
        let name = wanted(source)?;
        let named = columns_named(header, name).first().filter(|&&named| named != column)? + 1;
        return Some(format!(
            "warning: --column {name} counts from 1; the column called {name:?} is number {named}"
        ));
    }
    let (first, below) = values.split_first()?;
    (!source.no_header && may_be_header(first, below)).then(|| {
        format!(
            "warning: line {} may be a header, and is read as a value; pass --header or --no-header",
            first.line
        )
    })
}

/// The column called `name`, and the header that calls it so.
fn named_column<'a>(
    sample: &Sample<'a>,
    name: &str,
    source: &Source,
) -> Result<(Place, Option<Row<'a>>)> {
    let width = sample.width;
    ensure!(!source.no_header, "with --no-header, --column takes a number from 1 to {width}");
    let mut misfit = None;
    for header in sample.headers() {
        match (&columns_named(&header, name)[..], sample.is_full(&header)) {
            ([], _) => {}
            (&[column], true) => return Ok((Place::Column(column), Some(header))),
            (_, true) => bail!("several columns are called {name:?}; pass --column a number"),
            (_, false) => misfit = misfit.or(Some((header.line, header.width()))),
        }
    }
    if let Some((line, names)) = misfit {
        bail!(
            "line {line} has {names} names, and most rows have {width} columns; pass --column a number, or --delimiter"
        );
    }
    if let Some(Row { line, .. }) = sample.headers().find(|row| str::from_utf8(row.text).is_err()) {
        bail!(
            "there is no column {name:?}, and the header on line {line} is not UTF-8; save the file as UTF-8, or pass --column a number"
        );
    }
    bail!("there is no column {name:?}; --column takes {}", choices(sample))
}

/// Where the values are if no column is chosen, and their header.
fn only_place<'a>(sample: &Sample<'a>, source: &Source) -> Result<(Place, Option<Row<'a>>)> {
    let column = match used_columns(sample)[..] {
        [] => 0,
        [only] => only,
        _ => {
            let (header, values) = (header(sample, 0, source), value_rows(sample));
            return match values.first() {
                Some(row)
                    if header.is_none() && has_decimal_comma(&cell::text(row.text, false)) =>
                {
                    Err(ambiguous_comma(row))
                }
                Some(_) if header.is_none() && values.len() == 1 => Ok((Place::Row, None)),
                _ => bail!(
                    "there are {} columns; choose one with --column: {}",
                    sample.width,
                    choices(sample)
                ),
            };
        }
    };
    Ok((Place::Column(column), header(sample, column, source)))
}

fn ambiguous_comma(row: &Row) -> Error {
    anyhow!(
        "line {}: {} is ambiguous; pass --decimal-comma if it is one number, or --column 1 or 2 if it is two columns",
        row.line,
        quote(row.text.trim_ascii())
    )
}

/// The rows from the first with numbers on, or else all that follow the first.
fn value_rows<'s, 'a>(sample: &'s Sample<'a>) -> &'s [Row<'a>] {
    match &sample.rows[sample.first_with_numbers()..] {
        [] => sample.rows.get(1..).unwrap_or_default(),
        rows => rows,
    }
}

/// Up to two columns that are not empty.
fn used_columns(sample: &Sample) -> Vec<usize> {
    let mut used = Vec::new();
    for row in value_rows(sample) {
        let filled =
            row.cells().take(sample.width).enumerate().filter(|(_, cell)| !cell.is_empty());
        used.extend(filled.map(|(column, _)| column).take(2));
    }
    used.sort_unstable();
    used.dedup();
    used
}

/// The header of a column that is not chosen by name.
fn header<'a>(sample: &Sample<'a>, column: usize, source: &Source) -> Option<Row<'a>> {
    let (rows, numbers) = (&sample.rows, sample.first_with_numbers());
    let ((first, below), last) = (rows.split_first()?, rows.last()?);
    let gaps = |row: &&Row| row.cells().skip(1).filter(|cell| cell.is_empty()).count();
    let above = rows[..numbers].iter().take_while(|row| !is_missing(row.cell(column)));
    let headers = above.filter(|row| {
        sample.is_full(row) && (is_name(row.cell(column)) || names_numbers(row, last))
    });
    let header = if source.no_header {
        None
    } else if source.header {
        // A spreadsheet pads a title with empty cells.
        let is_padded = |row: &Row| gaps(&row) + 1 == sample.width;
        rows.iter().find(|row| sample.is_full(row) && (!is_padded(row) || is_padded(last)))
    } else if sample.is_full(first) && is_pandas_header(first, below) {
        Some(first)
    } else if used_columns(sample).len() > 1 || numbers == rows.len() {
        // Titles and names of groups have more gaps. Of equal rows, the later are bad values.
        headers.min_by_key(gaps)
    } else {
        // Right below a header, `about 5` is a bad value.
        let has_number = |row: &Row| row.cell(column).split(|&byte| byte == b' ').any(is_number);
        headers.reduce(|a, b| if b.line == a.line + 1 && has_number(b) { a } else { b })
    };
    header.cloned()
}

/// Whether a row with no header below it is a title, and so not a row of values gone wrong.
fn is_title(sample: &Sample, row: &Row, column: usize) -> bool {
    let cell = row.cell(column);
    !sample.is_full(row) && (cell.is_empty() || is_name(cell)) && !row.cells().all(is_number)
}

/// Whether `row` has a name where a row `below` has a number.
fn names_numbers(row: &Row, below: &Row) -> bool {
    row.cells().zip(below.cells()).any(|(name, value)| is_name(name) && is_number(value))
}

/// Whether the only label that is empty is that of `row`, as above an index.
fn has_corner(row: &Row, below: &[Row]) -> bool {
    let is_labelled = |row: &Row| !row.cell(0).is_empty();
    row.width() > 1 && !is_labelled(row) && !below.is_empty() && below.iter().all(is_labelled)
}

/// pandas numbers from 0 the columns and the rows that have no names.
fn is_pandas_header(row: &Row, below: &[Row]) -> bool {
    has_corner(row, below)
        && (counts_from_zero(row.cells().skip_while(|cell| cell.is_empty()))
            || counts_from_zero(below.iter().map(|row| row.cell(0))))
}

/// Whether a row that is read as values could as well head the rows below it.
fn may_be_header(row: &Row, below: &[Row]) -> bool {
    let Some(next) = below.first().filter(|_| row.width() > 1) else { return false };
    let is_year = |cell: &[u8]| integer(cell).is_some_and(|year| YEARS.contains(&year));
    let mut numbers = row.cells().zip(next.cells()).filter(|(cell, _)| is_number(cell));
    numbers.all(|(cell, value)| is_year(cell) && !is_year(value))
        || counts_from_zero(row.cells().skip_while(|cell| is_name(cell)))
        || has_corner(row, below)
        || below.iter().all(|values| names_numbers(row, values))
}

fn counts_from_zero<'a>(cells: impl Iterator<Item = &'a [u8]>) -> bool {
    cells.enumerate().all(|(index, cell)| integer(cell) == Some(index))
}

fn integer(cell: &[u8]) -> Option<usize> {
    str::from_utf8(cell).ok()?.parse().ok()
}

/// What `--column` takes for this table.
fn choices(sample: &Sample) -> String {
    let numbers = format!("a number from 1 to {}", sample.width);
    let is_header = |row: &Row| sample.is_full(row) && !row.cells().any(is_number);
    let Some(header) = sample.headers().find(is_header) else { return numbers };
    let names: Vec<String> = header.cells().take(LISTED_NAMES).map(quote).collect();
    format!("{}, or {numbers}", names.join(", "))
}
