//! `scan`, `reduce`, `sort` and `devices`, and what all commands on data share.

use std::io::{self, Write};

use anyhow::{Context, Result};
use warpwise::{
    Argsort, Buffer, Device, Max, Min, Operator, Order, Reduce, Scan, Sort, Stream, Sum,
    WideningSum,
};

use crate::files;
use crate::job::{Job, Op};
use crate::message::tell;
use crate::values::{Number, Values, with_items};

/// Evaluates the body with the items and the operator that `op` means for them. As in NumPy, sums
/// of 32-bit integers are 64 bits wide.
macro_rules! with_operator {
    ($values:expr, $op:expr, |$items:ident, $operator:ident| $body:expr) => {
        match ($op, $values) {
            (Op::Sum, Values::U32($items)) => with_operator!($operator = WideningSum, $body),
            (Op::Sum, Values::I32($items)) => with_operator!($operator = WideningSum, $body),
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

pub fn scan(job: &Job, op: Op, exclusive: bool) -> Result<()> {
    run(job, |stream, values| {
        let shown = if exclusive { Sums::AllButLast } else { Sums::All };
        warn_of_wrapping(op, &values, shown);
        with_operator!(values, op, |items, operator| scan_items(stream, items, operator, exclusive))
    })
}

pub fn reduce(job: &Job, op: Op) -> Result<()> {
    run(job, |stream, values| {
        warn_of_wrapping(op, &values, Sums::Last);
        with_operator!(values, op, |items, operator| reduce_items(stream, &items, operator))
    })
}

pub fn sort(job: &Job, descending: bool, indices: bool) -> Result<()> {
    let order = if descending { Order::Descending } else { Order::Ascending };
    run(job, |stream, values| match indices {
        true => with_items!(values, |items| argsort_items(stream, items, order)),
        false => with_items!(values, |items| sort_items(stream, items, order)),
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
    // Closing a GPU takes 70 ms.
    rayon::join(|| files::write(job.output.as_deref(), &results), || drop(stream)).0
}

pub fn load(job: &Job) -> Result<(Stream, Values)> {
    let (device, values) = job.device.open_during(|| files::read(&job.source))?;
    Ok((device.stream()?, values))
}

fn scan_items<T: Number, O>(
    stream: &Stream,
    items: Vec<T>,
    operator: O,
    exclusive: bool,
) -> Result<Values>
where
    O: Operator<T, Output: Number>,
{
    let input = upload(stream, items)?;
    let mut output = Buffer::zeroed(stream, input.len())?;
    let mut scan = Scan::new(stream, operator, input.len())?;
    if exclusive {
        scan.exclusive(&input, &mut output)?;
    } else {
        scan.inclusive(&input, &mut output)?;
    }
    Ok(Number::wrap(output.to_vec()?))
}

fn reduce_items<T: Number, O>(stream: &Stream, items: &[T], operator: O) -> Result<Values>
where
    O: Operator<T, Output: Number, Reduced: Into<Option<O::Output>>>,
{
    let result =
        Reduce::new(stream, operator, items.len())?.run(&Buffer::from_slice(stream, items)?)?;
    let result = result.into().context("the input is empty, so it has no minimum or maximum")?;
    Ok(Number::wrap(vec![result]))
}

fn sort_items<T: Number>(stream: &Stream, mut items: Vec<T>, order: Order) -> Result<Values> {
    let mut keys = Buffer::from_slice(stream, &items)?;
    Sort::new(stream, keys.len())?.run_in_place(&mut keys, order)?;
    keys.as_slice().copy_to_host(&mut items)?;
    Ok(T::wrap(items))
}

fn argsort_items<T: Number>(stream: &Stream, items: Vec<T>, order: Order) -> Result<Values> {
    let keys = upload(stream, items)?;
    let mut indices = Buffer::<u64>::zeroed(stream, keys.len())?;
    Argsort::new(stream, keys.len())?.run(&keys, &mut indices, order)?;
    // NumPy's indices are signed.
    Ok(Values::I64(bytemuck::cast_vec(indices.to_vec()?)))
}

/// Frees the host's copy, so that it and the result never take memory together.
pub fn upload<T: Number>(stream: &Stream, items: Vec<T>) -> warpwise::Result<Buffer<T>> {
    Buffer::from_slice(stream, &items)
}

/// Which running sums a command prints.
#[derive(Clone, Copy)]
enum Sums {
    All,
    AllButLast,
    Last,
}

fn warn_of_wrapping(op: Op, values: &Values, shown: Sums) {
    let wrapped = match (op, values) {
        (Op::Sum, Values::U64(items)) => wraps(items, shown),
        (Op::Sum, Values::I64(items)) => wraps(items, shown),
        _ => false,
    };
    if wrapped {
        tell(
            "warning: the sum does not fit 64 bits and has wrapped; --dtype f64 would round it instead",
        );
    }
}

fn wraps<T: Copy + Into<i128> + TryFrom<i128>>(items: &[T], shown: Sums) -> bool {
    let mut sums = items.iter().scan(0, |sum: &mut i128, &item| {
        *sum += item.into();
        Some(*sum)
    });
    let overflows = |sum: i128| T::try_from(sum).is_err();
    match shown {
        Sums::All => sums.any(overflows),
        Sums::AllButLast => sums.take(items.len().saturating_sub(1)).any(overflows),
        Sums::Last => sums.last().is_some_and(overflows),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_printed_sum_counts_as_wrapped() {
        let check = |items: &[i64]| {
            [Sums::All, Sums::AllButLast, Sums::Last].map(|shown| wraps(items, shown))
        };
        assert_eq!(check(&[]), [false, false, false]);
        assert_eq!(check(&[i64::MAX, 0]), [false, false, false]);
        assert_eq!(check(&[i64::MAX, 1]), [true, false, true]);
        assert_eq!(check(&[i64::MIN, -1, 1]), [true, true, false]);
        assert!(wraps(&[u64::MAX, 1], Sums::Last));
    }
}
