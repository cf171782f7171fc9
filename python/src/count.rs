//! Runs, set flags and histograms.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use warpwise::{FlagIndices, Histogram, RunLengths};

use crate::array::Array;
use crate::dtype::{DType, with_type};
use crate::error::Result;
use crate::moves::{cast, dense};

#[pyfunction]
pub fn run_lengths(py: Python<'_>, array: &Array) -> Result<(Array, Array)> {
    let (keys, len) = (dense(py, array)?, array.size());
    let (firsts, lengths) =
        (keys.beside(py, &[len], keys.dtype)?, keys.beside(py, &[len], DType::I64)?);
    let runs = with_type!(keys.dtype, K => {
        keys.with_scratch(py, RunLengths::<K, u64>::scratch_bytes(keys.device(), len)?, |scratch| {
            let mut plan = RunLengths::<K, u64>::new_in(scratch, len)?;
            plan.run(keys.items()?, firsts.items_mut()?, lengths.items_mut()?)?;
            plan.count()
        })?
    });
    Ok((firsts.part(0, runs)?, lengths.part(0, runs)?))
}

#[pyfunction]
pub fn flag_indices(py: Python<'_>, array: &Array) -> Result<Array> {
    let (flags, len) = (cast(py, array, DType::Bool)?, array.size());
    let indices = flags.beside(py, &[len], DType::I64)?;
    let bytes = FlagIndices::<u64>::scratch_bytes(flags.device(), len)?;
    let count = flags.with_scratch(py, bytes, |scratch| {
        let mut plan = FlagIndices::<u64>::new_in(scratch, len)?;
        plan.run(flags.items()?, indices.items_mut()?)?;
        plan.count()
    })?;
    indices.part(0, count)
}

#[pyfunction]
pub fn count_integers(py: Python<'_>, array: &Array, bins: usize) -> Result<Array> {
    let (items, counts) = (dense(py, array)?, array.beside(py, &[bins], DType::I64)?);
    with_type!(
        items.dtype,
        T in [Bool | U8: u8, U16: u16, U32: u32, U64: u64, I8: i8, I16: i16, I32: i32, I64: i64]
        => items.with_scratch(py, Histogram::<T>::scratch_bytes(items.device(), bins)?, |scratch| {
            Histogram::<T>::integers_in(scratch, 0, bins)?.run(items.items()?, counts.items_mut()?)
        })?,
        else return Err(PyTypeError::new_err("the items are not integers").into())
    );
    Ok(counts)
}

#[pyfunction]
pub fn count_between(py: Python<'_>, array: &Array, edges: Vec<f64>) -> Result<Array> {
    let (items, bins) = (dense(py, array)?, edges.len().saturating_sub(1));
    let counts = items.beside(py, &[bins], DType::I64)?;
    with_type!(items.dtype, T => {
        items.with_scratch(py, Histogram::<T>::scratch_bytes(items.device(), bins)?, |scratch| {
            Histogram::<T>::with_edges_in(scratch, &edges)?.run(items.items()?, counts.items_mut()?)
        })?
    });
    Ok(counts)
}
