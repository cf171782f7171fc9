//! Finding, from the first rows of a table, where its values are.

use anyhow::{Result, bail, ensure};

use super::cell::{self, has_decimal_comma, is_number, quote};
use super::rows::Row;
use crate::arguments::Source;

/// What tools write for a missing value. None is taken for a header.
const MISSING_MARKS: [&str; 7] = ["na", "n/a", "#n/a", "null", "none", "-", "?"];
/// The most column names that a message lists.
const LISTED_NAMES: usize = 12;

pub struct Layout {
    /// Rows of titles and headers.
    pub skipped: usize,
    /// Cells in each row of values.
    pub width: usize,
    /// The column of the values, or `None` if they are the cells of the only row.
    pub column: Option<usize>,
}

impl Layout {
    /// `sample` is the first rows, and not empty.
    pub fn find(sample: &[Row], delimiter: u8, source: &Source) -> Result<Self> {
        let width = usual_width(sample);
        let wanted = source.column.as_deref().map(str::trim);
        let number = wanted.and_then(|wanted| wanted.parse::<usize>().ok());
        if let Some(name) =
            wanted.filter(|_| !number.is_some_and(|number| (1..=width).contains(&number)))
        {
            return Self::by_name(sample, width, name, source);
        }

        let skipped = rows_above_values(sample, width, source.decimal_comma);
        let header = sample[..skipped].last().filter(|row| row.cells.len() == width);
        let is_used = |&column: &usize| {
            sample[skipped..]
                .iter()
                .any(|row| row.cells.get(column).is_some_and(|cell| !cell.is_empty()))
        };
        let used: Vec<usize> = (0..width).filter(is_used).take(2).collect();
        let first_line = sample.get(skipped).map_or(String::new(), |row| joined(row, delimiter));
        let may_be_decimal =
            delimiter == b',' && header.is_none() && has_decimal_comma(&first_line);
        let column = match (number, &used[..]) {
            (Some(number), _) => Some(number - 1),
            (None, []) => Some(0),
            (None, &[only]) => Some(only),
            _ if may_be_decimal => bail!(
                "line {}: {} is ambiguous; pass --decimal-comma if it is one number, or --column 1 or 2 if it is two columns",
                sample[skipped].line,
                quote(first_line.as_bytes())
            ),
            _ if header.is_none() && sample.len() == skipped + 1 => None,
            _ => bail!(
                "there are {width} columns; choose one with --column: {}",
                choices(header, width)
            ),
        };
        Ok(Self { skipped, width, column })
    }

    fn by_name(sample: &[Row], width: usize, name: &str, source: &Source) -> Result<Self> {
        // The header of a lone column may contain spaces.
        let names = |row: &Row| match width {
            1 => vec![joined(row, b' ')],
            _ => row.cells.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect(),
        };
        let skipped = rows_above_values(sample, width, source.decimal_comma);
        // A header with a number in it looks like the first row of values.
        for (index, row) in sample.iter().enumerate().take(skipped + 1).rev() {
            let names = names(row);
            let is_exact = names.iter().any(|header| header == name);
            let is_meant = |header: &str| match is_exact {
                true => header == name,
                false => header.to_lowercase() == name.to_lowercase(),
            };
            let columns: Vec<usize> =
                (0..names.len()).filter(|&column| is_meant(&names[column])).collect();
            if let (&[column, ..], true) = (&columns[..], names.len() == width) {
                ensure!(
                    columns.len() == 1,
                    "several columns are called {name:?}; pass --column a number"
                );
                return Ok(Self { skipped: index + 1, width, column: Some(column) });
            }
        }
        let header = sample[..skipped].last().filter(|row| row.cells.len() == width);
        bail!("there is no column {name:?}; --column takes {}", choices(header, width))
    }
}

/// The commonest number of cells in a row; the later row decides a tie.
fn usual_width(sample: &[Row]) -> usize {
    let count = |width: &usize| sample.iter().filter(|row| row.cells.len() == *width).count();
    sample.iter().map(|row| row.cells.len()).max_by_key(count).unwrap_or(1)
}

/// How many rows are titles or a header. A row that may be a damaged value is never one of them.
fn rows_above_values(sample: &[Row], width: usize, decimal_comma: bool) -> usize {
    let is_value = |cell: &[u8]| {
        let text = cell::text(cell, decimal_comma);
        is_number(&text) || has_decimal_comma(&text)
    };
    let mut skipped = 0;
    for (index, row) in sample.iter().enumerate() {
        let is_full = row.cells.len() == width;
        let values = row.cells.iter().filter(|cell| is_value(cell)).count();
        if values == row.cells.len() || (values > 0 && is_full) {
            return skipped;
        }
        // In a lone column, "12 kg" is a bad value, though it ends like a name.
        if row.cells.iter().take(width).any(is_name) {
            skipped = index + 1;
            // Only the first cell of a header may be empty, above the rows' labels.
            if width > 1 && is_full && row.cells.iter().skip(1).all(|cell| !cell.is_empty()) {
                return skipped;
            }
        }
    }
    // With no value in sight, all that follows a header is reported as bad.
    skipped.min(1)
}

/// Whether a cell could head a column.
fn is_name(cell: &[u8]) -> bool {
    let text = String::from_utf8_lossy(cell).to_lowercase();
    let first = text.chars().find(|c| c.is_alphanumeric());
    !text.is_empty() && !first.is_some_and(char::is_numeric) && !MISSING_MARKS.contains(&&*text)
}

fn joined(row: &Row, delimiter: u8) -> String {
    String::from_utf8_lossy(&row.cells.iter().collect::<Vec<_>>().join(&delimiter)).into_owned()
}

/// What `--column` takes for this table.
fn choices(header: Option<&Row>, width: usize) -> String {
    let numbers = format!("a number from 1 to {width}");
    let Some(header) = header else { return numbers };
    let names: Vec<String> = header.cells.iter().take(LISTED_NAMES).map(quote).collect();
    format!("{}, or {numbers}", names.join(", "))
}
