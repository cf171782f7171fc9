//! Cutting text into blocks of whole rows, which threads can parse side by side.

use std::io::{BufRead, Read};

use anyhow::{Error, Result, anyhow, ensure};
use memchr::{memchr_iter, memrchr};

use super::layout::{Layout, Place};
use super::rows::whole_rows;
use crate::files::batch_len;

/// The tests then meet a block's end everywhere.
const BLOCK_BYTES: usize = if cfg!(test) { 8 } else { 1 << 16 };
/// The longest row of a table. `csv` takes up to nine times as much to split it.
pub const MAX_ROW_BYTES: usize = if cfg!(test) { 1 << 12 } else { 8 << 20 };
/// The lines within which a table must start.
pub const HEAD_LINES: usize = 10_000;
/// How much of a line over the limit is sampled.
const SAMPLED_BYTES: usize = MAX_ROW_BYTES / 128;
/// A zero byte within this many shows a binary file.
const SNIFFED_BYTES: usize = 1 << 16;

/// Whole lines from the start of the text.
pub struct Head {
    pub text: Vec<u8>,
    /// Whether that is all of it.
    pub is_all: bool,
    /// Where the last line starts, if it is cut short for being over the limit.
    overlong: Option<usize>,
}

impl Head {
    pub fn read(reader: &mut impl BufRead) -> Result<Self> {
        let mut head = Self { text: Vec::new(), is_all: false, overlong: None };
        for _ in 0..HEAD_LINES {
            let start = head.text.len();
            let len = reader.take(MAX_ROW_BYTES as u64 + 1).read_until(b'\n', &mut head.text)?;
            head.is_all = len == 0;
            head.overlong = (len > 0 && !head.text.ends_with(b"\n")).then_some(start);
            if head.is_all || head.text.len() > MAX_ROW_BYTES {
                break;
            }
        }
        ensure!(
            !head.text.iter().take(SNIFFED_BYTES).any(|&byte| byte == 0),
            "this is not text; save text as UTF-8, or name raw values .bin and pass --dtype"
        );
        Ok(head)
    }

    /// Enough to find the layout from.
    pub fn sample(&self) -> &[u8] {
        &self.text[..self.overlong.map_or(self.text.len(), |start| start + SAMPLED_BYTES)]
    }

    pub fn overlong_error(&self) -> Option<Error> {
        self.overlong.map(|start| too_long(&[], count_lines(&self.text[..start]) + 1))
    }
}

pub struct Block {
    pub text: Vec<u8>,
    pub first_line: u64,
}

pub struct Blocks<'a, R> {
    reader: R,
    layout: &'a Layout,
    /// The start of a row that the last block left, and its line.
    pending: Vec<u8>,
    line: u64,
}

impl<'a, R: Read> Blocks<'a, R> {
    pub fn new(reader: R, layout: &'a Layout) -> Self {
        Self { reader, layout, pending: Vec::new(), line: 1 }
    }

    /// Work for every thread, or none at the end. An error comes last, after the rows before it.
    pub fn batch(&mut self) -> Vec<Result<Block>> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < batch_len() * BLOCK_BYTES
            && let Some(block) = self.read().transpose()
        {
            bytes = block.as_ref().map_or(usize::MAX, |block| bytes + block.text.len());
            batch.push(block);
        }
        batch
    }

    fn read(&mut self) -> Result<Option<Block>> {
        let (mut text, first_line) = (std::mem::take(&mut self.pending), self.line);
        loop {
            ensure!(text.len() <= MAX_ROW_BYTES, too_long(&text, first_line));
            // Doubling keeps a very long row from being searched over and over.
            let wanted = BLOCK_BYTES.max(text.len()).min(MAX_ROW_BYTES + 1 - text.len());
            text.try_reserve_exact(wanted)?;
            if self.reader.by_ref().take(wanted as u64).read_to_end(&mut text)? < wanted {
                break;
            }
            if let end @ 1.. = self.cut(&text) {
                self.pending = text.split_off(end);
                break;
            }
        }
        self.line += count_lines(&text);
        Ok((!text.is_empty()).then_some(Block { text, first_line }))
    }

    /// Where a block may end: after a row, or after a cell if all the values are in one row.
    fn cut(&self, text: &[u8]) -> usize {
        let Layout { delimiter, place, first_line, .. } = *self.layout;
        match whole_rows(text, delimiter) {
            0 if place == Place::Row && self.line == first_line => {
                memrchr(delimiter, text).map_or(0, |last| last + 1)
            }
            end => end,
        }
    }
}

fn too_long(row: &[u8], line: u64) -> Error {
    let problem =
        if row.contains(&b'\n') { "a quote is not closed" } else { "the row does not end" };
    anyhow!("line {line}: {problem} within {} MiB, which is the limit", MAX_ROW_BYTES >> 20)
}

fn count_lines(text: &[u8]) -> u64 {
    memchr_iter(b'\n', text).count() as u64
}
