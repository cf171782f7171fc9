//! Splitting text into rows of cells.

use std::io::{self, Cursor, Read};

use anyhow::{Result, ensure};
use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::read_head;

/// A row that is not blank, with its cells trimmed.
#[derive(Clone, Default)]
pub struct Row {
    /// The line on which it ends, from 1.
    pub line: u64,
    pub cells: ByteRecord,
}

pub struct Rows<'a> {
    reader: csv::Reader<Box<dyn Read + 'a>>,
    pub delimiter: u8,
    record: ByteRecord,
}

impl<'a> Rows<'a> {
    pub fn new(reader: impl Read + 'a, decimal_comma: bool) -> Result<Self> {
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        let mut text = LineFeeds { inner: decoded, after_return: false };
        let head = read_head(&mut text)?;
        ensure!(!head.contains(&0), "this is not text; name raw values .bin, and pass --dtype");
        let delimiter = delimiter(&head, decimal_comma);
        // With every row ending in a line feed, the reader's count of lines is exact.
        let text = Cursor::new(head).chain(text).chain(&b"\n"[..]);
        Ok(Self { reader: split(Box::new(text), delimiter), delimiter, record: ByteRecord::new() })
    }

    /// Reads the next row into `row`, if there is one.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        while self.reader.read_byte_record(&mut self.record)? {
            row.line = self.reader.position().line() - 1;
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

fn split<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// The first delimiter that divides most of the rows with a digit in them, and else the space.
fn delimiter(head: &[u8], decimal_comma: bool) -> u8 {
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

/// Ends every line with a line feed alone.
struct LineFeeds<R> {
    inner: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.inner.read(buffer)?;
            let mut kept = 0;
            for index in 0..read {
                let byte = buffer[index];
                if !(self.after_return && byte == b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.after_return = byte == b'\r';
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}
