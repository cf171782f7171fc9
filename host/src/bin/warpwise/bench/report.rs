//! The benchmark's output: a table that grows as it runs, or JSON at the end.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use warpwise::DeviceInfo;

use super::cub::Cub;
use super::race::TIMED_CALLS;

#[derive(Serialize)]
pub struct Row {
    pub work: String,
    pub len: usize,
    pub keys: String,
    pub offset: usize,
    pub warpwise_us: f64,
    /// Of the fastest baseline.
    pub cub_us: Option<f64>,
    pub copy_us: f64,
    pub cub_over_warpwise: Option<f64>,
    pub copy_over_warpwise: f64,
}

#[derive(Serialize)]
pub struct Report {
    device: String,
    cub_versions: Vec<String>,
    timed_calls: usize,
    results: Vec<Row>,
    #[serde(skip)]
    is_json: bool,
}

impl Report {
    pub fn begin(gpu: &DeviceInfo, baselines: &[Cub], is_json: bool) -> Result<Self> {
        let cub_versions: Vec<String> = baselines.iter().map(|cub| cub.version.clone()).collect();
        if !is_json {
            let cub =
                if baselines.is_empty() { "absent".to_owned() } else { cub_versions.join(" and ") };
            let name = &gpu.name;
            writeln!(
                io::stdout(),
                "{name}; CUB {cub}; median of {TIMED_CALLS} calls; every result verified\n"
            )?;
            print_line(["work", "items", "ours µs", "CUB µs", "copy µs", "CUB/ours", "copy/ours"])?;
        }
        Ok(Self {
            device: gpu.name.clone(),
            cub_versions,
            timed_calls: TIMED_CALLS,
            results: Vec::new(),
            is_json,
        })
    }

    pub fn add(&mut self, row: Row) -> Result<()> {
        if !self.is_json {
            let figure = |value: Option<f64>, digits: usize| {
                value.map_or("-".to_owned(), |value| format!("{value:.digits$}"))
            };
            print_line([
                &match row.keys.as_str() {
                    "random" => row.work.clone(),
                    keys => format!("{}/{keys}", row.work),
                },
                &if row.len.is_power_of_two() {
                    format!("2^{}", row.len.ilog2())
                } else {
                    row.len.to_string()
                },
                &figure(Some(row.warpwise_us), 1),
                &figure(row.cub_us, 1),
                &figure(Some(row.copy_us), 1),
                &figure(row.cub_over_warpwise, 2),
                &figure(Some(row.copy_over_warpwise), 2),
            ])?;
        }
        self.results.push(row);
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        if self.is_json {
            writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&self)?)?;
        }
        Ok(())
    }
}

fn print_line([work, figures @ ..]: [&str; 7]) -> io::Result<()> {
    writeln!(io::stdout(), "{work:<24}{}", figures.map(|figure| format!("{figure:>11}")).concat())
}
