//! Sorts of rows and of segments, with indices. CUB is given those ready.

use anyhow::Result;
use rayon::prelude::*;
use warpwise::{AxisArgsort, Buffer, Element, Order, SegmentedArgsort};

use super::case::{Case, normal};
use crate::bench::pipelines::Lengths;
use crate::bench::race::{Slices, Track};
use crate::bench::report::Report;

const ITEMS: usize = 1 << 26;
const ROW_LENS: [usize; 9] = [32, 256, 1000, 1024, 4096, 5000, 16_384, 32_768, 131_072];
const FEW_ROWS: [[usize; 2]; 2] = [[64, 131_072], [1, 131_072]];

pub fn race(track: Track<'_>, report: &mut Report) -> Result<()> {
    let items = normal(ITEMS);
    for [rows, len] in ROW_LENS.map(|len| [ITEMS / len, len]).into_iter().chain(FEW_ROWS) {
        let baseline = if rows == 1 { "pairs_f32" } else { "row_pairs" };
        time_rows(
            &Case::new(track, "row-sort-f32", baseline, [rows, len, 1]),
            &items[..rows * len],
            report,
        )?;
    }

    let (case, offsets) = (
        Case::new(track, "segment-sort-f32", "row_pairs", [1, ITEMS, 1]),
        Lengths::PowerLaw.offsets(ITEMS),
    );
    let on_device = Buffer::from_slice(track.stream, &offsets)?;
    let mut plan = SegmentedArgsort::new(track.stream, ITEMS, offsets.len() - 1)?;
    plan.defer_checks(true);
    time(&case, (&items, &offsets), report, |it| {
        plan.run_with_keys(it.input, &on_device, it.output, it.second_output, Order::Ascending)
    })
}

pub fn time_rows<T: Element>(case: &Case<'_>, items: &[T], report: &mut Report) -> Result<()> {
    let (mut plan, offsets) = (
        AxisArgsort::new(case.track.stream, case.axis()?)?,
        Lengths::Even(case.shape[1]).offsets(items.len()),
    );
    time(case, (items, &offsets), report, |it| {
        plan.run_with_keys(it.input, it.output, it.second_output, Order::Ascending)
    })
}

fn time<T: Element>(
    case: &Case<'_>,
    (items, offsets): (&[T], &[u32]),
    report: &mut Report,
    ours: impl FnMut(Slices<'_, T>) -> warpwise::Result<()>,
) -> Result<()> {
    let indices: Vec<u32> = offsets.windows(2).flat_map(|ends| 0..ends[1] - ends[0]).collect();
    case.run(((items, &indices), offsets), report, ours, |_, found| {
        let (sorted, indices) =
            (found.output.as_slice().to_vec()?, found.second_output.as_slice().to_vec()?);
        Ok(offsets.par_windows(2).all(|ends| {
            let line = ends[0] as usize..ends[1] as usize;
            let pair = |at: usize| (sorted[at], indices[at]);
            line.clone().into_par_iter().with_min_len(1 << 16).all(|at| {
                items[line.clone()].get(indices[at] as usize) == Some(&sorted[at])
                    && (at == line.start || pair(at - 1) < pair(at))
            })
        }))
    })
}
