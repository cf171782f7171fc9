//! The commands that count values: `unique` and `histogram`.

use anyhow::{Result, ensure};
use warpwise::__private::Offload;
use warpwise::{Buffer, Histogram, Index, Max, Min, Order, RunLengths, Sort, Stream, Unique};

use crate::commands::{load, run, signed};
use crate::files;
use crate::job::Job;
use crate::site::Effort;
use crate::values::{Dtype, Number, Scalar, Values, with_items};

pub fn unique(job: &Job, has_counts: bool) -> Result<()> {
    if !has_counts {
        return run(job, Effort::Sort, |offload, values| {
            with_items!(values, |items| distinct(offload, items))
        });
    }
    let (offload, values) = load(job, Effort::Sort)?;
    // Narrow counts keep the result within twice the input's memory.
    with_items!(values, |items| match u32::try_from(items.len()) {
        Ok(_) => write_counted::<_, u32>(job, &offload, items),
        Err(_) => write_counted::<_, u64>(job, &offload, items),
    })
}

pub fn histogram(job: &Job, bins: usize, range: Option<[f64; 2]>) -> Result<()> {
    run(job, Effort::Histogram, |offload, values| {
        with_items!(values, |items| count_bins(offload, &items, bins, range))
    })
}

fn sorted<T: Number>(stream: &Stream, items: &[T]) -> warpwise::Result<Buffer<T>> {
    let mut plan = Sort::new(stream, items.len())?;
    let mut keys = Buffer::from_slice(stream, items)?;
    plan.run_in_place(&mut keys, Order::Ascending)?;
    Ok(keys)
}

fn distinct<T: Number>(offload: &Offload, mut items: Vec<T>) -> Result<Values> {
    let whole = offload.if_it_fits(|stream| {
        let keys = sorted(stream, &items)?;
        let mut output = Buffer::uninitialized(stream, keys.len())?;
        let mut unique = Unique::new(stream, keys.len())?;
        unique.run(&keys, &mut output)?;
        Ok((output, unique.count()?))
    })?;
    let Some((output, count)) = whole else {
        offload.sort(&mut items, Order::Ascending)?;
        return Ok(T::wrap(offload.unique(&items)?));
    };
    drop(items);
    Ok(T::wrap(output.slice(..count)?.to_vec()?))
}

fn write_counted<T: Number, I: Index + Into<u64>>(
    job: &Job,
    offload: &Offload,
    mut items: Vec<T>,
) -> Result<()> {
    let write = |values: Vec<T>, count: &(dyn Fn(usize) -> u64 + Sync)| {
        files::write_counted(job.output.as_deref(), &T::wrap(values), count)
    };
    let whole = offload.if_it_fits(|stream| {
        let mut counts = Buffer::<I>::uninitialized(stream, items.len())?;
        let keys = sorted(stream, &items)?;
        let mut values = Buffer::uninitialized(stream, keys.len())?;
        let mut encode = RunLengths::new(stream, keys.len())?;
        encode.run(&keys, &mut values, &mut counts)?;
        Ok((values, counts, ..encode.count()?))
    })?;
    let Some((values, counts, runs)) = whole else {
        offload.sort(&mut items, Order::Ascending)?;
        let (values, counts) = offload.run_lengths(&items)?;
        return write(values, &|row| counts[row]);
    };
    drop(items);
    let counts = counts.slice(runs)?.to_vec()?;
    write(values.slice(runs)?.to_vec()?, &|row| counts[row].into())
}

fn count_bins<T: Number>(
    offload: &Offload,
    items: &[T],
    bins: usize,
    range: Option<[f64; 2]>,
) -> Result<Values> {
    let extremes = if range.is_none() { extremes(offload, items)? } else { None };
    let [low, high] = range.or(extremes).unwrap_or([0.0, 1.0]);
    let counts = if extremes.is_some() && T::DTYPE == Dtype::F32 {
        let edges = edges_in_f32(low as f32, high as f32, bins)?;
        offload.histogram(items, |stream| Histogram::with_edges(stream, &edges))
    } else {
        let padding = if low == high { 0.5 } else { 0.0 };
        offload
            .histogram(items, |stream| Histogram::even(stream, low - padding, high + padding, bins))
    };
    Ok(signed(counts?))
}

fn extremes<T: Number>(offload: &Offload, items: &[T]) -> Result<Option<[f64; 2]>> {
    let (least, greatest) = (offload.reduce(items, Min)?, offload.reduce(items, Max)?);
    let Some(both) = least.zip(greatest) else { return Ok(None) };
    let extremes = [both.0, both.1].map(|item| match item.to_scalar() {
        Scalar::Integer(value) => value as f64,
        Scalar::Float(value) => value,
    });
    ensure!(
        extremes.iter().all(|value| value.is_finite()),
        "the input has a NaN or an infinity, and so no range; pass --range LO HI to leave those out"
    );
    Ok(Some(extremes))
}

/// NumPy works in `f32` throughout if it takes the range from `f32` values.
fn edges_in_f32(low: f32, high: f32, bins: usize) -> Result<Vec<f64>> {
    let padding = if low == high { 0.5 } else { 0.0 };
    let (low, high) = (low - padding, high + padding);
    let step = (high - low) / bins as f32;
    let edges: Vec<f32> = (0..bins).map(|bin| bin as f32 * step + low).chain([high]).collect();
    ensure!(
        edges.is_sorted_by(|a, b| a < b),
        "f32 cannot divide {low:?} to {high:?} into {bins} bins; pass fewer, or --dtype f64"
    );
    Ok(edges.into_iter().map(f64::from).collect())
}
