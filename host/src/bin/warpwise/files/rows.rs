//! Splitting text into rows of cells.

use anyhow::{Result, ensure};
use csv::ByteRecord;

/// A row that is not blank, with its cells trimmed.
#[derive(Clone, Default)]
pub struct Row {
    /// The line on which it ends, from 1.
    pub line: u64,
    pub cells: ByteRecord,
}

pub struct Rows<'a> {
    reader: csv::Reader<&'a [u8]>,
    delimiter: u8,
    lines_before: u64,
    record: ByteRecord,
}

impl<'a> Rows<'a> {
    /// Every row of `text` ends in a line feed, so that the reader's count of lines is exact.
    pub fn new(text: &'a [u8], delimiter: u8, lines_before: u64) -> Self {
        Self { reader: split(text, delimiter), delimiter, lines_before, record: ByteRecord::new() }
    }

    /// Reads the next row into `row`, if there is one.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        while self.reader.read_byte_record(&mut self.record)? {
            row.line = self.lines_before + self.reader.position().line() - 1;
            row.cells.clear();
            for cell in self.record.iter().map(<[u8]>::trim_ascii) {
                // Several spaces are one delimiter.
                if self.delimiter != b' ' || !cell.is_empty() {
                    row.cells.push_field(cell);
                }
            }
            if !row.cells.as_slice().is_empty() {
                return Ok(true);
            }
            // A lone "" is how a table of one column marks a missing value.
            ensure!(self.record != vec![""], "line {}: the value is missing", row.line);
        }
        Ok(false)
    }
}

/// How many bytes at the start of `text` are surely whole rows.
pub fn whole_rows(text: &[u8], delimiter: u8) -> usize {
    if memchr::memchr(b'"', text).is_none() {
        return memchr::memrchr(b'\n', text).map_or(0, |last| last + 1);
    }
    // A line feed may be inside quotes.
    let (mut reader, mut record, mut end) = (split(text, delimiter), ByteRecord::new(), 0);
    while reader.read_byte_record(&mut record).unwrap_or(false) {
        end = record.position().map_or(0, |start| start.byte() as usize);
    }
    end
}

fn split(text: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// The first delimiter that divides most of the rows with a digit in them, and else the space.
pub fn delimiter(head: &[u8], decimal_comma: bool) -> u8 {
    let divides_most = |&delimiter: &u8| {
        let rows = split(head, delimiter).into_byte_records().flatten();
        // A table with no values yet has only its header to go by.
        if !head.iter().any(u8::is_ascii_digit) {
            return rows.last().is_some_and(|row| row.len() > 1);
        }
        let (divided, whole): (Vec<_>, Vec<_>) = rows
            .filter(|row| row.as_slice().iter().any(u8::is_ascii_digit))
            .partition(|row| row.len() > 1);
        divided.len() > whole.len()
    };
    let candidates: &[u8] = if decimal_comma { b"\t;|" } else { b"\t;|," };
    candidates.iter().copied().find(divides_most).unwrap_or(b' ')
}
