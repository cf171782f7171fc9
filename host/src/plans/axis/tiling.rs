//! Cutting an array into the tiles that its shape fills best.

use smallvec::SmallVec;
use warpwise_kernels::__private::axis::tile::Tiling;
use warpwise_kernels::__private::axis::tuning::{
    CHAINED_WIDTH, FOLD_BATCH, MIN_DIRECT_WIDTH, THREADS, long_run,
};

use crate::plans::shape::Axis;

/// The unit in which memory is read and written.
const SECTOR_BYTES: usize = 32;
/// The most groups of runs that a tile is narrowed for.
const MAX_GROUPS: usize = 8;
/// A tile that is narrower than its array has a multiple of this many columns: whole sectors.
const WIDTH_STEP: usize = 8;
/// The most tiles in a chain of several lines.
const MAX_PARTS: usize = 12;
/// The most in a chain that is wider than `CHAINED_WIDTH`.
const MAX_WIDE_PARTS: usize = 32;
/// A tile that looks back counts as this much more work, and as more again for each column.
const CHAIN_COST: f64 = 0.1;
const CHAINED_COLUMN_COST: f64 = 0.0004;
/// Writing a sector that two tiles share costs as much as so many more bytes in the row.
const SHARED_SECTOR_BYTES: f64 = 60.0;

/// The fewest items of a long line for each thread, if there are so many. With 32, argmax takes up
/// to a quarter longer.
const MIN_DEPTH: usize = 64;
/// The most, beyond which the line goes on in another tile.
const MAX_DEPTH: usize = 256;
/// Lines are cut more finely than that to give so many threads work. It is the same for every card, so
/// that float sums are.
const WANTED_THREADS: usize = 1 << 18;

/// What is done with a tile's runs.
#[derive(Clone, Copy)]
pub enum Work {
    /// Each item gets a result of so many bytes. Lines may go on in other tiles.
    Scan { output_bytes: usize },
    /// Lines are whole, and at most so many end in a tile.
    Reduce { most_lines: usize },
}

/// The tiling of runs of so many items that is the least work, and how many tiles it has. The array is
/// not empty, and the lines of a reduction are not [long](of_long_lines).
pub fn of_runs(axis: Axis, run: usize, work: Work) -> (Tiling, usize) {
    let ([outer, len, inner], threads) = (axis.extents(), THREADS as usize);
    let (most_parts, most_lines) = match work {
        Work::Scan { .. } => (MAX_PARTS, usize::MAX),
        Work::Reduce { most_lines } => (1, most_lines),
    };
    // Each is tried once, since a small call that makes its own plan would notice the time.
    let mut widths: SmallVec<[_; MAX_GROUPS]> =
        (1..=MAX_GROUPS).map(|groups| width(inner, threads / groups)).collect();
    widths.dedup();
    let upright = widths.into_iter().flat_map(|width| {
        let height = threads / width * run;
        let in_one_tile =
            (len <= height).then(|| (height / len).min(most_lines / width).min(outer));
        let chained = (2..=most_parts).map(move |parts| (parts * height / len).clamp(1, outer));
        in_one_tile
            .into_iter()
            .chain(chained)
            .map(move |lines| tiling(axis, [width, height], lines, 1))
    });
    let upright =
        upright.filter(|(it, _)| it.width <= CHAINED_WIDTH || it.parts as usize <= MAX_WIDE_PARTS);
    let folds = (run / len).min(most_lines / threads);
    let folded = (folds > 1 && inner >= MIN_DIRECT_WIDTH as usize)
        .then(|| tiling(axis, [threads, run], 1, folds));

    let cost = |(tiling, tiles): &(Tiling, usize)| {
        let (mut cost, width) = (1.0, f64::from(tiling.width));
        if tiling.parts > 1 {
            cost += CHAIN_COST + CHAINED_COLUMN_COST * width;
        }
        if let Work::Scan { output_bytes } = work
            && tiling.across > 1
            && !(inner * output_bytes).is_multiple_of(SECTOR_BYTES)
        {
            cost += SHARED_SECTOR_BYTES / (width * output_bytes as f64);
        }
        *tiles as f64 * cost
    };
    let best = upright.chain(folded).min_by(|a, b| cost(a).total_cmp(&cost(b)));
    best.expect("the narrowest tile takes any lines")
}

