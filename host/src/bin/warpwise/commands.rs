//! `scan`, `reduce`, `sort`, `top` and `devices`, and what all commands on data share.

use std::io::{self, Write};

use anyhow::{Context, Result, ensure};
use bytemuck::Zeroable;
use warpwise::__private::{Offload, ScanKind};
use warpwise::{
    Axis, AxisArgsort, AxisOperator, AxisReduce, AxisScan, AxisSort, AxisTopK, Buffer, Device, Max,
    Min, Order, Scan, Stream, Sum, WideningSum,
};

use crate::files::{self, Dimensions};
use crate::job::{AxisJob, Job, Op};
use crate::message::tell;
use crate::site::{self, Effort};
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
    offload: &'a Offload,
    axis: Axis,
    /// The distance between the items of a line.
    inner: usize,
}

impl Lines<'_> {
    /// Only then can the work go in pieces.
    fn are_one(self) -> bool {
        self.axis.lines() == 1
    }

    /// Has `work` leave its results on the device, so that the input can be freed before they come to the
    /// host. It is `None` if the work has to go in pieces.
    fn whole<R>(self, work: impl FnOnce(&Stream) -> warpwise::Result<R>) -> Result<Option<R>> {
        Ok(if self.are_one() {
            self.offload.if_it_fits(work)?
        } else {
            Some(work(self.offload.stream())?)
        })
    }
}

/// What becomes of the axis in the result.
#[derive(Clone, Copy)]
enum Extent {
    Same,
    Of(usize),
    Dropped,
}

pub fn scan(job: &AxisJob, op: Op, exclusive: bool) -> Result<()> {
    run_along(job, (Effort::Scan, Extent::Same), |lines, values| {
        let shown = if exclusive { Sums::AllButLast } else { Sums::All };
        wrapping::warn(op, &values, [lines.axis.line_len(), lines.inner], shown);
        with_operator!(values, op, |items, operator| scan_items(lines, items, operator, exclusive))
    })
}

