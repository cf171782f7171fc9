//! Copies, casts and moves by index.

use pyo3::prelude::*;
use warpwise::{Gather, Scatter};

use crate::array::Array;
use crate::device::Queue;
use crate::dtype::{DType, with_type, with_width};
use crate::error::{Result, require};

#[pyfunction]
pub fn empty(queue: &Bound<'_, Queue>, shape: Vec<usize>, dtype: DType) -> Result<Array> {
    Array::new(queue, &shape, dtype)
}

#[pyfunction]
pub fn iota(queue: &Bound<'_, Queue>, len: usize) -> Result<Array> {
    let indices = Array::new(queue, &[len], DType::I64)?;
    queue.py().detach(|| indices.items_mut::<i64>()?.iota())?;
    Ok(indices)
}

#[pyfunction]
#[pyo3(signature = (target, source, mask = None))]
pub fn assign(py: Python<'_>, target: &Array, source: &Array, mask: Option<&Array>) -> Result<()> {
    require(target.is_dense() && target.dtype == source.dtype, "the target does not suit")?;
    let mask = mask.map(|mask| dense(py, mask)).transpose()?;
    Ok(py.detach(|| {
        with_width!(source.dtype, T => match &mask {
            None if source.is_dense() => target.items_mut::<T>()?.copy_from(source.items()?),
            _ => {
                let mask = mask.as_ref().map(Array::items).transpose()?;
                source.strided::<T>().copy_to(target.items_mut()?, mask)
            }
        })
    })?)
}

#[pyfunction]
pub fn copy(py: Python<'_>, array: &Array) -> Result<Array> {
    let copy = array.beside(py, &array.shape, array.dtype)?;
    assign(py, &copy, array, None).map(|()| copy)
}

/// The array, or a copy if it is not in C order.
pub fn dense(py: Python<'_>, array: &Array) -> Result<Array> {
    if array.is_dense() { Ok(array.clone()) } else { copy(py, array) }
}

#[pyfunction]
pub fn reshape(py: Python<'_>, array: &Array, shape: Vec<usize>) -> Result<Array> {
    let size = shape.iter().try_fold(1, |size: usize, &extent| size.checked_mul(extent));
    require(size == Some(array.size()), "the shape has another number of items")?;
    Ok(dense(py, array)?.with_shape(shape.into()))
}

/// The result is in C order.
#[pyfunction]
pub fn cast(py: Python<'_>, array: &Array, dtype: DType) -> Result<Array> {
    if array.dtype == dtype {
        return dense(py, array);
    }
    let cast = array.beside(py, &array.shape, dtype)?;
    if dtype == DType::Bool {
        py.detach(
            || with_type!(array.dtype, T => array.strided::<T>().test_to(cast.items_mut()?)),
        )?;
    } else {
        let array = dense(py, array)?;
        py.detach(|| {
            with_type!(array.dtype, T => with_type!(dtype, U => {
                cast.items_mut::<U>()?.cast_from(array.items::<T>()?)
            }))
        })?;
    }
    Ok(cast)
}

/// Indices or offsets of 64 bits, which the plans take as unsigned. A negative one is then too great.
pub fn as_indices(py: Python<'_>, array: &Array) -> Result<Array> {
    cast(py, array, if array.dtype == DType::U64 { DType::U64 } else { DType::I64 })
}

#[pyfunction]
pub fn gather(py: Python<'_>, array: &Array, indices: &Array, check: bool) -> Result<Array> {
    let (array, indices) = (dense(py, array)?, as_indices(py, indices)?);
    let picked = array.beside(py, &indices.shape, array.dtype)?;
    with_width!(array.dtype, T => {
        array.with_scratch(py, Gather::<T>::scratch_bytes(array.device())?, |scratch| {
            let mut plan = Gather::<T>::new_in(scratch)?;
            plan.defer_checks(!check);
            plan.run(array.items()?, indices.items::<u64>()?, picked.items_mut()?)
        })?
    });
    Ok(picked)
}

#[pyfunction]
pub fn scatter(py: Python<'_>, target: &Array, indices: &Array, source: &Array) -> Result<()> {
    require(target.is_dense() && target.dtype == source.dtype, "the target does not suit")?;
    let (source, indices, len) = (dense(py, source)?, as_indices(py, indices)?, target.size());
    with_width!(source.dtype, T => {
        source.with_scratch(py, Scatter::<T>::scratch_bytes(source.device(), len)?, |scratch| {
            let mut plan = Scatter::<T>::new_in(scratch, len)?;
            plan.defer_checks(true);
            plan.run(source.items()?, indices.items::<u64>()?, target.items_mut()?)
        })
    })
}
