//! A GPU's primary context, which other CUDA libraries in the process share.

use std::{mem, ptr};

use cust::context::Context;
use cust::device::Device;
use cust::sys;

use super::driver::Doing;
use crate::error::Result;

/// Retains the context.
pub struct PrimaryContext(Context);

impl PrimaryContext {
    pub fn retain(index: usize) -> Result<Self> {
        let _caller = CallersContext::save()?;
        let context = Device::get_device(index as u32).and_then(Context::new);
        context.map(Self).doing(format_args!("open GPU {index}"))
    }

    /// Makes it the thread's current one until the result is dropped.
    pub fn enter(&self) -> Result<Option<CallersContext>> {
        let caller = CallersContext::save()?;
        if caller.0 == self.as_raw() {
            // There is nothing to restore, and a small call would notice the time.
            mem::forget(caller);
            return Ok(None);
        }
        // SAFETY: the context is retained.
        unsafe { sys::cuCtxSetCurrent(self.as_raw()) }.doing("select the GPU")?;
        Ok(Some(caller))
    }

    pub fn as_raw(&self) -> sys::CUcontext {
        self.0.as_raw()
    }
}

/// The thread's current context, which is made current again on drop.
pub struct CallersContext(sys::CUcontext);

impl CallersContext {
    fn save() -> Result<Self> {
        let mut context = ptr::null_mut();
        // SAFETY: writes one handle.
        unsafe { sys::cuCtxGetCurrent(&mut context) }.doing("find the current GPU")?;
        Ok(Self(context))
    }
}

impl Drop for CallersContext {
    fn drop(&mut self) {
        // SAFETY: the handle is null, or was current on this thread a moment ago.
        unsafe { sys::cuCtxSetCurrent(self.0) };
    }
}