/// The same for a reduction in which threads take turns down each line, if that is long enough for
/// those of a sector to have a full load each.
pub fn of_long_lines(axis: Axis, item_bytes: usize) -> Option<(Tiling, usize)> {
    let ([outer, len, inner], threads) = (axis.extents(), THREADS as usize);
    let least_turns = SECTOR_BYTES.div_ceil(inner * item_bytes);
    if len < least_turns * long_run(item_bytes) {
        return None;
    }
    let fills_narrow_tile = len >= MIN_DEPTH * threads / CHAINED_WIDTH as usize;
    let width = width(inner, if fills_narrow_tile { CHAINED_WIDTH as usize } else { threads });
    let groups = threads / width;
    let lines = groups.div_ceil((len / MIN_DEPTH).max(1)).min(groups / least_turns).min(outer);
    let turns = groups / lines;
    let depth = (axis.items() / WANTED_THREADS).clamp(MIN_DEPTH, MAX_DEPTH);
    let parts = if lines == 1 && fills_narrow_tile { (len / (turns * depth)).max(1) } else { 1 };
    let height = len.div_ceil(parts).next_multiple_of(turns * FOLD_BATCH);
    let (tiling, _) = tiling(axis, [width, height], lines, 1);
    let parts = len.div_ceil(height);
    let tiles = outer.div_ceil(lines) * inner.div_ceil(width) * parts;
    Some((Tiling { parts: parts as u32, turns: turns as u32, ..tiling }, tiles))
}

/// That of the fewest equal tiles of at most so many `columns`.
fn width(inner: usize, columns: usize) -> usize {
    let widest = columns / WIDTH_STEP * WIDTH_STEP;
    inner.div_ceil(inner.div_ceil(widest)).next_multiple_of(WIDTH_STEP).min(inner)
}

fn tiling(axis: Axis, [width, height]: [usize; 2], lines: usize, folds: usize) -> (Tiling, usize) {
    let [outer, len, inner] = axis.extents();
    let across = inner.div_ceil(width * folds);
    let (chains, parts) = (outer.div_ceil(lines) * across, (lines * len).div_ceil(height));
    let tiling = Tiling {
        outer: outer as u64,
        len: len as u64,
        inner: inner as u64,
        period: (0..u64::BITS as usize).step_by(len).fold(0, |period, bit| period | 1 << bit),
        lines: lines as u64,
        width: width as u32,
        height: height as u32,
        across: across as u32,
        parts: parts as u32,
        chains: chains as u32,
        folds: folds as u32,
        turns: 0,
        padding: 0,
    };
    (tiling, chains * parts)
}

#[cfg(test)]
mod tests {
    use warpwise_kernels::__private::axis::tuning::{MAX_RUN, run};

    use super::*;

    fn large_arrays() -> impl Iterator<Item = Axis> {
        let extents = [1, 2, 3, 7, 16, 17, 31, 33, 34, 65, 100, 133, 255, 257, 1000, 8449, 70_000];
        let pairs = extents.into_iter().flat_map(move |len| extents.map(|inner| (len, inner)));
        let shapes = pairs.flat_map(|(len, inner)| {
            let rest = (1usize << 26).div_ceil(len * inner);
            [[rest, len, inner], [inner, len, rest], [1, len * rest, inner]]
        });
        shapes.map(|shape| Axis::new(&shape, 1).unwrap())
    }

    #[test]
    fn tiles_of_a_large_scan_are_over_half_full_whatever_its_shape() {
        for axis in large_arrays() {
            let (_, tiles) = of_runs(axis, MAX_RUN, Work::Scan { output_bytes: 4 });
            assert!(2 * axis.items() > tiles * MAX_RUN * THREADS as usize, "{axis:?}");
        }
    }

    #[test]
    fn a_tile_of_a_reduction_has_whole_lines_or_a_part_of_one() {
        for (axis, bytes) in large_arrays().flat_map(|axis| [1, 2, 4, 8].map(|bytes| (axis, bytes)))
        {
            let of_runs = || of_runs(axis, run(bytes), Work::Reduce { most_lines: 1024 });
            let (tiling, tiles) = of_long_lines(axis, bytes).unwrap_or_else(of_runs);
            assert!(tiling.parts == 1 || tiling.lines == 1 && tiling.turns > 0, "{tiling:?}");
            assert!(tiling.turns as u64 * tiling.lines * u64::from(tiling.width) <= THREADS.into());
            // No tile is so deep that a few blocks would have all the work.
            assert!(tiles >= 256, "{tiling:?}");
        }
    }

    #[test]
    fn rows_that_split_sectors_get_wide_tiles() {
        let width = |shape: [usize; 3]| {
            of_runs(Axis::new(&shape, 1).unwrap(), MAX_RUN, Work::Scan { output_bytes: 4 }).0.width
        };
        assert_eq!(width([2000, 34, 1024]), 32);
        assert!(width([2000, 34, 1001]) >= 128);
    }
}
