//! Cutting an array into the tiles that its shape fills best.

use warpwise_kernels::__private::axis::tile::Tiling;
use warpwise_kernels::__private::axis::tuning::{CHAINED_WIDTH, MIN_DIRECT_WIDTH, THREADS};

use crate::plans::shape::Axis;

/// The most groups of runs that a tile is narrowed for.
const MAX_GROUPS: usize = 8;
/// A tile that is narrower than its array has a multiple of this many columns: whole sectors.
const WIDTH_STEP: usize = 8;
/// The most tiles in a chain of several lines.
const MAX_PARTS: usize = 12;
/// A tile that looks back counts as this much more work.
const CHAIN_COST: f64 = 1.15;

/// The tiling with the least work, and how many tiles it has. The array is not empty. A thread has
/// `run` items, and at most `most_lines` end in a tile.
pub fn choose(axis: Axis, run: usize, most_lines: usize) -> (Tiling, usize) {
    let ([outer, len, inner], threads) = (axis.extents(), THREADS as usize);
    let period = (0..u64::BITS as usize).step_by(len).fold(0, |period, bit| period | 1 << bit);
    let tiling = |width: usize, lines: usize, folds: usize| {
        let (height, across) = (threads / width * run, inner.div_ceil(width * folds));
        let (chains, parts) = (outer.div_ceil(lines) * across, (lines * len).div_ceil(height));
        let tiling = Tiling {
            outer: outer as u64,
            len: len as u64,
            inner: inner as u64,
            period,
            lines: lines as u64,
            width: width as u32,
            height: height as u32,
            across: across as u32,
            parts: parts as u32,
            chains: chains as u32,
            folds: folds as u32,
        };
        (tiling, chains * parts)
    };

    let upright = (1..=MAX_GROUPS).flat_map(|groups| {
        let widest = threads / groups / WIDTH_STEP * WIDTH_STEP;
        let width = inner.div_ceil(inner.div_ceil(widest)).next_multiple_of(WIDTH_STEP).min(inner);
        let (height, most_lines) = (threads / width * run, most_lines / width);
        let in_one_tile = (len <= height).then(|| (height / len).min(most_lines).min(outer));
        let can_chain = width <= CHAINED_WIDTH as usize && height / len < most_lines;
        let chained = (2..=MAX_PARTS)
            .filter(move |_| can_chain)
            .map(move |parts| (parts * height / len).clamp(1, outer));
        in_one_tile.into_iter().chain(chained).map(move |lines| tiling(width, lines, 1))
    });
    let folds = (run / len).min(most_lines / threads);
    let folded =
        (folds > 1 && inner >= MIN_DIRECT_WIDTH as usize).then(|| tiling(threads, 1, folds));
    let cost = |(tiling, tiles): &(Tiling, usize)| {
        *tiles as f64 * if tiling.parts > 1 { CHAIN_COST } else { 1.0 }
    };
    let best = upright.chain(folded).min_by(|a, b| cost(a).total_cmp(&cost(b)));
    best.expect("the narrowest tile can be chained")
}

#[cfg(test)]
mod tests {
    use warpwise_kernels::__private::axis::tuning::MAX_RUN;

    use super::*;

    #[test]
    fn tiles_of_a_large_array_are_over_half_full_whatever_its_shape() {
        let extents = [1, 2, 3, 7, 16, 17, 33, 34, 65, 100, 133, 257, 1000, 8449, 70_000];
        for (len, inner) in extents.into_iter().flat_map(|len| extents.map(|inner| (len, inner))) {
            let rest = (1usize << 26).div_ceil(len * inner);
            for shape in [[rest, len, inner], [inner, len, rest], [1, len * rest, inner]] {
                let axis = Axis::new(&shape, 1).unwrap();
                let (_, tiles) = choose(axis, MAX_RUN, usize::MAX);
                assert!(2 * axis.items() > tiles * MAX_RUN * THREADS as usize, "{shape:?}");
            }
        }
    }
}
