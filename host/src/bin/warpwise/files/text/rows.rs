//! Splitting text into rows of cells.

use std::io::{Cursor, SeekFrom};

use anyhow::{Error, Result, anyhow, bail};
use csv::{ByteRecord, Position};
use memchr::{memchr, memchr_iter, memmem, memrchr};

use super::cell::{is_missing, is_number};

/// The longest row of a table. `csv` takes up to nine times as much to split it.
pub const MAX_ROW_BYTES: usize = if cfg!(test) { 1 << 12 } else { 8 << 20 };
/// The delimiter of a lone column: no text has it.
pub const NO_DELIMITER: u8 = 0;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Blank,
    Comment,
    /// A comment, unless it is a row with a label such as `#ff0000`.
    Tagged,
    Cells,
}

#[derive(Clone, Default)]
pub struct Row<'a> {
    /// The line on which it starts, from 1.
    pub line: u64,
    /// As it was written, less the last line feed.
    pub text: &'a [u8],
    pub kind: Kind,
    /// Whether a quote takes in a line feed.
    pub spans_lines: bool,
    record: ByteRecord,
    /// Whether the delimiter is the space, of which several are one.
    is_aligned: bool,
}

impl<'a> Row<'a> {
    /// The cells of one line, even if it is a comment.
    pub fn split(text: &'a [u8], line: u64, delimiter: u8) -> Self {
        let record = reader(text, delimiter).into_byte_records().flatten().next();
        let (record, is_aligned) = (record.unwrap_or_default(), delimiter == b' ');
        Self { line, text, kind: Kind::Cells, spans_lines: false, record, is_aligned }
    }

    /// The cells, trimmed.
    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        self.record.iter().filter_map(|cell| match cell.trim_ascii() {
            [] if self.is_aligned => None,
            // After a space, `csv` takes a quote for text.
            [b'"', quoted @ .., b'"'] if cell[0] != b'"' => Some(quoted),
            cell => Some(cell),
        })
    }

    /// The cells of a list, or of a piece of one. It may end in a delimiter, and has no comment.
    pub fn listed(&self) -> impl Iterator<Item = &[u8]> {
        let is_ended = self.cells().last().is_some_and(<[u8]>::is_empty);
        let comment = (self.kind == Kind::Comment).then_some(self.text);
        self.cells().take(self.width() - usize::from(is_ended)).chain(comment)
    }

    /// The columns whose cells are not empty.
    pub fn filled(&self) -> impl Iterator<Item = usize> {
        self.cells().enumerate().filter_map(|(column, cell)| (!cell.is_empty()).then_some(column))
    }

    /// The columns that are called `name`. Case matters only if it tells them apart.
    pub fn find(&self, name: &str) -> Vec<usize> {
        let matching = |fold: fn(&str) -> String| {
            let (cells, name) = (self.cells().map(String::from_utf8_lossy), fold(name));
            (0..).zip(cells).filter(|(_, cell)| fold(cell) == name).map(|(at, _)| at).collect()
        };
        let exact: Vec<_> = matching(str::to_owned);
        if exact.is_empty() { matching(str::to_lowercase) } else { exact }
    }

    pub fn indent(&self) -> usize {
        self.text.iter().take_while(|&&byte| byte == b' ').count()
    }

    /// Whether it is a right-aligned number and any words, as `uniq -c` and `wc` print.
    pub fn is_tally(&self) -> bool {
        self.is_aligned && self.indent() > 0 && is_number(self.cell(0)) && !is_number(self.cell(1))
    }

    /// A cell that the row lacks is empty.
    pub fn cell(&self, column: usize) -> &[u8] {
        self.cells().nth(column).unwrap_or_default()
    }

    pub fn width(&self) -> usize {
        if self.is_aligned { self.cells().count() } else { self.record.len() }
    }

    /// A cell may span lines only between a pair of quotes. `csv` would run on to any later quote.
    pub fn check_quotes(&self) -> Result<()> {
        let (mut rest, mut line) = (self.text, self.line);
        for cell in self.record.iter().filter(|cell| cell.contains(&b'\n')) {
            // Spaces after the closing quote have become part of the cell.
            let spaces = cell.iter().rev().take_while(|&&byte| byte == b' ').count();
            let parts: Vec<_> = cell[..cell.len() - spaces].split(|&byte| byte == b'"').collect();
            let opening = [b"\"", &parts.join(&b"\"\""[..])[..]].concat();
            let after = memmem::find(rest, &opening).map(|start| &rest[start + opening.len()..]);
            let Some([b'"', closed @ ..]) = after.map(<[u8]>::trim_ascii_start) else {
                bail!("line {line}: a quote is not closed; close it, or remove it");
            };
            (rest, line) = (closed, line + memchr_iter(b'\n', cell).count() as u64);
        }
        Ok(())
    }
}

