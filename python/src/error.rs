//! The library's errors as Python's.

use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use warpwise::__private::AFTER_FORK;
use warpwise::Error;

const CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED: i32 = 900;

pyo3::create_exception!(
    warpwise._native,
    NoGpuError,
    PyRuntimeError,
    "No GPU can run the kernels."
);

pub type Result<T> = std::result::Result<T, Failure>;

/// What `?` makes of either kind of error.
pub struct Failure(PyErr);

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(match error {
            Error::NoGpu { reason, .. } if reason.ends_with(AFTER_FORK) => PyRuntimeError::new_err(
                format!("{message}; start the process with the 'spawn' method"),
            ),
            _ if error.is_lack_of_gpu() => NoGpuError::new_err(message),
            _ if error.is_lack_of_gpu_memory() => PyMemoryError::new_err(message),
            Error::OutOfHostMemory { .. } => PyMemoryError::new_err(message),
            Error::Driver { code: CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, .. } => {
                PyRuntimeError::new_err(format!(
                    "this call has to wait for the GPU, so a CUDA graph cannot capture it: {message}"
                ))
            }
            Error::Driver { .. } | Error::Emulator(_) | Error::NoSuchGpu { .. } => {
                PyRuntimeError::new_err(message)
            }
            _ => PyValueError::new_err(message),
        })
    }
}

/// Fails with a `ValueError` unless the condition holds.
pub fn require(holds: bool, message: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(PyValueError::new_err(message).into()) }
}
