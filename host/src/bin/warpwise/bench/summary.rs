//! What a table of shapes comes to.

use std::fmt;

use serde::Serialize;

use super::row::{Row, figure, length};

/// Shorter sorts are timed mostly by their launches.
const MEAN_FROM_LEN: usize = 1 << 22;

/// Of CUB's time divided by ours. A field is `None` if no cell counts towards it.
#[derive(Serialize)]
pub struct Summary {
    geometric_mean_32_bit: Option<f64>,
    geometric_mean_64_bit: Option<f64>,
    worst: Option<Row>,
}

impl Summary {
    pub fn of(rows: &[Row]) -> Self {
        let ratios = || rows.iter().filter_map(|row| Some((row, row.cub_over_warpwise?)));
        let mean = |key_bytes: usize| {
            let logarithms: Vec<f64> = ratios()
                .filter(|(row, _)| row.item_bytes == key_bytes && row.len >= MEAN_FROM_LEN)
                .map(|(_, ratio)| ratio.ln())
                .collect();
            let count = logarithms.len();
            (count > 0).then(|| (logarithms.iter().sum::<f64>() / count as f64).exp())
        };
        Self {
            geometric_mean_32_bit: mean(size_of::<u32>()),
            geometric_mean_64_bit: mean(size_of::<u64>()),
            worst: ratios().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(row, _)| row.clone()),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let from = length(MEAN_FROM_LEN);
        for (bits, mean) in [(32, self.geometric_mean_32_bit), (64, self.geometric_mean_64_bit)] {
            let mean = figure(mean, 2);
            writeln!(formatter, "CUB/ours, geometric mean from {from}, {bits}-bit keys: {mean}")?;
        }
        let worst = self.worst.as_ref().map_or("-".to_owned(), |row| {
            format!("{}, {} at {}", figure(row.cub_over_warpwise, 2), row.label(), length(row.len))
        });
        writeln!(formatter, "CUB/ours, worst cell: {worst}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_cells_count_only_towards_the_worst() {
        let cells = [(4, 22, 2.0), (4, 26, 8.0), (4, 20, 0.5), (8, 20, 3.0)];
        let rows = cells.map(|(item_bytes, log, ratio)| Row {
            work: "sort-u32".to_owned(),
            keys: "cells-u32".to_owned(),
            item_bytes,
            len: 1 << log,
            cub_over_warpwise: Some(ratio),
            ..Row::default()
        });
        assert_eq!(
            Summary::of(&rows).to_string(),
            "CUB/ours, geometric mean from 2^22, 32-bit keys: 4.00\n\
             CUB/ours, geometric mean from 2^22, 64-bit keys: -\n\
             CUB/ours, worst cell: 0.50, sort-u32/cells-u32 at 2^20\n"
        );
    }
}
