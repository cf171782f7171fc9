//! The times of one cell of the benchmark, and how they are written.

use serde::Serialize;

#[derive(Clone, Default, Serialize)]
pub struct Row {
    pub work: String,
    pub len: usize,
    pub keys: String,
    #[serde(skip)]
    pub item_bytes: usize,
    pub offset: usize,
    pub warpwise_us: f64,
    /// Of the fastest baseline.
    pub cub_us: Option<f64>,
    pub copy_us: f64,
    pub cub_over_warpwise: Option<f64>,
    pub copy_over_warpwise: f64,
    #[serde(flatten)]
    pub cell: Option<Cell>,
}

/// What a row of a `--table` has beside the others.
#[derive(Clone, Serialize)]
pub struct Cell {
    /// `outer × len × inner`, along whose middle axis the work is done.
    pub shape: [usize; 3],
    pub k: Option<usize>,
    /// A sum of the whole input.
    pub read_us: f64,
}

impl Row {
    pub fn label(&self) -> String {
        let mut label = match self.keys.as_str() {
            "random" => self.work.clone(),
            keys => format!("{}/{keys}", self.work),
        };
        if let Some(Cell { shape, k, .. }) = self.cell {
            label += &format!(" {}", shape.map(|extent| extent.to_string()).join("x"));
            label.extend(k.map(|k| format!(" k={k}")));
        }
        label
    }
}

pub fn figure(value: Option<f64>, digits: usize) -> String {
    value.map_or("-".to_owned(), |value| format!("{value:.digits$}"))
}

pub fn length(len: usize) -> String {
    if len.is_power_of_two() { format!("2^{}", len.ilog2()) } else { len.to_string() }
}
