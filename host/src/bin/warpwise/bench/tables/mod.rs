//! `--table`: work on rows and axes, at fixed shapes.

mod case;

mod axes;
mod glue;
mod rows;
mod top;

use anyhow::Result;
use clap::ValueEnum;

use super::race::Track;
use super::report::Report;

/// The longest label of a row.
pub const LABEL_WIDTH: usize = 44;

#[derive(Clone, Copy, ValueEnum)]
pub enum Table {
    /// Top-k of arrays and of rows
    Top,
    /// The same for ascending, equal and mostly -inf items
    TopHard,
    /// Sorts of rows and of segments, with indices
    Rows,
    /// Scans, sums and argmax along an axis
    Axes,
    /// The k-th item, a sort of bf16, search and merge
    Rest,
}

impl Table {
    pub fn race(self, track: Track<'_>, report: &mut Report) -> Result<()> {
        match self {
            Self::Top => top::race(track, &[top::Items::Random], report),
            Self::TopHard => top::race(track, &top::Items::HARD, report),
            Self::Rows => rows::race(track, report),
            Self::Axes => axes::race(track, report),
            Self::Rest => glue::race(track, report),
        }
    }
}
