//! The benchmark's output: a table that grows as it runs, or JSON at the end.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use warpwise::DeviceInfo;

use super::cub::Cub;
use super::race::TIMED_CALLS;
use super::row::{Row, figure, length};
use super::summary::Summary;

/// The first column is at least this wide.
const LABEL_WIDTH: usize = 24;

#[derive(Serialize)]
pub struct Report {
    device: String,
    cub_versions: Vec<String>,
    timed_calls: usize,
    results: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<Summary>,
    #[serde(skip)]
    is_json: bool,
    #[serde(skip)]
    label_width: usize,
}

impl Report {
    /// The first column grows to hold `label_width` characters.
    pub fn begin(
        gpu: &DeviceInfo,
        baselines: &[Cub],
        is_json: bool,
        label_width: usize,
    ) -> Result<Self> {
        let label_width = label_width.max(LABEL_WIDTH);
        let cub_versions: Vec<String> = baselines.iter().map(|cub| cub.version.clone()).collect();
        if !is_json {
            let cub =
                if baselines.is_empty() { "absent".to_owned() } else { cub_versions.join(" and ") };
            let name = &gpu.name;
            writeln!(
                io::stdout(),
                "{name}; CUB {cub}; median of {TIMED_CALLS} calls; every result verified\n"
            )?;
            print_line(
                label_width,
                ["work", "items", "ours µs", "CUB µs", "copy µs", "CUB/ours", "copy/ours"],
            )?;
        }
        Ok(Self {
            device: gpu.name.clone(),
            cub_versions,
            timed_calls: TIMED_CALLS,
            results: Vec::new(),
            summary: None,
            is_json,
            label_width,
        })
    }

    pub fn add(&mut self, row: Row) -> Result<()> {
        if !self.is_json {
            print_line(
                self.label_width,
                [
                    &row.label(),
                    &length(row.len),
                    &figure(Some(row.warpwise_us), 1),
                    &figure(row.cub_us, 1),
                    &figure(Some(row.copy_us), 1),
                    &figure(row.cub_over_warpwise, 2),
                    &figure(Some(row.copy_over_warpwise), 2),
                ],
            )?;
        }
        self.results.push(row);
        Ok(())
    }

    pub fn summarize(&mut self) -> Result<()> {
        let summary = Summary::of(&self.results);
        if !self.is_json {
            write!(io::stdout(), "\n{summary}")?;
        }
        self.summary = Some(summary);
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        if self.is_json {
            writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&self)?)?;
        }
        Ok(())
    }
}

fn print_line(width: usize, [work, figures @ ..]: [&str; 7]) -> io::Result<()> {
    writeln!(
        io::stdout(),
        "{work:<width$}{}",
        figures.map(|figure| format!("{figure:>11}")).concat()
    )
}
