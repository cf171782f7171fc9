//! The k-th item, a sort of `bf16`, search and merge.

use anyhow::Result;
use rand::RngExt;
use rayon::prelude::*;
use warpwise::{Kth, Merge, Order, Search, bf16};

use super::case::{Case, normal};
use super::rows::time_rows;
use crate::bench::keys::random;
use crate::bench::race::{Slices, Track};
use crate::bench::report::Report;

const ITEMS: usize = 1 << 26;
const SEARCHED: usize = 1 << 24;

pub fn race(track: Track<'_>, report: &mut Report) -> Result<()> {
    let (mut items, whole) =
        (normal(2 * ITEMS), |work, baseline, len| Case::new(track, work, baseline, [1, len, 1]));
    let halves: Vec<bf16> = items[..ITEMS].par_iter().copied().map(bf16::from_f32).collect();
    let unsorted = items[..ITEMS].to_vec();
    items.par_chunks_mut(ITEMS).for_each(|half| half.par_sort_unstable_by(f32::total_cmp));

    let mut plan = Kth::new(track.stream, ITEMS)?;
    for count in [1, 9] {
        let places: Vec<usize> = (1..=count).map(|number| number * ITEMS / (count + 1)).collect();
        let ours =
            |mut it: Slices<'_, f32>| plan.run(it.input, &places, it.output.slice_mut(..count)?);
        whole(if count == 1 { "median-f32" } else { "deciles-f32" }, "", ITEMS).run(
            ((&unsorted, &[]), &[]),
            report,
            ours,
            |_, found| {
                Ok(found
                    .output
                    .as_slice()
                    .slice(..count)?
                    .to_vec()?
                    .into_iter()
                    .eq(places.iter().map(|&k| items[k])))
            },
        )?;
    }
    time_rows(&whole("row-sort-bf16", "pairs_bf16", ITEMS), &halves, report)?;

    let mut keys: Vec<u32> = random(2 * SEARCHED, |rng| rng.random());
    let (keys, queries) = keys.split_at_mut(SEARCHED);
    keys.par_sort_unstable();
    let mut plan = Search::new(track.stream, SEARCHED)?;
    for arrangement in ["random", "sorted"] {
        let ours = |it: Slices<'_, u32>| {
            plan.lower_bound(it.input, it.second_input, it.second_output, Order::Ascending)
        };
        let places: Vec<u32> = queries
            .par_iter()
            .map(|query| keys.partition_point(|key| key < query) as u32)
            .collect();
        Case { keys: arrangement, ..whole("search-u32", "lower_bounds", SEARCHED) }.run(
            ((keys, queries), &[]),
            report,
            ours,
            |_, found| Ok(found.second_output.as_slice().to_vec()? == places),
        )?;
        queries.par_sort_unstable();
    }

    let (mut plan, mut merged) = (Merge::new(track.stream, 2 * ITEMS)?, items.clone());
    merged.par_sort_by(f32::total_cmp);
    let ours = |it: Slices<'_, f32>| {
        plan.run([it.input.slice(..ITEMS)?, it.input.slice(ITEMS..)?], it.output, Order::Ascending)
    };
    whole("merge-f32", "merge_halves", 2 * ITEMS).run(
        ((&items, &[]), &[]),
        report,
        ours,
        |_, found| Ok(found.output.as_slice().to_vec()? == merged),
    )
}
