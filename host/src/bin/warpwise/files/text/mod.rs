//! Text and CSV, as people save them. The manual of the command gives the rule.

mod blocks;
mod cell;
mod column;
mod decode;
mod layout;
mod notes;
mod rows;
mod sample;

use std::io::{Cursor, Read};

use anyhow::{Error, Result, anyhow, bail, ensure};
use rayon::prelude::*;

use self::blocks::{Block, Blocks, HEAD_LINES, Head};
use self::column::Column;
use self::layout::{Layout, Place};
use self::notes::{Doubt, Notes};
use self::rows::{Kind, Row, Rows};
use self::sample::{Sample, is_comment};
use super::input::Input;
use crate::arguments::Source;
use crate::progress::Progress;
use crate::values::Values;

/// The values, and the notes and warnings for the user.
pub fn read(
    input: Input,
    extension: Option<&str>,
    source: &Source,
) -> Result<(Values, Vec<String>)> {
    let progress = Progress::new("reading", input.len());
    let mut text = decode::decode(input.into_reader(), &progress);
    let head = Head::read(&mut text)?;
    let layout = find_layout(&head, extension, source)
        .map_err(|error| head.overlong_error().unwrap_or(error))?;

    let mut blocks = Blocks::new(Cursor::new(head.text).chain(text), &layout);
    let mut all = Part::new(&layout, source);
    while let batch = blocks.batch()
        && !batch.is_empty()
    {
        let parse = |block: Result<Block>| Part::new(&layout, source).read(&block?);
        // In order, so that the first bad line is the one named.
        for part in batch.into_par_iter().map(parse).collect::<Vec<_>>() {
            let Part { values, notes, .. } = part?;
            all.values.append(values)?;
            all.notes.append(notes);
        }
    }
    let (values, rounded) = all.values.finish()?;
    Ok((values, all.notes.finish(&layout, source.column.is_some()).chain(rounded).collect()))
}

fn find_layout(head: &Head, extension: Option<&str>, source: &Source) -> Result<Layout> {
    let sample = Sample::find(head.sample(), extension, source)?;
    // An open quote swallows the rows to go by. The last may only be cut off by the head's end.
    let whole = sample.rows.len().saturating_sub(usize::from(!head.is_all));
    sample.rows.iter().take(whole.max(1)).try_for_each(Row::check_quotes)?;
    if sample.rows.is_empty() && source.column.is_some() {
        ensure!(head.is_all, "no table starts within {HEAD_LINES} lines, which is the limit");
        // An empty text has every column.
        return Layout::find(&sample, &Source::default());
    }
    Layout::find(&sample, source)
}

/// What some rows gave.
struct Part<'a> {
    layout: &'a Layout,
    source: &'a Source,
    values: Column,
    notes: Notes,
}

impl<'a> Part<'a> {
    fn new(layout: &'a Layout, source: &'a Source) -> Self {
        let values = Column::new(source.dtype, source.decimal_comma);
        Self { layout, source, values, notes: Notes::default() }
    }

    fn read(mut self, block: &Block) -> Result<Self> {
        let &Layout { delimiter, width, has_labels, place, first_line, .. } = self.layout;
        let mut rows = Rows::new(&block.text, delimiter, block.first_line);
        while let Some(row) = rows.read() {
            if row.spans_lines {
                self.check_span(row)?;
            }
            let is_list = place == Place::Row && row.line == first_line;
            let is_passed = row.line < first_line
                || row.kind == Kind::Blank
                || is_comment(row, width, has_labels);
            match place {
                _ if is_list => self.read_list(row)?,
                _ if is_passed => {}
                Place::Column(column) => {
                    self.read_cell(row, column).map_err(|error| self.advise(error, row, column))?;
                }
                Place::Row => bail!("line {} is a second row; pass --column", row.line),
            }
            // Blank rows above the values hide nothing.
            if row.kind != Kind::Blank || row.line > first_line {
                self.notes.see(row, is_list || !is_passed);
            }
        }
        Ok(self)
    }

    /// Two stray quotes make one valid cell of the rows between them.
    fn check_span(&mut self, row: &Row) -> Result<()> {
        let &Layout { delimiter, width, .. } = self.layout;
        let is_row = |line: &[u8]| line.split(|&byte| byte == delimiter).count() == width;
        if row.text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).all(is_row) {
            self.notes.doubt(Doubt::QuotedRows, row.line);
        }
        row.check_quotes()
    }

    /// Reads the only row, or the piece of it that is in this block.
    fn read_list(&mut self, row: &Row) -> Result<()> {
        if row.kind == Kind::Comment {
            return self.values.push(row.text.trim_ascii(), row.line);
        }
        let mut cells = row.cells().peekable();
        while let Some(cell) = cells.next() {
            // It may end in a delimiter.
            if !cell.is_empty() || cells.peek().is_some() {
                self.values.push(cell, row.line)?;
            }
        }
        Ok(())
    }

    fn read_cell(&mut self, row: &Row, column: usize) -> Result<()> {
        let (layout, line) = (self.layout, row.line);
        let (mut value, mut width, mut has_others) = (&[][..], 0, false);
        for cell in row.cells() {
            if width == column {
                value = cell;
            } else if !cell.is_empty() {
                has_others = true;
                if cell::is_total(cell) {
                    self.notes.doubt(Doubt::Total, line);
                }
            }
            width += 1;
        }
        ensure!(
            width == layout.width,
            "line {line} has {width} columns, and most rows have {}",
            layout.width
        );
        ensure!(
            self.source.column.is_some() || !has_others,
            "line {line} has several columns; choose one with --column"
        );
        if row.kind == Kind::Tagged {
            self.notes.doubt(Doubt::Tagged, line);
        }
        self.values.push(value, line)
    }

    /// Adds to a row's error what to do if the layout is to blame.
    fn advise(&self, error: Error, row: &Row, column: usize) -> Error {
        let &Layout { delimiter, width, first_line, has_header, .. } = self.layout;
        let may_be_above = row.line == first_line && !has_header && !self.source.no_header;
        match (may_be_above, row.width() == width) {
            (true, true) if !cell::is_number(row.cell(column)) => anyhow!(
                "{error}; pass --header if this row is a header, or start it with # if it is a title"
            ),
            (_, false) if self.source.delimiter.is_none() => anyhow!(
                "{error}; pass --delimiter if it is not {:?}{}",
                char::from(delimiter),
                if may_be_above { ", or start this row with # if it is a title" } else { "" }
            ),
            _ => error,
        }
    }
}

#[cfg(test)]
mod tests;
