//! Where work is queued, and who allocates its memory.

use std::ptr;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use warpwise::__private::Offload;
use warpwise::Stream;

use crate::error::Result;

#[pyclass(frozen, module = "warpwise._native")]
pub struct Device(warpwise::Device);

#[pymethods]
impl Device {
    #[staticmethod]
    fn gpu(py: Python<'_>, index: Option<usize>) -> Result<Self> {
        Ok(Self(py.detach(|| index.map_or_else(warpwise::Device::gpu, warpwise::Device::cuda))?))
    }

    #[staticmethod]
    fn emulator() -> Self {
        Self(warpwise::Device::emulator())
    }

    #[staticmethod]
    fn checking(seed: u64) -> Self {
        Self(warpwise::Device::checking(seed))
    }

    #[getter]
    fn index(&self) -> usize {
        self.0.info().index
    }

    fn queue(&self) -> Result<Queue> {
        Ok(Queue { stream: self.0.non_blocking_stream()?, allocate: None, offload: None })
    }

    fn host_queue(&self) -> Result<Queue> {
        let offload = Offload::new(&self.0)?;
        Ok(Queue { stream: offload.stream().clone(), allocate: None, offload: Some(offload) })
    }

    fn borrow_queue(&self, stream: usize, allocate: Option<Py<PyAny>>) -> Result<Queue> {
        // SAFETY: the package passes only a framework's live stream, and uses it during that call.
        let stream =
            unsafe { Stream::from_raw(&self.0, ptr::with_exposed_provenance_mut(stream)) }?;
        Ok(Queue { stream, allocate, offload: None })
    }
}

#[pyclass(frozen, module = "warpwise._native")]
pub struct Queue {
    pub stream: Stream,
    /// It takes a shape, the strides of C order and a type, and returns a new array for this stream
    /// and its address.
    pub allocate: Option<Py<PyAny>>,
    offload: Option<Offload>,
}

impl Queue {
    pub fn offload(&self) -> PyResult<&Offload> {
        self.offload
            .as_ref()
            .ok_or_else(|| PyValueError::new_err("the queue is not for host arrays"))
    }
}

#[pymethods]
impl Queue {
    fn set_memory_cap(&self, py: Python<'_>, bytes: Option<usize>) -> PyResult<()> {
        self.offload().map(|offload| py.detach(|| offload.set_memory_cap(bytes)))
    }

    fn release_memory(&self, py: Python<'_>) -> PyResult<()> {
        self.offload().map(|offload| py.detach(|| offload.release_memory()))
    }

    #[getter]
    fn handle(&self) -> usize {
        self.stream.as_raw().map_or(0, <*mut _>::expose_provenance)
    }

    fn wait_for(&self, other: &Self) -> Result<()> {
        Ok(self.stream.wait_for(&other.stream)?)
    }

    fn synchronize(&self, py: Python<'_>) -> Result<()> {
        Ok(py.detach(|| self.stream.synchronize())?)
    }
}
