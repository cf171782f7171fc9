//! The driver functions that `cust` calls, forwarded to a library that is opened at run time.
//!
//! `cust` expects to be linked against `libcuda`, and a program so linked cannot start without a
//! driver. Defining the functions here satisfies the linker instead.

#![allow(non_snake_case)]

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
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
    unsafe { cuGetErrorString(code, (&raw mut text).cast()) };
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

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        /// # Safety
        /// As for the driver's function of this name.
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> CUresult {
            type Signature = unsafe extern "C" fn($($type),*) -> i32;
            static FUNCTION: LazyLock<Option<Signature>> = LazyLock::new(|| {
                // SAFETY: this is the signature in `cuda.h`, and the library is never unloaded.
                unsafe { LIBRARY.as_ref()?.get(stringify!($name)) }.ok().map(|symbol| *symbol)
            });
            report(match *FUNCTION {
                // SAFETY: the caller keeps the function's contract.
                Some(function) => unsafe { function($($argument),*) },
                None if LIBRARY.is_some() => CUresult::CUDA_ERROR_NOT_FOUND as i32,
                None => CUresult::CUDA_ERROR_NO_DEVICE as i32,
            })
        }
    )*};
}

type Pointer = *mut c_void;

forward! {
    cuInit(flags: u32);
    cuDriverGetVersion(version: Pointer);
    cuGetErrorString(code: i32, text: Pointer);

    cuDeviceGetCount(count: Pointer);
    cuDeviceGet(device: Pointer, index: i32);
    cuDeviceGetName(name: Pointer, len: i32, device: i32);
    cuDeviceGetAttribute(value: Pointer, attribute: i32, device: i32);
    cuDeviceTotalMem_v2(bytes: Pointer, device: i32);
    cuDevicePrimaryCtxRetain(context: Pointer, device: i32);
    cuDevicePrimaryCtxRelease_v2(device: i32);
    cuCtxGetCurrent(context: Pointer);
    cuCtxSetCurrent(context: Pointer);

    cuModuleLoadDataEx(module: Pointer, image: Pointer, count: u32, keys: Pointer, values: Pointer);
    cuModuleUnload(module: Pointer);
    cuModuleGetFunction(function: Pointer, module: Pointer, name: Pointer);
    cuFuncGetAttribute(value: Pointer, attribute: i32, function: Pointer);
    cuFuncSetAttribute(function: Pointer, attribute: i32, value: i32);
    cuLaunchKernel(
        function: Pointer, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32,
        block_z: u32, shared_bytes: u32, stream: Pointer, arguments: Pointer, extra: Pointer
    );

    cuMemGetInfo_v2(free: Pointer, total: Pointer);
    cuMemAlloc_v2(address: Pointer, bytes: usize);
    cuMemFree_v2(address: u64);
    cuMemcpyHtoDAsync_v2(target: u64, source: Pointer, bytes: usize, stream: Pointer);
    cuMemcpyDtoHAsync_v2(target: Pointer, source: u64, bytes: usize, stream: Pointer);
    cuMemcpyDtoDAsync_v2(target: u64, source: u64, bytes: usize, stream: Pointer);
    cuMemsetD8Async(target: u64, byte: u8, bytes: usize, stream: Pointer);

    cuStreamCreateWithPriority(stream: Pointer, flags: u32, priority: i32);
    cuStreamDestroy_v2(stream: Pointer);
    cuStreamSynchronize(stream: Pointer);
    cuEventCreate(event: Pointer, flags: u32);
    cuEventDestroy_v2(event: Pointer);
    cuEventRecord(event: Pointer, stream: Pointer);
    cuEventSynchronize(event: Pointer);
    cuEventElapsedTime(milliseconds: Pointer, start: Pointer, end: Pointer);
}
