//! A shared library that uses warpwise, as a plug-in or a Python module would.

use warpwise::{Buffer, Device, Error};

/// The driver's code for its refusal of a buffer, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn allocation_failure() -> i32 {
    match Device::gpu().and_then(|device| Buffer::<u8>::uninitialized(&device.stream()?, 1)) {
        Err(Error::Driver { code, .. }) => code,
        _ => 0,
    }
}
