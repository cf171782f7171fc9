//! An array on a device, and its views.
//!
//! Every array is in bounds of memory that it keeps alive, since views only narrow or rearrange.

use std::sync::Arc;

use bytemuck::Pod;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use smallvec::{SmallVec, smallvec};
use warpwise::__private::{View, no_scratch};
use warpwise::{Axis, Buffer, Element, Scratch, Slice, SliceMut, Stream};

use crate::device::Queue;
use crate::dtype::DType;
use crate::error::{Result, require};

pub type Shape = SmallVec<[usize; 4]>;
/// They count items.
pub type Strides = SmallVec<[i64; 4]>;

#[pyclass(frozen, module = "warpwise._native")]
#[derive(Clone)]
pub struct Array {
    storage: Arc<Storage>,
    address: u64,
    #[pyo3(get)]
    pub dtype: DType,
    pub shape: Shape,
    strides: Strides,
}

struct Storage {
    memory: Memory,
    queue: Py<Queue>,
}

/// Each is freed in the order of the queue.
enum Memory {
    Own {
        _buffer: Buffer<u8>,
    },
    /// An array of the caller's kind, which its allocator has just made.
    Allocated {
        array: Py<PyAny>,
        dtype: DType,
        shape: Shape,
    },
    Borrowed {
        _owner: Py<PyAny>,
    },
}

impl Array {
    /// A new array in C order, whose items are not written yet.
    pub fn new(queue: &Bound<'_, Queue>, shape: &[usize], dtype: DType) -> Result<Self> {
        let py = queue.py();
        let bytes =
            shape.iter().try_fold(dtype.bytes(), |bytes, &extent| bytes.checked_mul(extent));
        let bytes = bytes.filter(|&bytes| isize::try_from(bytes).is_ok()).ok_or_else(|| {
            PyMemoryError::new_err(format!("no memory can hold an array of shape {shape:?}"))
        })?;
        let strides = c_strides(shape);
        let (memory, address) = match queue.get() {
            Queue { allocate: Some(allocate), .. } => {
                let layout = (PyTuple::new(py, shape)?, PyTuple::new(py, &strides)?, dtype);
                let made = allocate.call1(py, layout)?;
                let (array, address) = made.extract(py)?;
                (Memory::Allocated { array, dtype, shape: shape.into() }, address)
            }
            Queue { stream, .. } => {
                let buffer = py.detach(|| Buffer::uninitialized(stream, bytes))?;
                let address = buffer.as_slice().address();
                (Memory::Own { _buffer: buffer }, address)
            }
        };
        let storage = Arc::new(Storage { memory, queue: queue.clone().unbind() });
        Ok(Self { storage, address, dtype, shape: shape.into(), strides })
    }

    /// With no `strides`, it is in C order.
    ///
    /// # Safety
    /// While `owner` lives, the items are aligned, and allocated for work on the queue.
    pub unsafe fn borrowed(
        queue: &Bound<'_, Queue>,
        owner: Py<PyAny>,
        (address, dtype): (u64, DType),
        (shape, strides): (Shape, Option<Strides>),
    ) -> Self {
        let (memory, queue) = (Memory::Borrowed { _owner: owner }, queue.clone().unbind());
        let strides = strides.unwrap_or_else(|| c_strides(&shape));
        Self { storage: Arc::new(Storage { memory, queue }), address, dtype, shape, strides }
    }

    /// A new array on the same queue.
    pub fn beside(&self, py: Python<'_>, shape: &[usize], dtype: DType) -> Result<Self> {
        Self::new(self.storage.queue.bind(py), shape, dtype)
    }

    /// The caller's array of which it has all the items, in their order, and the shape of that.
    pub fn allocation(&self) -> Option<(&Py<PyAny>, &Shape)> {
        let Memory::Allocated { array, dtype, shape } = &self.storage.memory else { return None };
        let is_whole = *dtype == self.dtype && self.size() == shape.iter().product::<usize>();
        (is_whole && self.is_dense()).then_some((array, shape))
    }

    pub fn stream(&self) -> &Stream {
        &self.storage.queue.get().stream
    }

    pub fn device(&self) -> &warpwise::Device {
        self.stream().device()
    }

    pub fn axis(&self, axis: usize) -> Result<Axis> {
        Ok(Axis::new(&self.shape, axis as isize)?)
    }

    /// Whether it is in C order.
    pub fn is_dense(&self) -> bool {
        let dimensions = self.shape.iter().zip(&self.strides).zip(c_strides(&self.shape));
        self.size() == 0
            || dimensions.into_iter().all(|((&extent, &own), c)| extent == 1 || own == c)
    }

    /// # Panics
    /// Unless it is in C order, with so many items.
    pub fn with_shape(&self, shape: Shape) -> Self {
        assert!(self.is_dense() && shape.iter().product::<usize>() == self.size());
        Self { strides: c_strides(&shape), shape, ..self.clone() }
    }

