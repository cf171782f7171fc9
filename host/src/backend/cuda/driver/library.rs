//! Finding the driver's functions, and keeping their result codes.

use std::cell::Cell;
use std::sync::LazyLock;

use cust::sys::CUresult;
use libloading::Library;

use crate::error::{Error, Result};

const LIBRARY_NAME: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
    // SAFETY: the library of this name is NVIDIA's driver, whose initialisers are sound.
    unsafe { Library::new(LIBRARY_NAME) }.ok()
});

thread_local! {
    /// The driver's own code for its last failure, most of which `cust` reports as "unknown".
    pub static LAST_FAILURE: Cell<i32> = const { Cell::new(0) };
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

/// The driver's function of this name, or the code with which a call of it fails.
///
/// # Safety
/// `F` is a pointer to a function with its signature.
pub unsafe fn find<F: Copy>(name: &str) -> Result<F, i32> {
    let library = LIBRARY.as_ref().ok_or(CUresult::CUDA_ERROR_NO_DEVICE as i32)?;
    // SAFETY: the caller vouches for the type, and the library is never unloaded.
    let symbol = unsafe { library.get::<F>(name) };
    symbol.map(|symbol| *symbol).map_err(|_| CUresult::CUDA_ERROR_NOT_FOUND as i32)
}

/// Records a failure. `CUresult` is a closed enum, so codes that are newer than it become "unknown".
pub fn report(code: i32) -> CUresult {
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
        | 900..=911 => {
            // SAFETY: these are discriminants of the enum, which is `repr(i32)`.
            unsafe { std::mem::transmute::<i32, CUresult>(code) }
        }
        _ => CUresult::CUDA_ERROR_UNKNOWN,
    }
}
