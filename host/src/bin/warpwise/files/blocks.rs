//! Cutting text into blocks of whole rows, which threads can parse side by side.

use std::io::{self, Read};

use anyhow::{Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::input::read_head;
use super::rows::{self, Rows};
use crate::progress::Progress;

/// The tests then meet a block's end everywhere.
const BLOCK_BYTES: usize = if cfg!(test) { 8 } else { 1 << 16 };

pub struct Block {
    /// Ends with a line feed.
    text: Vec<u8>,
    lines_before: u64,
    delimiter: u8,
}

impl Block {
    pub fn rows(&self) -> Rows<'_> {
        Rows::new(&self.text, self.delimiter, self.lines_before)
    }
}

pub struct Blocks<'a> {
    reader: Box<dyn Read + 'a>,
    pub delimiter: u8,
    /// The start of a row that the last block left.
    pending: Vec<u8>,
    lines: u64,
}

impl<'a> Blocks<'a> {
    pub fn new(inner: impl Read + 'a, progress: &'a Progress, decimal_comma: bool) -> Result<Self> {
        let decoded = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(Counted { inner, progress });
        let mut text = LineFeeds { inner: decoded, after_return: false };
        let head = read_head(&mut text)?;
        ensure!(!head.contains(&0), "this is not text; name raw values .bin, and pass --dtype");
        let delimiter = rows::delimiter(&head, decimal_comma);
        let reader = Box::new(io::Cursor::new(head).chain(text).chain(&b"\n"[..]));
        Ok(Self { reader, delimiter, pending: Vec::new(), lines: 0 })
    }

    fn read(&mut self) -> io::Result<Option<Block>> {
        let mut text = std::mem::take(&mut self.pending);
        loop {
            // Doubling keeps a very long row from being searched over and over.
            let wanted = BLOCK_BYTES.max(text.len());
            text.try_reserve(wanted)?;
            if self.reader.by_ref().take(wanted as u64).read_to_end(&mut text)? < wanted {
                break;
            }
            if let end @ 1.. = rows::whole_rows(&text, self.delimiter) {
                self.pending = text.split_off(end);
                break;
            }
        }
        let lines_before = self.lines;
        self.lines += memchr::memchr_iter(b'\n', &text).count() as u64;
        Ok((!text.is_empty()).then_some(Block { text, lines_before, delimiter: self.delimiter }))
    }
}

impl Iterator for Blocks<'_> {
    type Item = io::Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

struct Counted<'a, R> {
    inner: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&read| self.progress.advance(read))
    }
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
            if !self.after_return && memchr::memchr(b'\r', &buffer[..read]).is_none() {
                return Ok(read);
            }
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
