//! The commands that count values: `unique` and `histogram`.

use anyhow::{Result, ensure};
use warpwise::{
    Buffer, Histogram, Index, Max, Min, Order, Reduce, RunLengths, Sort, Stream, Unique,
};

use crate::commands::{load, run, signed, upload};
use crate::files;
use crate::job::Job;
use crate::values::{Dtype, Number, Scalar, Values, with_items};

pub fn unique(job: &Job, has_counts: bool) -> Result<()> {
    if !has_counts {
        return run(job, |stream, values| with_items!(values, |items| distinct(stream, items)));
    }
    let (stream, values) = load(job)?;
    // Narrow counts keep the result within twice the input's memory.
    with_items!(values, |items| match u32::try_from(items.len()) {
        Ok(_) => write_counted::<_, u32>(job, &stream, items),
        Err(_) => write_counted::<_, u64>(job, &stream, items),
    })
}

pub fn histogram(job: &Job, bins: usize, range: Option<[f64; 2]>) -> Result<()> {
    run(job, |stream, values| with_items!(values, |items| count_bins(stream, items, bins, range)))
}

fn sorted<T: Number>(stream: &Stream, items: Vec<T>) -> Result<Buffer<T>> {
    let mut keys = upload(stream, items)?;
    Sort::new(stream, keys.len())?.run_in_place(&mut keys, Order::Ascending)?;
    Ok(keys)
}

fn distinct<T: Number>(stream: &Stream, items: Vec<T>) -> Result<Values> {
    let keys = sorted(stream, items)?;
    let mut output = Buffer::uninitialized(stream, keys.len())?;
    let mut unique = Unique::new(stream, keys.len())?;
    unique.run(&keys, &mut output)?;
    Ok(T::wrap(output.slice(..unique.count()?)?.to_vec()?))
}

fn write_counted<T: Number, I: Index + Into<u64>>(
    job: &Job,
    stream: &Stream,
    items: Vec<T>,
) -> Result<()> {
    let keys = sorted(stream, items)?;
    let mut values = Buffer::uninitialized(stream, keys.len())?;
    let mut counts = Buffer::<I>::uninitialized(stream, keys.len())?;
    let mut encode = RunLengths::new(stream, keys.len())?;
    encode.run(&keys, &mut values, &mut counts)?;
    let runs = ..encode.count()?;
    let (values, counts) = (T::wrap(values.slice(runs)?.to_vec()?), counts.slice(runs)?.to_vec()?);
    files::write_counted(job.output.as_deref(), &values, &|row| counts[row].into())
}

fn count_bins<T: Number>(
    stream: &Stream,
    items: Vec<T>,
    bins: usize,
    range: Option<[f64; 2]>,
) -> Result<Values> {
    let items = upload(stream, items)?;
    let extremes = if range.is_none() { extremes(stream, &items)? } else { None };
    let [low, high] = range.or(extremes).unwrap_or([0.0, 1.0]);
    let mut histogram = if extremes.is_some() && T::DTYPE == Dtype::F32 {
        Histogram::with_edges(stream, &edges_in_f32(low as f32, high as f32, bins)?)
    } else {
        let padding = if low == high { 0.5 } else { 0.0 };
        Histogram::even(stream, low - padding, high + padding, bins)
    }?;
    let mut counts = Buffer::uninitialized(stream, bins)?;
    histogram.run(&items, &mut counts)?;
    signed(&counts)
}

fn extremes<T: Number>(stream: &Stream, items: &Buffer<T>) -> Result<Option<[f64; 2]>> {
    let least = Reduce::new(stream, Min, items.len())?.run(items)?;
    let greatest = Reduce::new(stream, Max, items.len())?.run(items)?;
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
