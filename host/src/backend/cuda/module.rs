//! PTX that the driver has compiled.

use std::ffi::{CStr, CString, c_void};
use std::ptr;

use cust::sys::{self, CUfunction_attribute as Attribute, CUjit_option as JitOption};

use super::driver::{self, Doing};
use crate::error::Result;

/// The driver cuts a longer log short.
const LOG_BYTES: usize = 8 << 10;
/// `warpwise-build` names a variable by this and a number, if a kernel formats text.
const STACK_REQUEST: &str = " warpwise_stack_bytes_";

/// A module of the context that is current in all its calls, and when it is dropped.
pub struct Module(sys::CUmodule);

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Module {}

impl Module {
    /// `cust`'s own function has no way to the compiler's log.
    pub fn compile(ptx: &str, operation: &str) -> Result<Self> {
        grant_stack(ptx, operation)?;
        let text = [ptx.as_bytes(), b"\0"].concat();
        // The last byte stays 0.
        let mut log = vec![0_u8; LOG_BYTES + 1];
        let mut options =
            [JitOption::CU_JIT_ERROR_LOG_BUFFER, JitOption::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values: [*mut c_void; 2] =
            [log.as_mut_ptr().cast(), ptr::without_provenance_mut(LOG_BYTES)];
        let mut module = ptr::null_mut();
        // SAFETY: the text ends in a NUL, each option has a value, and the log has that size.
        let result = unsafe {
            sys::cuModuleLoadDataEx(
                &mut module,
                text.as_ptr().cast(),
                options.len() as u32,
                options.as_mut_ptr(),
                values.as_mut_ptr(),
            )
        };
        if result == sys::CUresult::CUDA_SUCCESS {
            return Ok(Self(module));
        }
        let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
        Err(driver::failure(operation, &log))
    }

    /// Finds a kernel, and lets its blocks have up to `shared_bytes` of shared memory.
    pub fn function(
        &self,
        name: &str,
        shared_bytes: usize,
        operation: &str,
    ) -> Result<sys::CUfunction> {
        let name = CString::new(name).unwrap_or_default();
        let (mut function, mut fixed) = (ptr::null_mut(), 0);
        // SAFETY: the module is loaded, and each call writes at most the one value that it is given.
        unsafe {
            sys::cuModuleGetFunction(&mut function, self.0, name.as_ptr()).doing(operation)?;
            let attribute = Attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
            sys::cuFuncGetAttribute(&mut fixed, attribute, function).doing(operation)?;
            // Beyond 48 KB, a kernel gets shared memory only by asking beforehand.
            let attribute = Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            sys::cuFuncSetAttribute(function, attribute, shared_bytes as i32 - fixed)
                .doing(operation)?;
        }
        Ok(function)
    }
}

/// The driver cannot tell how deep calls through pointers go, and gives them 1 KB unless it is asked.
fn grant_stack(ptx: &str, operation: &str) -> Result<()> {
    let request = ptx.rsplit_once(STACK_REQUEST).and_then(|(_, rest)| rest.split_once(';'));
    let Some(needed) = request.and_then(|(bytes, _)| bytes.parse().ok()) else { return Ok(()) };
    let (limit, mut granted) = (sys::CUlimit::CU_LIMIT_STACK_SIZE, 0);
    // SAFETY: the first call writes one integer, and the second takes no pointer.
    unsafe {
        sys::cuCtxGetLimit(&mut granted, limit).doing(operation)?;
        if granted < needed {
            sys::cuCtxSetLimit(limit, needed).doing(operation)?;
        }
    }
    Ok(())
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is loaded. This fails only in a context that has failed already.
        unsafe { sys::cuModuleUnload(self.0) };
    }
}
