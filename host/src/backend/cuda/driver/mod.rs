//! The driver's library, opened at run time.
//!
//! `cust` expects to be linked against `libcuda`, and a program so linked cannot start without a
//! driver. The definitions in [`functions`] satisfy the linker instead.

mod functions;

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::LazyLock;

use cust::sys::CUresult;
use libloading::Library;

use crate::{Error, Result};

const LIBRARY_NAME: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
    // SAFETY: the library of this name is NVIDIA's driver, whose initialisers are sound.
    unsafe { Library::new(LIBRARY_NAME) }.ok()
});

thread_local! {
    /// The driver's own code for its last failure, most of which `cust` reports as "unknown".
    static LAST_FAILURE: Cell<i32> = const { Cell::new(0) };
}

/// Fails if there is no driver to call.
pub fn require() -> Result<()> {
    match *LIBRARY {
        Some(_) => Ok(()),
        None => {
            Err(Error::NoGpu { reason: format!("the driver ({LIBRARY_NAME}) could not be loaded") })
        }
    }
}

/// The code and description of this thread's last failed call.
pub fn last_failure() -> (i32, String) {
    let code = LAST_FAILURE.get();
    let mut text: *const c_char = ptr::null();
    // SAFETY: the driver writes a pointer to a static string, or null.
    unsafe { functions::cuGetErrorString(code, (&raw mut text).cast()) };
    if text.is_null() {
        return (code, "unknown error".to_owned());
    }
    // SAFETY: as above, and it is not null.
    (code, unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// Records a failure. `CUresult` is a closed enum, so codes that are newer than it become "unknown".
fn report(code: i32) -> CUresult {
    if code != 0 {
        LAST_FAILURE.set(code);
    }
    match code {
        0..=8
        | 34
        | 100..=102
        | 200..=202
        | 205..=224
        | 300..=304
        | 400
        | 401
        | 500
        | 600
        | 700..=705
        | 708..=720
        | 800..=809
        | 900..=910 => {
            // SAFETY: these are discriminants of the enum, which is `repr(i32)`.
            unsafe { std::mem::transmute::<i32, CUresult>(code) }
        }
        _ => CUresult::CUDA_ERROR_UNKNOWN,
    }
}
