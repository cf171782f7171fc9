//! Scans, sums and argmax of `f32` along an axis.

use anyhow::Result;
use rand::RngExt;
use rayon::prelude::*;
use warpwise::{ArgReduce, AxisReduce, AxisScan, Sum};

use super::case::{Case, normal};
use crate::bench::keys::random;
use crate::bench::pipelines::Lengths;
use crate::bench::race::{Slices, Track};
use crate::bench::report::Report;

/// At least those of any shape.
const ITEMS: usize = 68_000_000;
/// Rows, then columns, and then shapes that fill tiles badly.
const SHAPES: [[usize; 3]; 10] = [
    [8, 1 << 23, 1],
    [1 << 18, 256, 1],
    [1 << 22, 16, 1],
    [1, 8192, 8192],
    [1, 1 << 20, 64],
    [1 << 25, 2, 1],
    [7456, 9001, 1],
    [1, 22_369_621, 3],
    [1, 2, 1 << 25],
    [1970, 34, 1001],
];

pub fn race(track: Track<'_>, report: &mut Report) -> Result<()> {
    // Sums of these are exact in any order.
    let (summands, numbers) =
        (random(ITEMS, |rng| f32::from(rng.random_range(-2i8..=2))), normal(ITEMS));
    for shape @ [outer, len, inner] in SHAPES {
        let (items, lines) = (outer * len * inner, outer * inner);
        let (summands, numbers) = (&summands[..items], &numbers[..items]);
        let offsets = if inner == 1 { Lengths::Even(len).offsets(items) } else { Vec::new() };
        let case =
            |work, baseline| Case::new(track, work, if inner == 1 { baseline } else { "" }, shape);
        let place = |line: usize, at: usize| (line / inner * len + at) * inner + line % inner;
        let (axis, stream) = (case("", "").axis()?, track.stream);

        let mut scan = AxisScan::new(stream, Sum, axis)?;
        case("axis-scan-f32", "row_scans").run(
            ((summands, &[]), &offsets),
            report,
            |it| scan.inclusive(it.input, it.output),
            |_, found| {
                let sums = found.output.as_slice().to_vec()?;
                let before = |at: usize| {
                    if (at / inner).is_multiple_of(len) { 0.0 } else { sums[at - inner] }
                };
                Ok((0..items).into_par_iter().all(|at| sums[at] == before(at) + summands[at]))
            },
        )?;

        let mut reduce = AxisReduce::new(stream, Sum, axis)?;
        let ours = |mut it: Slices<'_, f32>| reduce.run(it.input, it.output.slice_mut(..lines)?);
        let sum = |line: usize| (0..len).map(|at| summands[place(line, at)]).sum::<f32>();
        let sums: Vec<f32> = (0..lines).into_par_iter().map(sum).collect();
        case("axis-sum-f32", "row_sums").run(
            ((summands, &[]), &offsets),
            report,
            ours,
            |_, found| Ok(found.output.as_slice().slice(..lines)?.to_vec()? == sums),
        )?;

        let mut argmax = ArgReduce::new(stream, axis)?;
        let best = |line: usize| {
            (0..len).fold(0, |best, at| {
                if numbers[place(line, at)] > numbers[place(line, best)] { at } else { best }
            })
        };
        let indices: Vec<u32> = (0..lines).into_par_iter().map(|line| best(line) as u32).collect();
        case("axis-argmax-f32", "").run(
            ((numbers, &vec![0; lines]), &[]),
            report,
            |it| argmax.argmax(it.input, it.second_output),
            |_, found| Ok(found.second_output.as_slice().to_vec()? == indices),
        )?;
    }
    Ok(())
}
