//! The first rows of a table, divided by the delimiter that fits them.

use anyhow::{Result, bail};

use super::cell::{has_decimal_comma, is_name, is_number, text};
use super::rows::{Kind, NO_DELIMITER, Row, Rows};
use crate::arguments::Source;

pub const SAMPLE_ROWS: usize = 100;
const DELIMITERS: [u8; 5] = *b"\t;|, ";

pub struct Sample<'a> {
    pub delimiter: u8,
    /// How many cells most rows have.
    pub width: usize,
    /// Whether the first column is text, and so may start with `#`.
    pub has_labels: bool,
    /// No blank rows, and no comments.
    pub rows: Vec<Row<'a>>,
    /// The comments above the values.
    comments: Vec<Row<'a>>,
}

/// How well a delimiter fits. Each field outweighs those below it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    finds_name: bool,
    divides: bool,
    /// The row above the values is as wide as they are, or there is none.
    fits_header: bool,
    fits_values: bool,
    finds_numbers: bool,
    is_hinted: bool,
    /// Spaces are also found within cells of text.
    splits_no_text: bool,
}

impl<'a> Sample<'a> {
    pub fn find(text: &'a [u8], extension: Option<&str>, source: &Source) -> Result<Self> {
        if let Some(delimiter) = source.delimiter {
            return Ok(Self::new(text, delimiter));
        }
        let lone = Self::new(text, NO_DELIMITER);
        let (mut best, mut rival) = ((lone.fit(extension, source), lone), None);
        for sample in DELIMITERS.into_iter().map(|delimiter| Self::new(text, delimiter)) {
            if !sample.is_candidate(source, best.0) {
                continue;
            }
            let fit = sample.fit(extension, source);
            if fit > best.0 {
                (best, rival) = ((fit, sample), None);
            } else if fit == best.0
                && fit.finds_numbers
                && !sample.values(source).eq(best.1.values(source))
            {
                rival = Some(sample.delimiter);
            }
        }
        if let Some(rival) = rival {
            let [one, other] = [best.1.delimiter, rival].map(char::from);
            bail!("the delimiter is ambiguous: both {one:?} and {other:?} fit; pass --delimiter");
        }
        Ok(best.1)
    }

    fn new(text: &'a [u8], delimiter: u8) -> Self {
        let (mut reader, mut all, mut len) = (Rows::new(text, delimiter, 1), Vec::new(), 0);
        while len < SAMPLE_ROWS
            && let Some(row) = reader.read()
        {
            len += usize::from(row.kind == Kind::Cells);
            all.extend((row.kind != Kind::Blank).then(|| row.clone()));
        }
        let (width, has_labels) = shape(&all);
        let (mut rows, mut comments): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|row| !is_comment(row, width, has_labels));
        // pandas indents its header past the index.
        if let (b' ', [header, next, ..]) = (delimiter, &mut rows[..])
            && (header.text[0] == b' ' && next.text[0] != b' ')
            && header.width() + 1 == width
            && next.cells().any(is_number)
        {
            header.add_corner();
        }
        let values = rows.iter().find(|row| row.cells().any(is_number)).map(|row| row.line);
        comments.retain(|comment| values.is_none_or(|line| comment.line < line));
        Self { delimiter, width, has_labels, rows, comments }
    }

    /// Whether this delimiter is worth comparing with the `best` of those before it.
    fn is_candidate(&self, source: &Source, best: Fit) -> bool {
        let mut cells = self.split_at_digits().1.iter().flat_map(Row::cells);
        let has_delimiter = |cell: &[u8]| cell.iter().any(|byte| b"\t;|,".contains(byte));
        self.width > 1
            && match self.delimiter {
                // A decimal mark can also divide cells only if the numbers are quoted.
                b',' if source.decimal_comma => {
                    cells.any(|cell| has_decimal_comma(&text(cell, false)))
                }
                // Text is full of spaces, and they may fit by chance.
                b' ' if best.finds_numbers => {
                    cells.all(|cell| is_number(cell) || !has_delimiter(cell))
                }
                _ => true,
            }
    }

    fn fit(&self, extension: Option<&str>, source: &Source) -> Fit {
        let (above, values) = self.split_at_digits();
        let hints: &[u8] = match extension {
            // Spreadsheets write each of these, according to their locale.
            Some("csv") => b",;\t",
            Some("tsv" | "tab") => b"\t",
            Some("psv") => b"|",
            _ => b"",
        };
        let name = wanted(source).filter(|wanted| wanted.parse::<usize>().is_err());
        // `1.234,56` too, so that its comma does not pass for a delimiter.
        let is_amount = |cell: &[u8]| {
            let is_foreign = |byte: &u8| byte.is_ascii_alphabetic() || b"\t;|".contains(byte);
            is_number(cell) || (has_digit(cell) && !cell.iter().any(is_foreign))
        };
        Fit {
            finds_name: name.is_some() && self.column(source).is_some(),
            divides: self.width > 1,
            fits_header: above.last().is_none_or(|row| self.is_full(row)),
            fits_values: values.iter().all(|row| self.is_full(row)),
            finds_numbers: self.values(source).any(is_amount),
            is_hinted: hints.contains(&self.delimiter),
            splits_no_text: self.delimiter != b' '
                || values.iter().flat_map(Row::cells).all(is_number),
        }
    }

    /// The rows above the first full one with a digit, or else the first row; and the rest.
    fn split_at_digits(&self) -> (&[Row<'a>], &[Row<'a>]) {
        let first = self.rows.iter().position(|row| self.is_full(row) && has_digit(row.text));
        self.rows.split_at(first.unwrap_or(self.rows.len().min(1)))
    }

    fn values(&self, source: &Source) -> impl Iterator<Item = &[u8]> {
        let (rows, column) = (self.split_at_digits().1, self.column(source));
        rows.iter().filter_map(move |row| Some(row.cell(column?)))
    }

    fn column(&self, source: &Source) -> Option<usize> {
        let name = wanted(source)?;
        let named = |header: Row| columns_named(&header, name).first().copied();
        self.numbered(name)
            .or_else(|| self.headers().filter(|row| self.is_full(row)).find_map(named))
    }

    /// The column that `wanted` gives by its number.
    pub fn numbered(&self, wanted: &str) -> Option<usize> {
        wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < self.width)
    }

    pub fn is_full(&self, row: &Row) -> bool {
        row.width() == self.width
    }

    /// Whether its numbers show a row to be values. A title may have some, if it is not full.
    pub fn has_numbers(&self, row: &Row) -> bool {
        if self.is_full(row) { row.cells().any(is_number) } else { row.cells().all(is_number) }
    }

    pub fn first_with_numbers(&self) -> usize {
        self.rows.iter().take_while(|row| !self.has_numbers(row)).count()
    }

    /// The rows in which a column's name may be, the likeliest first.
    pub fn headers(&self) -> impl Iterator<Item = Row<'a>> {
        let (above, below) = self.rows.split_at(self.first_with_numbers());
        // A header may have numbers, unless it is below another.
        let is_header = |row: &Row| self.is_full(row) && row.cells().skip(1).all(is_name);
        let is_headed = self.width > 1 && above.last().is_some_and(is_header);
        let numbered = below.first().filter(|_| !is_headed);
        // `savetxt` writes its header as a comment, divided as its caller pleased.
        let comments = self.comments.iter().rev().take(SAMPLE_ROWS).flat_map(|row| {
            let mark = row.text.iter().take_while(|byte| b"# ".contains(byte)).count();
            let delimiters = [self.delimiter, b',', b' '].into_iter();
            let bare = delimiters.map(move |by| Row::split(&row.text[mark..], row.line, by));
            bare.chain([Row::split(row.text, row.line, self.delimiter)])
        });
        let misplaced = below.iter().filter(|row| row.cells().all(is_name));
        let rows = numbered.into_iter().chain(above.iter().rev()).cloned();
        rows.chain(comments).chain(misplaced.cloned())
    }
}