/// Every row of a text, blank ones and comments too.
pub struct Rows<'a> {
    text: &'a [u8],
    reader: csv::Reader<Cursor<&'a [u8]>>,
    /// Where the next row starts.
    start: usize,
    line: u64,
    row: Row<'a>,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a [u8], delimiter: u8, first_line: u64) -> Self {
        let row = Row { is_aligned: delimiter == b' ', ..Row::default() };
        Self { text, reader: reader(text, delimiter), start: 0, line: first_line, row }
    }

    #[inline]
    pub fn read(&mut self) -> Option<&Row<'a>> {
        let (row, start) = (&mut self.row, self.start);
        let rest = self.text.get(start..).filter(|rest| !rest.is_empty())?;
        let indent = rest.iter().take_while(|&&byte| byte == b' ').count();
        (row.line, row.spans_lines) = (self.line, false);
        match rest[indent..] {
            // Not for `csv`: it hides a blank line, and would heed a quote in a comment.
            [] | [b'\n', ..] | [b'#'] | [b'#', b' ' | b'#' | b'\n', ..] => {
                row.kind =
                    if rest.get(indent) == Some(&b'#') { Kind::Comment } else { Kind::Blank };
                row.record.clear();
                self.start += memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
                self.line += 1;
            }
            [first, ..] => {
                if self.reader.position().byte() != start as u64 {
                    let here = Position::new().set_byte(start as u64).set_line(self.line).clone();
                    self.reader.seek_raw(SeekFrom::Start(start as u64), here).ok()?;
                }
                let before = self.reader.position().line();
                self.reader.read_byte_record(&mut row.record).ok()?;
                let (end, bytes) = (self.reader.position(), row.record.as_slice());
                self.start = end.byte() as usize;
                self.line += end.line() - before;
                row.spans_lines = self.line > row.line + 1 || bytes.ends_with(b"\n");
                // A lone "" is how a table of one column marks a missing value.
                row.kind = if bytes.trim_ascii_start().is_empty() && !rest.starts_with(b"\"\"\n") {
                    Kind::Blank
                } else if first == b'#' && !is_missing(row.cell(0)) {
                    Kind::Tagged
                } else {
                    Kind::Cells
                };
            }
        }
        let text = &self.text[start..self.start];
        row.text = text.strip_suffix(b"\n").unwrap_or(text);
        Some(row)
    }
}

/// How many bytes at the start of `text` are surely whole rows.
pub fn whole_rows(text: &[u8], delimiter: u8) -> usize {
    let lines = &text[..memrchr(b'\n', text).map_or(0, |last| last + 1)];
    if memchr(b'"', lines).is_none() {
        return lines.len();
    }
    // A line feed may be inside quotes.
    let (mut rows, mut end) = (Rows::new(lines, delimiter, 1), 0);
    while let Some(row) = rows.read() {
        let next = end + row.text.len() + 1;
        if next < lines.len() || row.check_quotes().is_ok() {
            end = next;
        }
    }
    end
}

/// A reader that cannot fail: its text is in memory, and its rows may differ in width.
fn reader(text: &[u8], delimiter: u8) -> csv::Reader<Cursor<&[u8]>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .flexible(true)
        .from_reader(Cursor::new(text));
    // It would otherwise keep copies of the first row.
    reader.set_byte_headers(ByteRecord::new());
    reader
}

pub fn too_long(row: &[u8], line: u64) -> Error {
    let problem =
        if row.contains(&b'\n') { "a quote is not closed" } else { "the row does not end" };
    anyhow!("line {line}: {problem} within {} MiB, which is the limit", MAX_ROW_BYTES >> 20)
}
