//! Cutting text into blocks of whole rows, which threads can parse side by side.

use std::io::Read;

use anyhow::{Result, ensure};
use memchr::{memchr_iter, memrchr};

use super::layout::Layout;
use super::rows::{MAX_ROW_BYTES, too_long, whole_rows};
use crate::files::memory::batch_len;

/// The tests then meet a block's end everywhere.
const BLOCK_BYTES: usize = if cfg!(test) { 8 } else { 1 << 16 };
/// A zero byte within this many shows a binary file.
const SNIFFED_BYTES: usize = 1 << 16;

/// The start of the text, which is longer than a row may be unless it is the whole.
pub fn read_head(reader: &mut impl Read) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    reader.take(MAX_ROW_BYTES as u64 + 1).read_to_end(&mut head)?;
    ensure!(
        !head.iter().take(SNIFFED_BYTES).any(|&byte| byte == 0),
        "this is not text; save text as UTF-8, or name raw values .bin and pass --dtype"
    );
    Ok(head)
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
        self.line += memchr_iter(b'\n', &text).count() as u64;
        Ok((!text.is_empty()).then_some(Block { text, first_line }))
    }

    /// Where a block may end: after a row, or after a cell if all the values are in one row.
    fn cut(&self, text: &[u8]) -> usize {
        let Layout { shape, column, first_line, .. } = *self.layout;
        match whole_rows(text, shape.delimiter) {
            0 if column.is_none() && self.line == first_line => {
                memrchr(shape.delimiter, text).map_or(0, |last| last + 1)
            }
            end => end,
        }
    }
}