/// How many cells most rows have, and whether the first is text.
fn shape(rows: &[Row]) -> (usize, bool) {
    let of_kind = |kind| rows.iter().filter(move |row| row.kind == kind);
    // Titles have no say, nor has a header that is above values.
    let mut voters: Vec<_> = of_kind(Kind::Cells).filter(|row| has_digit(row.text)).collect();
    // Every label may start with `#`.
    let tagged = rows.iter().rev().take_while(|row| row.kind != Kind::Cells);
    let tagged: Vec<_> =
        tagged.filter(|row| row.kind == Kind::Tagged && has_digit(row.text)).collect();
    if tagged.len() > voters.len() {
        voters = tagged;
    } else if voters.is_empty() {
        voters.extend(of_kind(Kind::Cells).next_back());
    }
    let voters = &voters[..voters.len().min(SAMPLE_ROWS)];
    let votes: Vec<usize> = voters.iter().map(|row| row.width()).collect();
    let all: Vec<usize> = of_kind(Kind::Cells).map(Row::width).collect();
    let count = |widths: &[usize], width| widths.iter().filter(|&&other| other == width).count();
    // The header decides a tie, or else the later row.
    let width = votes.iter().max_by_key(|&&width| (count(&votes, width), count(&all, width)));
    (
        width.map_or(1, |&width| width.max(1)),
        !voters.last().is_some_and(|row| is_number(row.cell(0))),
    )
}

/// Whether a row is a comment. One that is also a labelled row of values is not.
pub fn is_comment(row: &Row, width: usize, has_labels: bool) -> bool {
    let has_value = || row.cells().skip(1).any(|cell| !cell.is_empty() && !is_name(cell));
    match row.kind {
        Kind::Tagged => !(has_labels && row.width() == width && has_value()),
        kind => kind == Kind::Comment,
    }
}

/// What `--column` asks for.
pub fn wanted(source: &Source) -> Option<&str> {
    source.column.as_deref().map(str::trim)
}

/// The columns that `header` calls `name`. Case matters only if it tells them apart.
pub fn columns_named(header: &Row, name: &str) -> Vec<usize> {
    let matching = |fold: fn(&str) -> String| {
        let (cells, name) = (header.cells().map(String::from_utf8_lossy).enumerate(), fold(name));
        cells.filter(|(_, cell)| fold(cell) == name).map(|(column, _)| column).collect::<Vec<_>>()
    };
    let exact = matching(str::to_owned);
    if exact.is_empty() { matching(str::to_lowercase) } else { exact }
}

fn has_digit(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_digit)
}
