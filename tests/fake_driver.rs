//! A `libcuda.so.1` that goes as far as the first allocation, and fails it. Environment variables
//! set its version, its GPUs and its result codes.
//!
//! Every function has the contract of the driver's function of that name.

use std::ffi::c_char;

fn setting(name: &str, default: &str) -> Vec<i32> {
    let text = std::env::var(name).unwrap_or_else(|_| default.to_owned());
    text.split_whitespace().map(|number| number.parse().unwrap()).collect()
}

/// The compute capability of each GPU, times ten.
fn gpus() -> Vec<i32> {
    setting("FAKE_GPUS", "90")
}

macro_rules! driver {
    ($($name:ident($($argument:ident: $type:ty),*) $body:block => $result:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $type),*) -> i32 {
            $body;
            $result
        }
    )*};
}

driver! {
    cuInit() {} => setting("FAKE_INIT", "0")[0];
    cuDriverGetVersion(version: &mut i32) { *version = setting("FAKE_VERSION", "13000")[0] } => 0;
    cuGetErrorString(_code: i32, text: &mut *const c_char) { *text = c"fake failure".as_ptr() } => 0;
    cuDeviceGetCount(count: &mut i32) { *count = gpus().len() as i32 } => 0;
    cuDeviceGet(device: &mut i32, index: i32) { *device = index } => 0;
    cuDeviceGetName(name: &mut [u8; 5]) { *name = *b"Fake\0" } => 0;
    cuDeviceTotalMem_v2(bytes: &mut usize) { *bytes = 1 << 30 } => 0;
    cuDeviceGetAttribute(value: &mut i32, attribute: i32, device: i32) {
        *value = match attribute {
            16 => 4,
            75 => gpus()[device as usize] / 10,
            76 => gpus()[device as usize] % 10,
            _ => 1 << 16,
        }
    } => 0;
    cuDevicePrimaryCtxRetain(context: &mut usize) { *context = 1 } => 0;
    cuCtxGetCurrent(context: &mut usize) { *context = 0 } => 0;
    cuCtxSetCurrent() {} => 0;
    cuStreamCreateWithPriority(stream: &mut usize) { *stream = 1 } => 0;
    cuMemAlloc_v2() {} => setting("FAKE_ALLOC", "2")[0];
    cuMemGetInfo_v2(free: &mut usize, total: &mut usize) { (*free, *total) = (10, 1 << 30) } => 0;
}
