//! The signals that this process was started with.

use std::ffi::c_int;
use std::{mem, ptr};

/// Whether the parent chose that this signal do nothing, as `nohup` does.
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
