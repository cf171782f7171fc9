//! The first rows of a table as one delimiter divides them, and the names of its columns.

use std::iter;

use super::cell::{is_name, is_number};
use super::rows::{Kind, MAX_ROW_BYTES, Row, Rows};
use crate::files::source::Source;

pub const SAMPLE_ROWS: usize = 100;
/// The most comments that may come before a table.
pub const MAX_COMMENTS: usize = 10_000;

/// What the rows of a table have in common.
#[derive(Clone, Copy)]
pub struct Shape {
    pub delimiter: u8,
    pub width: usize,
    /// Whether the first column is text, and so may start with `#`.
    pub has_labels: bool,
}

impl Shape {
    fn of(rows: &[Row], delimiter: u8) -> Self {
        let plain = rows.iter().filter(|row| row.kind == Kind::Cells);
        // Every label may start with `#`.
        let counts_tags = !plain.clone().any(|row| row.cells().any(is_number));
        let tagged = rows.iter().filter(|row| counts_tags && row.kind == Kind::Tagged);
        let voters: Vec<_> = plain.chain(tagged.rev().take(SAMPLE_ROWS)).collect();
        let widths: Vec<_> = voters.iter().map(|row| row.width()).collect();
        let count = |from, width| widths[from..].iter().filter(|&&other| other == width).count();
        // Titles are in the first half, which only breaks a tie.
        let votes = |&(_, &width): &(_, &usize)| (count(widths.len() / 2, width), count(0, width));
        let usual = iter::zip(voters, &widths).max_by_key(votes);
        let has_labels = usual.is_some_and(|(row, _)| !is_number(row.cell(0)));
        Self { delimiter, width: usual.map_or(1, |(_, &width)| width), has_labels }
    }

    /// Whether a row is part of the table: neither blank, nor a comment.
    #[inline]
    pub fn has(&self, row: &Row) -> bool {
        let has_value = || row.cells().skip(1).any(|cell| !cell.is_empty() && !is_name(cell));
        row.kind == Kind::Cells
            || (row.kind == Kind::Tagged
                && self.has_labels
                && row.width() == self.width
                && has_value())
    }

    /// Whether each of its lines could be a row, as between two stray quotes.
    pub fn hides_rows(&self, row: &Row) -> bool {
        let mut lines = row.text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        lines.all(|line| line.split(|&byte| byte == self.delimiter).count() >= self.width)
    }
}

pub struct Sample<'a> {
    pub source: &'a Source,
    pub shape: Shape,
    /// No blank rows, and no comments.
    pub rows: Vec<Row<'a>>,
    /// The index of the first row that its numbers show to be values.
    pub first_number: usize,
    /// The columns that have values, in order.
    pub used: Vec<usize>,
    /// Whether the text may go on past these rows.
    pub is_cut: bool,
    comments: Vec<Row<'a>>,
}

impl<'a> Sample<'a> {
    pub fn new(head: &'a [u8], delimiter: u8, source: &'a Source) -> Self {
        let (mut reader, mut all, mut len) = (Rows::new(head, delimiter, 1), Vec::new(), 0);
        while len < SAMPLE_ROWS
            && all.len() <= MAX_COMMENTS
            && let Some(row) = reader.read()
        {
            len += usize::from(row.kind == Kind::Cells);
            all.extend((row.kind != Kind::Blank).then(|| row.clone()));
        }
        let is_cut = head.len() > MAX_ROW_BYTES || all.len() > MAX_COMMENTS;
        // The last row may be partial, but a long list is nothing else.
        if is_cut
            && all
                .iter()
                .rev()
                .skip(1)
                .any(|row| row.kind == Kind::Cells && row.cells().any(is_number))
        {
            all.pop();
        }
        let shape = Shape::of(&all, delimiter);
        let (rows, comments) = all.into_iter().partition(|row| shape.has(row));
        let mut sample =
            Self { source, shape, rows, first_number: 0, used: vec![], is_cut, comments };
        sample.first_number = sample.rows.iter().take_while(|row| !sample.has_numbers(row)).count();
        let mut is_used = vec![false; shape.width];
        sample
            .values()
            .iter()
            .flat_map(Row::filled)
            .filter(|&at| at < shape.width)
            .for_each(|at| is_used[at] = true);
        sample.used = (0..shape.width).filter(|&column| is_used[column]).collect();
        sample
    }

