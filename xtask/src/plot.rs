//! `cargo xtask plot`: the manual's throughput plot.

use anyhow::{Result, ensure};
use plotters::coord::Shift;
use plotters::prelude::*;
use serde::Deserialize;
use xshell::Shell;

const PANELS: [(&str, &str); 4] = [
    ("scan-u32", "Scan, u32"),
    ("sort-u32", "Sort, u32"),
    ("sort-u64", "Sort, u64"),
    ("pairs-u32", "Sort pairs, u32"),
];
const FONT: &str = "sans-serif";
const OURS: RGBColor = RGBColor(0xd5, 0x5e, 0x00);
const CUB: RGBColor = RGBColor(0x00, 0x72, 0xb2);

#[derive(Deserialize)]
struct Report {
    device: String,
    results: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    work: String,
    len: f64,
    warpwise_us: f64,
    /// Absent for work that CUB lacks.
    cub_us: Option<f64>,
}

pub fn run(shell: &Shell) -> Result<()> {
    let report: Report = serde_json::from_str(&shell.read_file("docs/speed.json")?)?;
    let path = shell.current_dir().join("docs/speed.svg");
    let page = SVGBackend::new(&path, (880, 600)).into_drawing_area();
    page.fill(&WHITE)?;
    let title = format!("Billions of items a second, {}", report.device);
    let panels = page.titled(&title, (FONT, 22))?.split_evenly((2, 2));
    for (panel, (work, title)) in panels.iter().zip(PANELS) {
        let rows: Vec<&Row> = report.results.iter().filter(|row| row.work == work).collect();
        ensure!(!rows.is_empty(), "docs/speed.json has no times for {work}");
        draw(panel, title, &rows)?;
    }
    Ok(page.present()?)
}

fn draw(panel: &DrawingArea<SVGBackend<'_>, Shift>, title: &str, rows: &[&Row]) -> Result<()> {
    let points = |time: fn(&Row) -> Option<f64>| -> Vec<(f64, f64)> {
        rows.iter().filter_map(|row| Some((row.len.log2(), row.len / time(row)? / 1e3))).collect()
    };
    let lines = [
        ("warpwise", OURS, points(|row| Some(row.warpwise_us))),
        ("CUB", CUB, points(|row| row.cub_us)),
    ];
    let top = lines.iter().flat_map(|line| &line.2).map(|point| point.1).fold(0.0, f64::max);
    let mut chart = ChartBuilder::on(panel)
        .caption(title, (FONT, 18))
        .margin(14)
        .x_label_area_size(36)
        .y_label_area_size(36)
        .build_cartesian_2d(10.0..28.5, 0.0..top * 1.08)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .label_style((FONT, 15))
        .x_desc("items")
        .x_labels(10)
        .y_labels(6)
        .x_label_formatter(&|power| format!("2^{power}"))
        .y_label_formatter(&|rate| rate.to_string())
        .draw()?;
    for (name, colour, points) in lines {
        let style = colour.filled().stroke_width(2);
        chart
            .draw_series(LineSeries::new(points, style).point_size(2))?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    let mut legend = chart.configure_series_labels();
    Ok(legend.position(SeriesLabelPosition::UpperLeft).label_font((FONT, 16)).draw()?)
}
