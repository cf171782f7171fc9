//! What the reader passed over or had doubts about.

use std::collections::BTreeMap;

use super::cell::quote;
use super::layout::Layout;
use super::rows::{Kind, Row};

/// The most lines that a note names.
const NAMED_LINES: usize = 10;

/// Why a row that is read as a value may not be one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    Total,
    Tagged,
    QuotedRows,
}

#[derive(Default)]
pub struct Notes {
    /// The first rows passed over, as the note has them, and the count of all.
    named: Vec<String>,
    passed: usize,
    /// How many blank rows end the text so far, and whether anything precedes them.
    last_blanks: usize,
    has_text: bool,
    /// The first line of each.
    doubts: BTreeMap<Doubt, u64>,
}

impl Notes {
    /// Every row is shown to this, in order.
    #[inline]
    pub fn see(&mut self, row: &Row, is_read: bool) {
        let is_blank = row.kind == Kind::Blank && !is_read;
        self.last_blanks = if is_blank { self.last_blanks + 1 } else { 0 };
        self.has_text |= !is_blank;
        self.passed += usize::from(!is_read);
        if !is_read && self.named.len() < NAMED_LINES {
            let text = if is_blank { "blank".to_owned() } else { quote(row.text) };
            self.named.push(format!("line {} ({text})", row.line));
        }
    }

    pub fn doubt(&mut self, doubt: Doubt, line: u64) {
        self.doubts.entry(doubt).or_insert(line);
    }

    /// Takes the notes on the rows that follow these.
    pub fn append(&mut self, later: Self) {
        self.named.extend(later.named);
        self.named.truncate(NAMED_LINES);
        self.passed += later.passed;
        self.last_blanks = later.last_blanks + if later.has_text { 0 } else { self.last_blanks };
        later.doubts.into_iter().for_each(|(doubt, line)| self.doubt(doubt, line));
    }

    pub fn finish(mut self, layout: &Layout, has_column: bool) -> impl Iterator<Item = String> {
        // Blank rows after the last value hide nothing.
        let passed = self.passed - self.last_blanks;
        self.named.truncate(passed);
        if passed > NAMED_LINES {
            self.named.push(format!("and {} more", passed - NAMED_LINES));
        }
        let note = match (passed, layout.plain_header) {
            (0, _) => None,
            (1, Some(line)) => (!has_column).then(|| {
                format!("note: reading from below line {line}, which looks like a header")
            }),
            _ => Some(format!("note: passed over {}", self.named.join(", "))),
        };
        let warnings = self.doubts.into_iter().map(|(doubt, line)| {
            let doubt = match doubt {
                Doubt::Total => {
                    "looks like a total, and is read as a value; remove it if it is one"
                }
                Doubt::Tagged => {
                    "starts with #, and is read as a value; put a space after # if it is a comment"
                }
                Doubt::QuotedRows => {
                    "opens a quote around what look like rows; remove it if it is a stray one"
                }
            };
            format!("warning: line {line} {doubt}")
        });
        note.into_iter().chain(layout.doubt.clone()).chain(warnings)
    }
}
