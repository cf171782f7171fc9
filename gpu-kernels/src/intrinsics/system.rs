//! What the driver does for a kernel.

use core::ffi::{CStr, c_char, c_void};

unsafe extern "C" {
    fn vprintf(format: *const c_char, arguments: *const c_void) -> i32;
    fn __assertfail(
        message: *const c_char,
        file: *const c_char,
        line: u32,
        function: *const c_char,
        char_bytes: usize,
    ) -> !;
}

/// Has the host print `text` when it next waits for the kernel.
///
/// # Safety
/// The text ends in a NUL.
#[inline(always)]
pub unsafe fn print(text: *const u8) {
    vprintf(c"%s".as_ptr(), (&raw const text).cast());
}

/// Stops the launch, and has the host print the message and its place.
///
/// # Safety
/// The message ends in a NUL.
#[inline(always)]
#[cfg_attr(feature = "entries", expect(dead_code))]
pub unsafe fn fail(message: *const u8, file: &CStr, line: u32) -> ! {
    // The emulator knows a panic from an assertion by this name.
    __assertfail(message.cast(), file.as_ptr(), line, c"panic".as_ptr(), 1)
}
