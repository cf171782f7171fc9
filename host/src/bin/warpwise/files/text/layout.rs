//! Finding, from the first rows of a table, where its values are.

use anyhow::{Result, bail, ensure};

use super::cell::{has_decimal_comma, is_missing, is_name, is_number, quote};
use super::header::{could_be_data, header, may_be_header};
use super::notes::{self, Notes};
use super::rows::{MAX_ROW_BYTES, Row, too_long};
use super::sample::{MAX_COMMENTS, Sample, Shape};

/// The most column names that a message lists.
const LISTED_NAMES: usize = 12;
const HEADER_ADVICE: &str = "; pass --header if this row is one, or start a title with #";

pub struct Layout {
    pub shape: Shape,
    /// The column of the values, or `None` if they are the cells of the only row.
    pub column: Option<usize>,
    /// The line of the first value.
    pub first_line: u64,
    /// The line of a header that could be nothing else.
    pub plain_header: Option<u64>,
    /// What to add to an error on the first line.
    pub header_advice: &'static str,
}

impl Layout {
    pub fn find(sample: &Sample, notes: &mut Notes) -> Result<Self> {
        let &Sample { source, shape, ref rows, .. } = sample;
        // An open quote swallows the rows to go by.
        rows.iter().try_for_each(Row::check_quotes)?;
        ensure!(
            !(rows.is_empty() && sample.is_cut),
            "no table starts within {} MiB and {MAX_COMMENTS} comments, which is the limit",
            MAX_ROW_BYTES >> 20
        );
        if let ([row], Some(_)) = (&rows[..], &source.column) {
            ensure!(row.text.len() <= MAX_ROW_BYTES, too_long(row.text, row.line));
        }
        let (place, header) = match (&source.column, sample.numbered()) {
            // An empty text has every column.
            _ if rows.is_empty() => (Some(0), None),
            (_, Some(column)) => (Some(column), header(sample, column)),
            (Some(name), None) => named_column(sample, name.trim())?,
            (None, None) => only_column(sample)?,
        };
        let (column, header_line) = (place.unwrap_or(0), header.as_ref().map(|row| row.line));
        let is_above = |row: &&Row| match header_line {
            Some(line) => row.line <= line,
            None => !source.no_header && !could_be_data(sample, row, column),
        };
        let (above, values) = rows.split_at(rows.iter().take_while(is_above).count());
        let has_value = |row: &Row| sample.has_numbers(row) || is_missing(row.cell(column));
        let mut titles = above.iter().filter(|row| Some(row.line) != header_line);
        if let Some(Row { line, .. }) = titles.find(|row| has_value(row)) {
            bail!("line {line} has a value above the header; start it with # if it is a title");
        }

        let is_open = header.is_none() && !source.no_header;
        if is_open && place.is_some() && may_be_header(values) {
            notes.warn(values[0].line, notes::HEADER);
        }
        if let (Some(header), Some(number)) = (&header, sample.numbered())
            && header.find(&(number + 1).to_string()).iter().any(|&named| named != number)
        {
            notes.warn(header.line, notes::NUMBERED);
        }
        let is_plain = |row: &Row| {
            let is_corner = column == 0 && row.cell(0).is_empty();
            sample.is_full(row) && (source.header || is_name(row.cell(column)) || is_corner)
        };
        Ok(Self {
            shape,
            column: place,
            first_line: values
                .first()
                .map_or(rows.last().map_or(0, |row| row.line) + 1, |row| row.line),
            plain_header: header.filter(is_plain).map(|row| row.line),
            header_advice: if is_open { HEADER_ADVICE } else { "" },
        })
    }
}

/// The column called `name`, and the header that calls it so.
fn named_column<'a>(sample: &Sample<'a>, name: &str) -> Result<(Option<usize>, Option<Row<'a>>)> {
    let width = sample.shape.width;
    ensure!(
        !sample.source.no_header,
        "with --no-header, --column takes a number from 1 to {width}"
    );
    if let Some((header, columns)) = sample.named() {
        ensure!(columns.len() == 1, "several columns are called {name:?}; pass --column a number");
        return Ok((Some(columns[0]), Some(header)));
    }
    for header in sample.headers() {
        let (line, names) = (header.line, header.width());
        ensure!(
            header.find(name).is_empty(),
            "line {line} has {names} names, and most rows have {width} columns; pass --column a number, or --delimiter"
        );
        ensure!(
            str::from_utf8(header.text).is_ok(),
            "there is no column {name:?}, and the header on line {line} is not UTF-8; save the file as UTF-8, or pass --column a number"
        );
    }
    bail!("there is no column {name:?}; --column takes {}", choices(sample))
}

/// Where the values are if no column is chosen, and their header.
fn only_column<'a>(sample: &Sample<'a>) -> Result<(Option<usize>, Option<Row<'a>>)> {
    let column = sample.used.first().copied().unwrap_or(0);
    match (header(sample, column), sample.values()) {
        (header, _) if sample.used.len() < 2 => Ok((Some(column), header)),
        (None, [row, ..]) if has_decimal_comma(row.text.trim_ascii()) => bail!(
            "line {}: {} is ambiguous; pass --decimal-comma if it is one number, or --column 1 or 2 if it is two columns",
            row.line,
            quote(row.text.trim_ascii())
        ),
        (None, [_]) => Ok((None, None)),
        _ => bail!(
            "there are {} columns; choose one with --column: {}",
            sample.shape.width,
            choices(sample)
        ),
    }
}

/// What `--column` takes for this table.
fn choices(sample: &Sample) -> String {
    let header = sample.headers().find(|row| sample.is_full(row) && !row.cells().any(is_number));
    let names =
        header.iter().flat_map(Row::cells).take(LISTED_NAMES).map(|name| quote(name) + ", ");
    let or = if header.is_some() { "or " } else { "" };
    format!("{}{or}a number from 1 to {}", names.collect::<String>(), sample.shape.width)
}
