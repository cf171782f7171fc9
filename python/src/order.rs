//! Sorts, top-k, searches and quantiles.

use std::ops::RangeInclusive;

use pyo3::prelude::*;
use warpwise::__private::{Query, Rule};
use warpwise::{
    AxisArgsort, AxisSort, AxisTopK, Element, FloatOrder, Index, Kth, Order, Search,
    SegmentedArgsort, SegmentedSort, SegmentedTopK,
};

use crate::array::Array;
use crate::dtype::{DType, with_type};
use crate::error::{Result, require};
use crate::moves::{as_indices, cast, dense};

/// Such lines take several passes, and widening their indices afterwards costs less than moving wide
/// ones in each. With fewer items than this, the launch would cost more.
const NARROW_LINES: RangeInclusive<usize> = 1 << 16..=u32::MAX as usize;
const MIN_NARROW_ITEMS: usize = 1 << 21;

/// The sorted items, and where each was. Either is there if it was asked for.
type Sorted = (Option<Array>, Option<Array>);

pub fn order(is_descending: bool) -> Order {
    if is_descending { Order::Descending } else { Order::Ascending }
}

fn outputs(
    py: Python<'_>,
    keys: &Array,
    (values, indices): (bool, bool),
    index: DType,
) -> Result<Sorted> {
    let output =
        |is_wanted: bool, dtype| is_wanted.then(|| keys.beside(py, &keys.shape, dtype)).transpose();
    Ok((output(values, keys.dtype)?, output(indices, index)?))
}

#[pyfunction]
pub fn sort(
    py: Python<'_>,
    array: &Array,
    axis: usize,
    descending: bool,
    wanted: (bool, bool),
) -> Result<Sorted> {
    let keys = dense(py, array)?;
    if keys.size() >= MIN_NARROW_ITEMS && NARROW_LINES.contains(&keys.axis(axis)?.line_len()) {
        let sorted = outputs(py, &keys, wanted, DType::U32)?;
        with_type!(keys.dtype, K => sort_as::<K, u32>(py, &keys, axis, &sorted, order(descending)))?;
        return Ok((sorted.0, sorted.1.map(|indices| cast(py, &indices, DType::I64)).transpose()?));
    }
    let sorted = outputs(py, &keys, wanted, DType::I64)?;
    with_type!(keys.dtype, K => sort_as::<K, u64>(py, &keys, axis, &sorted, order(descending)))?;
    Ok(sorted)
}

fn sort_as<K: Element, I: Index>(
    py: Python<'_>,
    keys: &Array,
    axis: usize,
    sorted: &Sorted,
    order: Order,
) -> Result<()> {
    let (device, axis) = (keys.device(), keys.axis(axis)?);
    match sorted {
        (None, None) => Ok(()),
        (Some(values), None) => {
            keys.with_scratch(py, AxisSort::<K>::scratch_bytes(device, axis)?, |scratch| {
                let mut plan = AxisSort::<K>::new_in(scratch, axis)?;
                plan.set_float_order(FloatOrder::NansLast)?;
                plan.run(keys.items()?, values.items_mut()?, order)
            })
        }
        (values, Some(indices)) => {
            keys.with_scratch(py, AxisArgsort::<K, I>::scratch_bytes(device, axis)?, |scratch| {
                let mut plan = AxisArgsort::<K, I>::new_in(scratch, axis)?;
                plan.set_float_order(FloatOrder::NansLast)?;
                match values {
                    Some(values) => plan.run_with_keys(
                        keys.items()?,
                        values.items_mut()?,
                        indices.items_mut()?,
                        order,
                    ),
                    None => plan.run(keys.items()?, indices.items_mut()?, order),
                }
            })
        }
    }
}

