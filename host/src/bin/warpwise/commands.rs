//! `scan`, `reduce`, `sort`, `top` and `devices`, and what all commands on data share.

use std::io::{self, Write};

use anyhow::{Context, Result, ensure};
use warpwise::{
    Axis, AxisArgsort, AxisOperator, AxisReduce, AxisScan, AxisSort, AxisTopK, Buffer, Device, Max,
    Min, Order, Reduce, Scan, Stream, Sum, WideningSum,
};

use crate::files::{self, Dimensions};
use crate::job::{AxisJob, Job, Op};
use crate::message::tell;
use crate::values::{Array, Number, Values, with_items};
use crate::wrapping::{self, Sums};

/// Evaluates the body with the items and the operator that `op` means for them. As in NumPy, sums
/// of 32-bit integers are 64 bits wide. Those of `f16` are `f32`.
macro_rules! with_operator {
    ($values:expr, $op:expr, |$items:ident, $operator:ident| $body:expr) => {
        match ($op, $values) {
            (Op::Sum, Values::U32($items)) => with_operator!($operator = WideningSum, $body),
            (Op::Sum, Values::I32($items)) => with_operator!($operator = WideningSum, $body),
            (Op::Sum, Values::F16($items)) => with_operator!($operator = WideningSum, $body),
            (Op::Sum, all) => with_items!(all, |$items| with_operator!($operator = Sum, $body)),
            (Op::Min, all) => with_items!(all, |$items| with_operator!($operator = Min, $body)),
            (Op::Max, all) => with_items!(all, |$items| with_operator!($operator = Max, $body)),
        }
    };
    ($operator:ident = $chosen:ident, $body:expr) => {{
        let $operator = $chosen;
        $body
    }};
}

/// A command's input, as lines along its axis. With no `--axis` it is one line.
#[derive(Clone, Copy)]
struct Lines<'a> {
    stream: &'a Stream,
    axis: Axis,
    /// The distance between the items of a line.
    inner: usize,
}

/// What becomes of the axis in the result.
#[derive(Clone, Copy)]
enum Extent {
    Same,
    Of(usize),
    Dropped,
}

pub fn scan(job: &AxisJob, op: Op, exclusive: bool) -> Result<()> {
    run_along(job, Extent::Same, |lines, values| {
        let shown = if exclusive { Sums::AllButLast } else { Sums::All };
        wrapping::warn(op, &values, [lines.axis.line_len(), lines.inner], shown);
        with_operator!(values, op, |items, operator| scan_items(lines, items, operator, exclusive))
    })
}

pub fn reduce(job: &AxisJob, op: Op) -> Result<()> {
    run_along(
        job,
        if job.axis.is_some() { Extent::Dropped } else { Extent::Of(1) },
        |lines, values| {
            let (len, what) =
                (lines.axis.line_len(), if job.axis.is_some() { "axis" } else { "input" });
            ensure!(
                len > 0 || matches!(op, Op::Sum),
                "the {what} is empty, so it has no minimum or maximum"
            );
            wrapping::warn(op, &values, [len, lines.inner], Sums::Last);
            with_operator!(values, op, |items, operator| reduce_items(lines, items, operator))
        },
    )
}

pub fn sort(job: &AxisJob, descending: bool, indices: bool) -> Result<()> {
    let order = if descending { Order::Descending } else { Order::Ascending };
    run_along(job, Extent::Same, |lines, values| match indices {
        true => with_items!(values, |items| argsort_items(lines, items, order)),
        false => with_items!(values, |items| sort_items(lines, items, order)),
    })
}

pub fn top(job: &AxisJob, k: usize, smallest: bool, indices: bool) -> Result<()> {
    let order = if smallest { Order::Ascending } else { Order::Descending };
    run_along(job, Extent::Of(k), |lines, values| {
        with_items!(values, |items| top_items(lines, items, (k, order), indices))
    })
}

pub fn devices() -> Result<()> {
    let gpus = match Device::list() {
        Err(absence @ warpwise::Error::NoGpu { .. }) => {
            tell(format_args!("{absence}; commands run on the emulator"));
            Vec::new()
        }
        gpus => gpus?,
    };
    for gpu in gpus {
        let (major, minor) = gpu.compute_capability;
        let gibibytes = gpu.memory_bytes as f64 / f64::from(1 << 30);
        writeln!(
            io::stdout(),
            "cuda:{}\t{}\tsm_{major}{minor}\t{} multiprocessors\t{gibibytes:.1} GiB",
            gpu.index,
            gpu.name,
            gpu.multiprocessors
        )?;
    }
    Ok(())
}

/// Reads the input, computes, and writes the result.
pub fn run(job: &Job, compute: impl FnOnce(&Stream, Values) -> Result<Values>) -> Result<()> {
    let (stream, values) = load(job)?;
    let results = compute(&stream, values)?;
    finish(job, stream, results.into())
}

pub fn load(job: &Job) -> Result<(Stream, Values)> {
    let (device, values) = job.device.open_during(|| files::read(&job.source))?;
    Ok((device.stream()?, values))
}