pub fn reduce(job: &AxisJob, op: Op) -> Result<()> {
    run_along(
        job,
        (Effort::Reduce, if job.axis.is_some() { Extent::Dropped } else { Extent::Of(1) }),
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
    let effort = if indices { Effort::Argsort } else { Effort::Sort };
    run_along(job, (effort, Extent::Same), |lines, values| match indices {
        true => with_items!(values, |items| argsort_items(lines, items, order)),
        false => with_items!(values, |items| sort_items(lines, items, order)),
    })
}

pub fn top(job: &AxisJob, k: usize, smallest: bool, indices: bool) -> Result<()> {
    let order = if smallest { Order::Ascending } else { Order::Descending };
    run_along(job, (Effort::Top { k }, Extent::Of(k)), |lines, values| {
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
pub fn run(
    job: &Job,
    effort: Effort,
    compute: impl FnOnce(&Offload, Values) -> Result<Values>,
) -> Result<()> {
    let (offload, values) = load(job, effort)?;
    let results = compute(&offload, values)?;
    finish(job, offload, results.into())
}

pub fn load(job: &Job, effort: Effort) -> Result<(Offload, Values)> {
    let (device, values) = job.device.open_during(|| files::read(&job.source))?;
    Ok((site::open(device, job, &values, effort)?, values))
}

/// [`run`], for a command that takes `--axis`.
fn run_along(
    AxisJob { axis: number, job }: &AxisJob,
    (effort, extent): (Effort, Extent),
    compute: impl FnOnce(Lines<'_>, Values) -> Result<Values>,
) -> Result<()> {
    let dimensions = if number.is_some() { Dimensions::Any } else { Dimensions::OneWithoutAxis };
    let (device, (Array { values, mut shape }, axis)) = job.device.open_during(|| {
        let array = files::read_array(&job.source, dimensions)?;
        let axis = Axis::new(&array.shape, number.unwrap_or(0)).context("bad --axis")?;
        Ok((array, axis))
    })?;
    let offload = site::open(device, job, &values, effort)?;
    let index = number.unwrap_or(0).rem_euclid(shape.len() as isize) as usize;
    let values = compute(
        Lines { offload: &offload, axis, inner: shape[index + 1..].iter().product() },
        values,
    )?;
    match extent {
        Extent::Same => {}
        Extent::Of(len) => shape[index] = len,
        Extent::Dropped => _ = shape.remove(index),
    }
    finish(job, offload, Array { values, shape })
}

fn finish(job: &Job, offload: Offload, results: Array) -> Result<()> {
    // Closing a GPU takes 70 ms.
    rayon::join(
        || files::write_array(job.output.as_deref(), &results.values, &results.shape),
        || drop(offload),
    )
    .0
}

// A whole array has plans of its own, whose float sums are grouped differently.
fn scan_items<T: Number, O>(
    lines: Lines<'_>,
    items: Vec<T>,
    operator: O,
    exclusive: bool,
) -> Result<Values>
where
    O: AxisOperator<T, Output: Number>,
{
    let whole = lines.whole(|stream| {
        let (len, axis) = (items.len(), lines.axis);
        let mut output = Buffer::zeroed(stream, len)?;
        let input = Buffer::from_slice(stream, &items)?;
        match (lines.are_one(), exclusive) {
            (true, true) => Scan::new(stream, operator, len)?.exclusive(&input, &mut output),
            (true, false) => Scan::new(stream, operator, len)?.inclusive(&input, &mut output),
            (false, true) => AxisScan::new(stream, operator, axis)?.exclusive(&input, &mut output),
            (false, false) => AxisScan::new(stream, operator, axis)?.inclusive(&input, &mut output),
        }?;
        Ok(output)
    })?;
    let Some(output) = whole else {
        let kind = if exclusive { ScanKind::Exclusive } else { ScanKind::Inclusive };
        return Ok(Number::wrap(lines.offload.scan(&items, operator, kind)?));
    };
    drop(items);
    Ok(Number::wrap(output.to_vec()?))
}

fn reduce_items<T: Number, O>(lines: Lines<'_>, items: Vec<T>, operator: O) -> Result<Values>
where
    O: AxisOperator<T, Output: Number>,
{
    if lines.are_one() {
        let total = lines.offload.reduce(&items, operator)?;
        return Ok(Number::wrap(vec![total.unwrap_or_else(O::Output::zeroed)]));
    }
    let (stream, axis) = (lines.offload.stream(), lines.axis);
    let (input, mut output) = (upload(stream, items)?, Buffer::zeroed(stream, axis.lines())?);
    AxisReduce::new(stream, operator, axis)?.run(&input, &mut output)?;
    Ok(Number::wrap(output.to_vec()?))
}

fn sort_items<T: Number>(lines: Lines<'_>, mut items: Vec<T>, order: Order) -> Result<Values> {
    if lines.are_one() {
        lines.offload.sort(&mut items, order)?;
    } else {
        let stream = lines.offload.stream();
        let mut keys = Buffer::from_slice(stream, &items)?;
        AxisSort::new(stream, lines.axis)?.run_in_place(&mut keys, order)?;
        keys.as_slice().copy_to_host(&mut items)?;
    }
    Ok(T::wrap(items))
}

fn argsort_items<T: Number>(lines: Lines<'_>, items: Vec<T>, order: Order) -> Result<Values> {
    let whole = lines.whole(|stream| {
        let (mut plan, mut indices) =
            (AxisArgsort::new(stream, lines.axis)?, Buffer::zeroed(stream, items.len())?);
        plan.run(&Buffer::from_slice(stream, &items)?, &mut indices, order)?;
        Ok(indices)
    })?;
    let Some(indices) = whole else { return Ok(signed(lines.offload.argsort(&items, order)?)) };
    drop(items);
    Ok(signed(indices.to_vec()?))
}

fn top_items<T: Number>(
    lines: Lines<'_>,
    items: Vec<T>,
    (k, order): (usize, Order),
    wants_indices: bool,
) -> Result<Values> {
    if lines.are_one() {
        let (values, indices) = lines.offload.top_k(&items, k, order.into())?;
        return Ok(if wants_indices { signed(indices) } else { T::wrap(values) });
    }
    let (stream, axis) = (lines.offload.stream(), lines.axis);
    let (mut plan, input) = (AxisTopK::new(stream, axis, k)?, upload(stream, items)?);
    if wants_indices {
        let mut indices = Buffer::zeroed(stream, axis.lines() * k)?;
        plan.indices(&input, &mut indices, order)?;
        return Ok(signed(indices.to_vec()?));
    }
    let mut values = Buffer::zeroed(stream, axis.lines() * k)?;
    plan.values(&input, &mut values, order)?;
    Ok(T::wrap(values.to_vec()?))
}

/// NumPy's indices and counts are signed.
pub fn signed(numbers: Vec<u64>) -> Values {
    Values::I64(bytemuck::cast_vec(numbers))
}

/// Frees the host's copy, so that it and the result never take memory together.
fn upload<T: Number>(stream: &Stream, items: Vec<T>) -> warpwise::Result<Buffer<T>> {
    Buffer::from_slice(stream, &items)
}
