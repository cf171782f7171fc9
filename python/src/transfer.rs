//! How arrays come in and go back: through DLPack, or to and from the host.

use std::slice;

use bytemuck::{Pod, try_cast_slice};
use dlpark::ffi::DLManagedTensor;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyTuple};
use warpwise::__private::write;

use crate::array::Array;
use crate::device::Queue;
use crate::dtype::DType;
use crate::error::{Result, require};
use crate::moves::{copy, dense};

/// The capsule is not consumed, so it frees its tensor when the `owner`, which holds it, lets it go.
#[pyfunction]
pub fn borrow(
    queue: &Bound<'_, Queue>,
    capsule: &Bound<'_, PyCapsule>,
    owner: Py<PyAny>,
) -> Result<Array> {
    let managed = capsule.pointer_checked(Some(c"dltensor"))?.cast::<DLManagedTensor>();
    // SAFETY: a capsule of that name holds one, while it lives.
    let tensor = unsafe { managed.as_ref() }.dl_tensor;
    let dtype = DType::from_dlpack(tensor.dtype)?;
    let each = |values: *mut i64| {
        // SAFETY: by DLPack, each that is not null has a value for each dimension.
        (!values.is_null()).then(|| unsafe { slice::from_raw_parts(values, tensor.ndim as usize) })
    };
    let shape =
        each(tensor.shape).unwrap_or_default().iter().map(|&extent| extent as usize).collect();
    let address = tensor.data.addr() as u64 + tensor.byte_offset;
    require(address.is_multiple_of(dtype.bytes() as u64), "the array's items are not aligned")?;
    let layout = (shape, each(tensor.strides).map(Into::into));
    // SAFETY: the producer has vouched for the items, and the package has matched it with the queue.
    Ok(unsafe { Array::borrowed(queue, owner, (address, dtype), layout) })
}

#[pyfunction]
pub fn release(py: Python<'_>, array: &Array) -> Result<Py<PyAny>> {
    let whole = if array.allocation().is_some() { array.clone() } else { copy(py, array)? };
    let (made, shape) = whole.allocation().expect("the queue has the caller's allocator");
    if *shape == whole.shape {
        return Ok(made.clone_ref(py));
    }
    Ok(made.call_method1(py, intern!(py, "reshape"), (PyTuple::new(py, &whole.shape)?,))?)
}

/// The items of an input on the host.
pub fn contents<T: Pod>(bytes: &PyBuffer<u8>) -> Result<&[T]> {
    require(bytes.is_c_contiguous(), "the bytes are not contiguous")?;
    if bytes.len_bytes() == 0 {
        return Ok(&[]);
    }
    // SAFETY: the buffer keeps them allocated. As for NumPy's own functions, no other thread may
    // write an input during a call.
    let bytes = unsafe { slice::from_raw_parts(bytes.buf_ptr().cast::<u8>(), bytes.len_bytes()) };
    Ok(try_cast_slice(bytes)
        .map_err(|_| PyValueError::new_err("the bytes are not aligned items"))?)
}

#[pyfunction]
pub fn upload(
    queue: &Bound<'_, Queue>,
    bytes: PyBuffer<u8>,
    shape: Vec<usize>,
    dtype: DType,
    may_wait: bool,
) -> Result<Array> {
    let (source, array) = (contents::<u8>(&bytes)?, Array::new(queue, &shape, dtype)?);
    if !source.is_empty() {
        queue.py().detach(|| match may_wait {
            true => array.items_mut()?.copy_from_host(source),
            false => write(array.items_mut()?, source),
        })?;
    }
    Ok(array)
}

#[pyfunction]
pub fn download(py: Python<'_>, array: &Array, bytes: PyBuffer<u8>) -> Result<()> {
    require(bytes.is_c_contiguous() && !bytes.readonly(), "the bytes cannot be written")?;
    if bytes.len_bytes() > 0 {
        let array = dense(py, array)?;
        // SAFETY: the buffer keeps them allocated, and the package has just made them.
        let target =
            unsafe { slice::from_raw_parts_mut(bytes.buf_ptr().cast::<u8>(), bytes.len_bytes()) };
        py.detach(|| array.items()?.copy_to_host(target))?;
    }
    Ok(())
}
