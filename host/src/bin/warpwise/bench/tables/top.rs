//! Top-k with indices, greatest first.

use std::cmp::Reverse;

use anyhow::Result;
use rayon::prelude::*;
use warpwise::{AxisTopK, Element, Order, bf16};

use super::case::{Case, normal};
use crate::bench::race::{Contestant, Slices, Track};
use crate::bench::report::Report;

/// The rows, their length and k.
const SHAPES: [[usize; 3]; 13] = [
    [1, 1 << 20, 32],
    [1, 1 << 20, 2048],
    [1, 1 << 24, 32],
    [1, 1 << 24, 2048],
    [1, 1 << 28, 32],
    [1, 1 << 28, 2048],
    [1, 1 << 28, 65_536],
    [1, 131_072, 50],
    [64, 131_072, 50],
    [256, 131_072, 50],
    [1024, 65_536, 2048],
    [4096, 16_384, 100],
    [65_536, 256, 8],
];
/// Those that are also timed as `bf16`. One row is no whole number of vectors.
const HALF_SHAPES: [[usize; 3]; 2] = [[256, 131_072, 50], [1024, 50_257, 50]];
/// Of items that are mostly -inf, those above this keep their value: about 1%.
const UNMASKED: f32 = 2.326;

#[derive(Clone, Copy)]
pub enum Items {
    Random,
    Ascending,
    Equal,
    Masked,
}

impl Items {
    pub const HARD: [Self; 3] = [Self::Ascending, Self::Equal, Self::Masked];

    fn generate(self, len: usize) -> (&'static str, Vec<f32>) {
        let mask = |item: f32| if item > UNMASKED { item } else { f32::NEG_INFINITY };
        match self {
            Self::Random => ("random", normal(len)),
            // Consecutive floats from 1 up.
            Self::Ascending => (
                "ascending",
                (0..len as u32)
                    .into_par_iter()
                    .map(|at| f32::from_bits(1f32.to_bits() + at))
                    .collect(),
            ),
            Self::Equal => ("equal", vec![1.0; len]),
            Self::Masked => ("masked", normal(len).into_par_iter().map(mask).collect()),
        }
    }
}

pub fn race(track: Track<'_>, arrangements: &[Items], report: &mut Report) -> Result<()> {
    for arrangement in arrangements {
        let case = |work, baseline, keys, [rows, len, k]: [usize; 3]| Case {
            keys,
            k: Some(k),
            ..Case::new(track, work, baseline, [rows, len, 1])
        };
        for shapes in SHAPES.chunk_by(|a, b| a[0] * a[1] == b[0] * b[1]) {
            let (keys, items) = arrangement.generate(shapes[0][0] * shapes[0][1]);
            for &shape in shapes {
                // CUB takes one array.
                time(
                    &case("top-f32", if shape[0] == 1 { "top_k" } else { "" }, keys, shape),
                    &items,
                    report,
                )?;
            }
        }
        for shape in HALF_SHAPES {
            let (keys, items) = arrangement.generate(shape[0] * shape[1]);
            time(
                &case("top-bf16", "", keys, shape),
                &items.into_par_iter().map(bf16::from_f32).collect::<Vec<_>>(),
                report,
            )?;
        }
    }
    Ok(())
}

fn time<T: Element + Into<f32>>(case: &Case<'_>, items: &[T], report: &mut Report) -> Result<()> {
    let ([rows, len, _], k) = (case.shape, case.k.unwrap_or_default());
    let mut plan = AxisTopK::new(case.track.stream, case.axis()?, k)?;
    let ours = |mut it: Slices<'_, T>| {
        plan.run(it.input, it.output.slice_mut(..rows * k)?, it.second_output, Order::Descending)
    };
    case.run(((items, &vec![0; rows * k]), &[]), report, ours, |who, found| {
        let (values, indices) = (
            found.output.as_slice().slice(..rows * k)?.to_vec()?,
            found.second_output.as_slice().to_vec()?,
        );
        let results = values.par_chunks(k).zip(indices.par_chunks(k));
        Ok(items
            .par_chunks(len)
            .zip(results)
            .all(|(row, found)| is_right(row, found, matches!(who, Contestant::Warpwise))))
    })
}

/// Unless they must be `stable`, the results may come in any order and break ties in any way.
fn is_right<T: Element + Into<f32>>(
    row: &[T],
    (values, indices): (&[T], &[u32]),
    stable: bool,
) -> bool {
    let ranked = |index: u32| (Into::<f32>::into(row[index as usize]), Reverse(index));
    let mut indices = indices.to_vec();
    if !values.iter().zip(&indices).all(|(value, &index)| row.get(index as usize) == Some(value)) {
        return false;
    } else if !stable {
        indices.sort_by(|&a, &b| ranked(b).partial_cmp(&ranked(a)).expect("no item is NaN"));
    }
    let (last, tie) = ranked(indices[indices.len() - 1]);
    let is_better =
        |&index: &u32| if stable { ranked(index) > (last, tie) } else { ranked(index).0 > last };
    indices.is_sorted_by(|&a, &b| ranked(a) > ranked(b))
        && (0..row.len() as u32).into_par_iter().filter(is_better).count()
            == indices.iter().filter(|index| is_better(index)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_best_pass_and_ties_must_be_stable_if_asked() {
        let row = [1.0f32, 7.0, 3.0, 3.0];
        let check = |indices: [u32; 2]| {
            let values = indices.map(|index| row[index as usize]);
            [true, false].map(|stable| is_right(&row, (&values, &indices), stable))
        };
        assert_eq!(check([1, 2]), [true, true]);
        assert_eq!([check([2, 1]), check([1, 3])], [[false, true]; 2]);
        assert_eq!([check([1, 1]), check([2, 3]), check([1, 0])], [[false, false]; 3]);
    }
}