/// [`run`], for a command that takes `--axis`.
fn run_along(
    AxisJob { axis: number, job }: &AxisJob,
    extent: Extent,
    compute: impl FnOnce(Lines<'_>, Values) -> Result<Values>,
) -> Result<()> {
    let dimensions = if number.is_some() { Dimensions::Any } else { Dimensions::OneWithoutAxis };
    let (device, (Array { values, mut shape }, axis)) = job.device.open_during(|| {
        let array = files::read_array(&job.source, dimensions)?;
        let axis = Axis::new(&array.shape, number.unwrap_or(0)).context("bad --axis")?;
        Ok((array, axis))
    })?;
    let (stream, index) =
        (device.stream()?, number.unwrap_or(0).rem_euclid(shape.len() as isize) as usize);
    let values = compute(
        Lines { stream: &stream, axis, inner: shape[index + 1..].iter().product() },
        values,
    )?;
    match extent {
        Extent::Same => {}
        Extent::Of(len) => shape[index] = len,
        Extent::Dropped => _ = shape.remove(index),
    }
    finish(job, stream, Array { values, shape })
}

fn finish(job: &Job, stream: Stream, results: Array) -> Result<()> {
    // Closing a GPU takes 70 ms.
    rayon::join(
        || files::write_array(job.output.as_deref(), &results.values, &results.shape),
        || drop(stream),
    )
    .0
}

// A whole array has plans of its own, whose float sums are grouped differently.
fn scan_items<T: Number, O>(
    Lines { stream, axis, .. }: Lines<'_>,
    items: Vec<T>,
    operator: O,
    exclusive: bool,
) -> Result<Values>
where
    O: AxisOperator<T, Output: Number>,
{
    let input = upload(stream, items)?;
    let mut output = Buffer::zeroed(stream, input.len())?;
    match (axis.lines(), exclusive) {
        (1, true) => Scan::new(stream, operator, input.len())?.exclusive(&input, &mut output),
        (1, false) => Scan::new(stream, operator, input.len())?.inclusive(&input, &mut output),
        (_, true) => AxisScan::new(stream, operator, axis)?.exclusive(&input, &mut output),
        (_, false) => AxisScan::new(stream, operator, axis)?.inclusive(&input, &mut output),
    }?;
    Ok(Number::wrap(output.to_vec()?))
}

fn reduce_items<T: Number, O>(
    Lines { stream, axis, .. }: Lines<'_>,
    items: Vec<T>,
    operator: O,
) -> Result<Values>
where
    O: AxisOperator<T, Output: Number>,
{
    let (input, mut output) = (upload(stream, items)?, Buffer::zeroed(stream, axis.lines())?);
    match axis.lines() {
        1 => Reduce::new(stream, operator, input.len())?.run_into(&input, &mut output),
        _ => AxisReduce::new(stream, operator, axis)?.run(&input, &mut output),
    }?;
    Ok(Number::wrap(output.to_vec()?))
}

fn sort_items<T: Number>(
    Lines { stream, axis, .. }: Lines<'_>,
    mut items: Vec<T>,
    order: Order,
) -> Result<Values> {
    let mut keys = Buffer::from_slice(stream, &items)?;
    AxisSort::new(stream, axis)?.run_in_place(&mut keys, order)?;
    keys.as_slice().copy_to_host(&mut items)?;
    Ok(T::wrap(items))
}

fn argsort_items<T: Number>(
    Lines { stream, axis, .. }: Lines<'_>,
    items: Vec<T>,
    order: Order,
) -> Result<Values> {
    let keys = upload(stream, items)?;
    let mut indices = Buffer::zeroed(stream, keys.len())?;
    AxisArgsort::new(stream, axis)?.run(&keys, &mut indices, order)?;
    signed(&indices)
}

fn top_items<T: Number>(
    Lines { stream, axis, .. }: Lines<'_>,
    items: Vec<T>,
    (k, order): (usize, Order),
    wants_indices: bool,
) -> Result<Values> {
    let (mut plan, input) = (AxisTopK::new(stream, axis, k)?, upload(stream, items)?);
    if wants_indices {
        let mut indices = Buffer::zeroed(stream, axis.lines() * k)?;
        plan.indices(&input, &mut indices, order)?;
        return signed(&indices);
    }
    let mut values = Buffer::zeroed(stream, axis.lines() * k)?;
    plan.values(&input, &mut values, order)?;
    Ok(T::wrap(values.to_vec()?))
}

/// NumPy's indices and counts are signed.
pub fn signed(numbers: &Buffer<u64>) -> Result<Values> {
    Ok(Values::I64(bytemuck::cast_vec(numbers.to_vec()?)))
}

/// Frees the host's copy, so that it and the result never take memory together.
pub fn upload<T: Number>(stream: &Stream, items: Vec<T>) -> warpwise::Result<Buffer<T>> {
    Buffer::from_slice(stream, &items)
}
