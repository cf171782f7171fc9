//! What the reader passed over or had doubts about.

use super::cell::quote;
use super::rows::{Kind, Row};
use crate::files::source::Source;

/// The most lines that a note names.
const NAMED_LINES: usize = 10;

pub const TOTAL: &str = "looks like a total, and is read as a value; remove it if it is one";
pub const TAGGED: &str = "starts with #, and is read as a value; start a comment with \"# \"";
pub const QUOTED_ROWS: &str = "opens a quote around what look like rows; remove it if it is stray";
pub const HEADER: &str = "may be a header, and is read as a value; pass --header or --no-header";
pub const NUMBERED: &str = "calls another column by this number, but --column counts from 1";
pub const DIVIDED: &str = "can be divided in another way; pass --delimiter or --decimal-comma";

#[derive(Default)]
pub struct Notes {
    /// The first rows passed over: their lines, and how the note shows them.
    passed: Vec<(u64, String)>,
    /// The line of the last row that is not blank. Blank rows after it hide nothing.
    last_line: u64,
    /// Each warning, with the first line that earned it.
    warnings: Vec<(u64, &'static str)>,
}

impl Notes {
    /// Every row is shown to this, in order.
    #[inline]
    pub fn see(&mut self, row: &Row, is_read: bool) {
        if row.kind != Kind::Blank {
            self.last_line = row.line;
        }
        if !is_read && self.passed.len() <= NAMED_LINES {
            let text = if row.kind == Kind::Blank { "blank".to_owned() } else { quote(row.text) };
            self.passed.push((row.line, text));
        }
    }

    pub fn warn(&mut self, line: u64, warning: &'static str) {
        if self.warnings.iter().all(|&(_, earlier)| earlier != warning) {
            self.warnings.push((line, warning));
        }
    }

    /// Takes the notes on the rows that follow these.
    pub fn append(&mut self, later: Self) {
        self.passed.extend(later.passed);
        self.passed.truncate(NAMED_LINES + 1);
        self.last_line = self.last_line.max(later.last_line);
        later.warnings.into_iter().for_each(|(line, warning)| self.warn(line, warning));
    }

    pub fn finish(mut self, header: Option<u64>, source: &Source) -> impl Iterator<Item = String> {
        self.passed.retain(|&(line, _)| line <= self.last_line);
        let note = match &self.passed[..] {
            [] => None,
            [(line, _)] if header == Some(*line) => source.column.is_none().then(|| {
                format!("note: reading from below line {line}, which looks like a header")
            }),
            passed => {
                let named = passed.iter().map(|(line, text)| format!("line {line} ({text})"));
                let named = named.take(NAMED_LINES).collect::<Vec<_>>().join(", ");
                let more = if passed.len() > NAMED_LINES { ", and more" } else { "" };
                Some(format!("note: passed over {named}{more}"))
            }
        };
        let warnings = self.warnings.into_iter();
        note.into_iter().chain(warnings.map(|(line, text)| format!("warning: line {line} {text}")))
    }
}