    /// Its bytes, as items `T`.
    ///
    /// # Panics
    /// Unless it is in C order.
    pub fn items<T: Pod>(&self) -> warpwise::Result<Slice<'_, T>> {
        // SAFETY: the items are in bounds, and are freed in the order of this stream.
        unsafe { Slice::from_raw_parts(self.stream(), self.address, self.len_as::<T>()) }
    }

    /// The same for writing. The plans refuse an output that overlaps an input.
    pub fn items_mut<T: Pod>(&self) -> warpwise::Result<SliceMut<'_, T>> {
        // SAFETY: as above, and only arrays that the package has made are written.
        unsafe { SliceMut::from_raw_parts(self.stream(), self.address, self.len_as::<T>()) }
    }

    fn len_as<T>(&self) -> usize {
        assert!(self.is_dense());
        self.size() * self.dtype.bytes() / size_of::<T>()
    }

    /// Its items, for a copy to an array that is apart from it.
    pub fn strided<T: Element>(&self) -> View<'_, T> {
        assert_eq!(size_of::<T>(), self.dtype.bytes());
        // SAFETY: as for `items`.
        unsafe { View::new(self.stream(), self.address, &self.shape, &self.strides) }
    }

    /// Gives `work` so many bytes of scratch from the queue's allocator, and lets other threads run.
    pub fn with_scratch<R: Send>(
        &self,
        py: Python<'_>,
        bytes: usize,
        work: impl FnOnce(Scratch) -> warpwise::Result<R> + Send,
    ) -> Result<R> {
        if let Some(scratch) = no_scratch(self.stream(), bytes) {
            return Ok(py.detach(|| work(scratch))?);
        }
        let room = self.beside(py, &[bytes], DType::U8)?;
        // SAFETY: nothing else has the room, and it is freed after the work that is queued here.
        let scratch = unsafe { Scratch::lend(room.items_mut()?) };
        Ok(py.detach(|| work(scratch))?)
    }
}

#[pymethods]
impl Array {
    #[getter]
    fn queue(&self, py: Python<'_>) -> Py<Queue> {
        self.storage.queue.clone_ref(py)
    }

    #[getter(shape)]
    fn shape_as_tuple<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.shape)
    }

    #[getter]
    fn ndim(&self) -> usize {
        self.shape.len()
    }

    #[getter]
    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    fn transpose(&self, axes: Vec<usize>) -> Result<Self> {
        let is_permutation = (0..self.ndim()).all(|axis| axes.contains(&axis));
        require(is_permutation && axes.len() == self.ndim(), "the axes are no permutation")?;
        let (shape, strides) =
            axes.iter().map(|&axis| (self.shape[axis], self.strides[axis])).unzip();
        Ok(Self { shape, strides, ..self.clone() })
    }

    pub fn part(&self, start: usize, end: usize) -> Result<Self> {
        require(start <= end && self.shape.first() >= Some(&end), "the part is out of range")?;
        let mut part = self.starting_at(start);
        part.shape[0] = end - start;
        Ok(part)
    }

    fn reversed(&self) -> Result<Self> {
        require(self.ndim() > 0, "there is no axis to reverse")?;
        let mut reversed = self.starting_at(self.shape[0].saturating_sub(1));
        reversed.strides[0] = -reversed.strides[0];
        Ok(reversed)
    }

    fn broadcast_to(&self, shape: Vec<usize>) -> Result<Self> {
        let mut dimensions = self.shape.iter().rev().zip(shape.iter().rev());
        let fits = dimensions.all(|(&own, &extent)| own == extent || own == 1);
        require(fits && self.ndim() <= shape.len(), "operands could not be broadcast together")?;
        let mut strides: Strides = smallvec![0; shape.len() - self.ndim()];
        let own = self.shape.iter().zip(&self.strides);
        strides.extend(own.map(|(&extent, &stride)| if extent == 1 { 0 } else { stride }));
        Ok(Self { shape: shape.into(), strides, ..self.clone() })
    }

    fn view(&self, dtype: DType) -> Result<Self> {
        let bytes = self.size() * self.dtype.bytes();
        let is_aligned = (self.address | bytes as u64).is_multiple_of(dtype.bytes() as u64);
        require(self.is_dense() && is_aligned, "the bytes are not whole items of that type")?;
        Ok(Self {
            dtype,
            shape: smallvec![bytes / dtype.bytes()],
            strides: smallvec![1],
            ..self.clone()
        })
    }
}

impl Array {
    /// The same, moved along its first axis.
    fn starting_at(&self, index: usize) -> Self {
        let bytes = index as i64 * self.strides[0] * self.dtype.bytes() as i64;
        Self { address: self.address.wrapping_add_signed(bytes), ..self.clone() }
    }
}

fn c_strides(shape: &[usize]) -> Strides {
    let mut strides: Strides = smallvec![1; shape.len()];
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis].saturating_mul(shape[axis].max(1) as i64);
    }
    strides
}
