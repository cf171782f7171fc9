//! Text and CSV, as people save them. The manual of the command gives the rule.

mod blocks;
mod cell;
mod column;
mod decode;
mod delimiter;
mod header;
mod layout;
mod notes;
mod rows;
mod sample;

use std::io::{Cursor, Read};

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use self::blocks::{Block, Blocks};
use self::column::Column;
use self::layout::Layout;
use self::notes::Notes;
use self::rows::{Kind, Row, Rows};
use super::input::Input;
use crate::files::source::Source;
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
    let (head, mut notes) = (blocks::read_head(&mut text)?, Notes::default());
    let layout = Layout::find(&delimiter::find(&head, extension, source, &mut notes)?, &mut notes)?;

    let mut blocks = Blocks::new(Cursor::new(head).chain(text), &layout);
    let mut values = Column::new(source);
    while let batch = blocks.batch()
        && !batch.is_empty()
    {
        let parse = |block: Result<Block>| read_block(&block?, &layout, source);
        // In order, so that the first bad line is the one named.
        for part in batch.into_par_iter().map(parse).collect::<Vec<_>>() {
            let (later_values, later_notes) = part?;
            values.append(later_values)?;
            notes.append(later_notes);
        }
    }
    let (values, rounded) = values.finish()?;
    Ok((values, notes.finish(layout.plain_header, source).chain(rounded).collect()))
}

fn read_block(block: &Block, layout: &Layout, source: &Source) -> Result<(Column, Notes)> {
    let (mut values, mut notes) = (Column::new(source), Notes::default());
    let mut rows = Rows::new(&block.text, layout.shape.delimiter, block.first_line);
    while let Some(row) = rows.read() {
        let line = row.line;
        if row.spans_lines {
            row.check_quotes()?;
            if layout.shape.hides_rows(row) {
                notes.warn(line, notes::QUOTED_ROWS);
            }
        }
        let is_list = layout.column.is_none() && line == layout.first_line;
        let is_read = is_list || (line >= layout.first_line && layout.shape.has(row));
        notes.see(row, is_read);
        match layout.column {
            _ if !is_read => {}
            Some(column) => read_cell(row, column, layout, source, &mut values, &mut notes)?,
            None if is_list => row.listed().try_for_each(|cell| values.push(cell, line))?,
            None => bail!("line {line} is a second row; choose a column with --column"),
        }
    }
    Ok((values, notes))
}

#[inline]
fn read_cell(
    row: &Row,
    column: usize,
    &Layout { shape, first_line, header_advice, .. }: &Layout,
    source: &Source,
    values: &mut Column,
    notes: &mut Notes,
) -> Result<()> {
    let (line, mut value, mut width, mut has_others) = (row.line, &[][..], 0, false);
    for cell in row.cells() {
        if width == column {
            value = cell;
        } else if !cell.is_empty() {
            has_others = true;
            if cell::is_total(cell) {
                notes.warn(line, notes::TOTAL);
            }
        }
        width += 1;
    }
    let advice = if line == first_line { header_advice } else { "" };
    ensure!(
        width == shape.width || (column == 0 && row.is_tally()),
        "line {line} has {width} columns, and most rows have {}; quote any cell that holds {:?}, or pass another --delimiter{advice}",
        shape.width,
        char::from(shape.delimiter)
    );
    ensure!(
        source.column.is_some() || !has_others,
        "line {line} has several columns; choose one with --column"
    );
    if row.kind == Kind::Tagged {
        notes.warn(line, notes::TAGGED);
    }
    values.push(value, line).or_else(|error| {
        // A number that does not fit its type is no sign of a header.
        bail!("{error}{}", if cell::is_number(value) { "" } else { advice })
    })
}

#[cfg(test)]
mod tests;