    /// The rows before the first with numbers. With no such row, all but a header are bad values.
    pub fn above(&self) -> &[Row<'a>] {
        let has_numbers = self.first_number < self.rows.len();
        &self.rows[..if has_numbers { self.first_number } else { self.rows.len().min(1) }]
    }

    pub fn values(&self) -> &[Row<'a>] {
        &self.rows[self.above().len()..]
    }

    pub fn is_full(&self, row: &Row) -> bool {
        row.width() == self.shape.width
    }

    /// Whether its numbers show a row to be values. A title may have some, if it is not full.
    pub fn has_numbers(&self, row: &Row) -> bool {
        if self.is_full(row) { row.cells().any(is_number) } else { row.cells().all(is_number) }
    }

    /// The column of a header's first name, if the row has the right length for a header.
    pub fn offset(&self, header: &Row) -> Option<usize> {
        // Only the header, or only the values, may end in a delimiter.
        let last_name = header.filled().last();
        if self.is_full(header) || last_name.as_ref() == self.used.last() {
            return Some(0);
        }
        // No name is above the rows' labels, which R quotes and pandas indents past.
        let row = self.values().first().filter(|_| header.width() + 1 == self.shape.width)?;
        let is_quoted = header.text.starts_with(b"\"") && row.text.starts_with(b"\"");
        (is_quoted || (row.indent() == 0 && header.indent() >= row.cell(0).len().max(1)))
            .then_some(1)
    }

    /// The comments above the values, the last first, divided as `savetxt` may have been told to.
    pub fn comment_headers(&self) -> impl Iterator<Item = Row<'a>> {
        let end = self.rows.get(self.first_number).map_or(u64::MAX, |row| row.line);
        let comments = self.comments.iter().rev().filter(move |row| row.line < end);
        let divided = comments.take(SAMPLE_ROWS).flat_map(|&Row { text, line, .. }| {
            let bare = &text[text.iter().take_while(|byte| b"# ".contains(byte)).count()..];
            let own = self.shape.delimiter;
            [(bare, own), (bare, b','), (bare, b' '), (text, own)]
                .map(|(text, by)| Row::split(text, line, by))
        });
        divided.filter(|row| self.is_full(row))
    }

    /// The rows in which a column's name may be, the likeliest first.
    pub fn headers(&self) -> impl Iterator<Item = Row<'a>> {
        let (above, below) = self.rows.split_at(self.first_number);
        // A header may have numbers, unless it is below another.
        let is_header = |row: &Row| self.is_full(row) && row.cells().skip(1).all(is_name);
        let numbered =
            below.first().filter(|_| self.shape.width == 1 || !above.iter().any(is_header));
        let misplaced = below.iter().filter(move |row| is_header(row) && is_name(row.cell(0)));
        let rows = above.iter().rev().chain(numbered).cloned();
        rows.chain(self.comment_headers()).chain(misplaced.cloned())
    }

    /// The column that `--column` gives by its number.
    pub fn numbered(&self) -> Option<usize> {
        let number = self.source.column.as_ref()?.trim().parse::<usize>().ok()?;
        number.checked_sub(1).filter(|&column| column < self.shape.width)
    }

    /// The header that has the name in `--column`, and the columns that it calls so.
    pub fn named(&self) -> Option<(Row<'a>, Vec<usize>)> {
        let name = self.source.column.as_ref().filter(|_| self.numbered().is_none())?.trim();
        self.headers().find_map(|header| {
            let offset = self.offset(&header)?;
            let columns: Vec<_> =
                header.find(name).into_iter().map(|index| index + offset).collect();
            (!columns.is_empty()).then_some((header, columns))
        })
    }

    /// The values in the column that `--column` asks for.
    pub fn chosen_cells(&self) -> Vec<&[u8]> {
        let column = self.numbered().or_else(|| Some(self.named()?.1[0]));
        iter::zip(self.values(), column.into_iter().cycle()).map(|(row, at)| row.cell(at)).collect()
    }
}
