//! From the driver's result codes to errors.

use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::ptr;

use cust::error::CudaResult;
use cust::sys;

use super::library::{LAST_FAILURE, find};
use crate::error::{Error, Result};

/// Turns the outcome of a driver call into an error that says what was being done.
pub trait Doing<T> {
    fn doing(self, operation: impl Display) -> Result<T>;
}

impl<T> Doing<T> for CudaResult<T> {
    fn doing(self, operation: impl Display) -> Result<T> {
        self.map_err(|_| failure(operation, ""))
    }
}

impl Doing<()> for sys::CUresult {
    fn doing(self, operation: impl Display) -> Result<()> {
        if self == Self::CUDA_SUCCESS { Ok(()) } else { Err(failure(operation, "")) }
    }
}

/// This thread's last failed call, with the lines of any `log` that it wrote.
pub fn failure(operation: impl Display, log: &str) -> Error {
    let (code, mut message) = last_failure();
    for (index, line) in log.lines().map(str::trim).filter(|line| !line.is_empty()).enumerate() {
        message.extend([if index == 0 { ": " } else { "; " }, line]);
    }
    Error::Driver { operation: operation.to_string(), code, message }
}

/// The code and description of this thread's last failed call.
pub fn last_failure() -> (i32, String) {
    // Not `cust`'s declaration, whose enum cannot hold a new code.
    type Describe = unsafe extern "C" fn(i32, *mut *const c_char) -> i32;
    let (code, mut text) = (LAST_FAILURE.get(), ptr::null());
    // SAFETY: this is the signature in `cuda.h`. It writes a pointer to a static string, or null.
    unsafe {
        if let Ok(describe) = find::<Describe>("cuGetErrorString") {
            describe(code, &mut text);
        }
        let text = if text.is_null() { c"unknown error" } else { CStr::from_ptr(text) };
        (code, text.to_string_lossy().into_owned())
    }
}