#[pyfunction]
pub fn segment_sort(
    py: Python<'_>,
    array: &Array,
    offsets: (PyRef<'_, Array>, bool),
    descending: bool,
    with_indices: bool,
) -> Result<(Array, Option<Array>)> {
    let (offsets, check) = offsets;
    let (keys, offsets, order) = (dense(py, array)?, as_indices(py, &offsets)?, order(descending));
    let (device, len, segments) = (keys.device(), keys.size(), offsets.size().saturating_sub(1));
    let values = keys.beside(py, &keys.shape, keys.dtype)?;
    let indices = with_indices.then(|| keys.beside(py, &keys.shape, DType::I64)).transpose()?;
    with_type!(keys.dtype, K => match &indices {
        None => {
            let bytes = SegmentedSort::<K>::scratch_bytes(device, len, segments)?;
            keys.with_scratch(py, bytes, |scratch| {
                let mut plan = SegmentedSort::<K>::new_in(scratch, len, segments)?;
                plan.set_float_order(FloatOrder::NansLast)?;
                plan.defer_checks(!check);
                plan.run(keys.items()?, offsets.items::<u64>()?, values.items_mut()?, order)
            })?
        }
        Some(indices) => {
            let bytes = SegmentedArgsort::<K, u64>::scratch_bytes(device, len, segments)?;
            keys.with_scratch(py, bytes, |scratch| {
                let mut plan = SegmentedArgsort::<K, u64>::new_in(scratch, len, segments)?;
                plan.set_float_order(FloatOrder::NansLast)?;
                plan.defer_checks(!check);
                let (values, indices) = (values.items_mut()?, indices.items_mut()?);
                plan.run_with_keys(keys.items()?, offsets.items::<u64>()?, values, indices, order)
            })?
        }
    });
    Ok((values, indices))
}

#[pyfunction]
pub fn top_k(
    py: Python<'_>,
    array: &Array,
    axis: usize,
    k: usize,
    largest: bool,
) -> Result<(Array, Array)> {
    let (keys, lines, mut shape) = (dense(py, array)?, array.axis(axis)?, array.shape.clone());
    shape[axis] = k;
    with_type!(keys.dtype, K => {
        let bytes = AxisTopK::<K>::scratch_bytes(keys.device(), lines, k)?;
        let values = keys.beside(py, &shape, keys.dtype)?;
        let indices = keys.beside(py, &shape, DType::I64)?;
        keys.with_scratch(py, bytes, |scratch| {
            let mut plan = AxisTopK::<K>::new_in(scratch, lines, k)?;
            plan.set_float_order(FloatOrder::Values)?;
            plan.run(keys.items()?, values.items_mut()?, indices.items_mut()?, order(largest))
        })?;
        Ok((values, indices))
    })
}

/// The outputs have a row for each segment, and are filled already.
#[pyfunction]
pub fn segment_top_k(
    py: Python<'_>,
    array: &Array,
    offsets: (PyRef<'_, Array>, bool),
    values: &Array,
    indices: &Array,
    largest: bool,
) -> Result<()> {
    require(values.shape.len() == 2, "the outputs have no rows")?;
    let (offsets, check) = offsets;
    let (keys, offsets) = (dense(py, array)?, as_indices(py, &offsets)?);
    let (len, segments, k) = (keys.size(), values.shape[0], values.shape[1]);
    with_type!(keys.dtype, K => {
        let bytes = SegmentedTopK::<K>::scratch_bytes(keys.device(), len, segments, k)?;
        keys.with_scratch(py, bytes, |scratch| {
            let mut plan = SegmentedTopK::<K>::new_in(scratch, len, segments, k)?;
            plan.set_float_order(FloatOrder::Values)?;
            plan.defer_checks(!check);
            let (values, indices) = (values.items_mut()?, indices.items_mut()?);
            plan.run(keys.items()?, offsets.items::<u64>()?, values, indices, order(largest))
        })
    })
}

#[pyfunction]
pub fn search(py: Python<'_>, keys: &Array, queries: &Array, upper: bool) -> Result<Array> {
    let (keys, queries) = (dense(py, keys)?, cast(py, queries, keys.dtype)?);
    let (len, places) = (keys.size(), keys.beside(py, &queries.shape, DType::I64)?);
    with_type!(keys.dtype, K => {
        keys.with_scratch(py, Search::<K, u64>::scratch_bytes(keys.device(), len)?, |scratch| {
            let mut plan = Search::<K, u64>::new_in(scratch, len)?;
            plan.set_float_order(FloatOrder::Values);
            let (keys, queries, places) = (keys.items()?, queries.items()?, places.items_mut()?);
            match upper {
                true => plan.upper_bound(keys, queries, places, Order::Ascending),
                false => plan.lower_bound(keys, queries, places, Order::Ascending),
            }
        })?
    });
    Ok(places)
}

#[pyfunction]
pub fn kth(py: Python<'_>, array: &Array, places: Vec<usize>) -> Result<Array> {
    let (keys, found) = (dense(py, array)?, array.beside(py, &[places.len()], array.dtype)?);
    with_type!(keys.dtype, K => {
        keys.with_scratch(py, Kth::<K>::scratch_bytes(keys.device(), keys.size())?, |scratch| {
            Kth::<K>::new_in(scratch, keys.size())?.run(keys.items()?, &places, found.items_mut()?)
        })?
    });
    Ok(found)
}

#[pyfunction]
pub fn blend(
    py: Python<'_>,
    sorted: &Array,
    axis: usize,
    queries: Vec<(usize, [u64; 2], f64)>,
    dtype: DType,
) -> Result<Array> {
    const RULES: [Rule; 4] = [Rule::Low, Rule::FromLow, Rule::FromHigh, Rule::Mean];
    require(queries.iter().all(|&(rule, ..)| rule < RULES.len()), "there is no such rule")?;
    let query =
        |(rule, places, weight): (usize, _, _)| Query { places, weight, rule: RULES[rule] as u64 };
    let queries: Vec<_> = queries.into_iter().map(query).collect();
    let (sorted, axis) = (dense(py, sorted)?, sorted.axis(axis)?);
    let table = sorted.beside(py, &[size_of_val(&queries[..])], DType::U8)?;
    let results = sorted.beside(py, &[queries.len(), axis.lines()], dtype)?;
    py.detach(|| {
        with_type!(sorted.dtype, T => with_type!(dtype, U => warpwise::__private::blend::<T, U>(
            (sorted.items()?, axis),
            (&queries, table.items_mut()?),
            results.items_mut()?,
        )))
    })?;
    Ok(results)
}
