//! A GPU, through `cust`.

mod discover;
mod driver;
mod queue;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt::Display;
use std::ptr;
use std::sync::{Arc, Mutex, PoisonError};

use cust::context::Context;
use cust::error::{CudaError, CudaResult};
use cust::function::FunctionAttribute;
use cust::memory::{DevicePointer, cuda_free, cuda_malloc, mem_get_info};
use cust::module::Module;
use cust::sys;

pub use discover::list;

use super::{Backend, Function, OLDEST_GPU, Queue};
use crate::ptx::Kernel;
use crate::{DeviceInfo, Error, Result};

/// A GPU's primary context, which other CUDA libraries in the process share.
pub struct Gpu {
    info: DeviceInfo,
    /// By the address and length of their text.
    modules: Mutex<HashMap<(usize, usize), Module>>,
    context: Context,
}

impl Gpu {
    pub fn open(info: DeviceInfo) -> Result<Self> {
        if info.compute_capability < OLDEST_GPU {
            let (name, found) = (info.name, info.compute_capability);
            return Err(Error::GpuTooOld { name, found, needed: OLDEST_GPU });
        }
        let _caller = CallersContext::save()?;
        let context = cust::device::Device::get_device(info.index as u32)
            .and_then(Context::new)
            .doing(format_args!("open GPU {}", info.index))?;
        Ok(Self { info, modules: Mutex::default(), context })
    }

    /// Makes this GPU the thread's current one until the result is dropped.
    fn enter(&self) -> Result<CallersContext> {
        let caller = CallersContext::save()?;
        // SAFETY: the context is retained.
        unsafe { sys::cuCtxSetCurrent(self.context.as_raw()) }.doing("select the GPU")?;
        Ok(caller)
    }
}

impl Backend for Gpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn load(&self, Kernel { name, ptx }: Kernel<'_>) -> Result<Function> {
        let _caller = self.enter()?;
        let operation = format_args!("load the kernel `{name}`");
        let mut modules = self.modules.lock().unwrap_or_else(PoisonError::into_inner);
        let module = match modules.entry((ptx.as_ptr().addr(), ptx.len())) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            // `from_cubin` takes text too, and unlike `from_ptx` does not panic on a NUL in it.
            Entry::Vacant(slot) => slot.insert(Module::from_cubin(ptx, &[]).doing(operation)?),
        };
        let function = module.get_function(name).doing(operation)?;

        // Beyond 48 KB, a kernel gets shared memory only by asking beforehand.
        let fixed =
            function.get_attribute(FunctionAttribute::SharedMemorySizeBytes).doing(operation)?;
        let attribute = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        let limit = self.info.shared_bytes_per_block as i32 - fixed;
        // SAFETY: the function is loaded.
        unsafe { sys::cuFuncSetAttribute(function.to_raw(), attribute, limit) }.doing(operation)?;
        Ok(Function(function.to_raw().expose_provenance()))
    }

    fn allocate(&self, bytes: usize) -> Result<u64> {
        let _caller = self.enter()?;
        if bytes <= self.info.memory_bytes {
            // SAFETY: the memory is only ever reached by address, through copies and kernels.
            match unsafe { cuda_malloc::<u8>(bytes) } {
                Err(CudaError::OutOfMemory) => {}
                result => return Ok(result.doing("allocate GPU memory")?.as_raw()),
            }
        }
        let (free, _) = mem_get_info().doing("measure free GPU memory")?;
        Err(Error::OutOfMemory { needed: bytes, free })
    }

    /// # Safety
    /// See the trait.
    unsafe fn free(&self, address: u64) {
        let _caller = self.enter();
        // SAFETY: the caller has given the allocation up. This fails only in a context that has
        // failed already, which its next call reports.
        let _ = unsafe { cuda_free(DevicePointer::<u8>::from_raw(address)) };
    }

    fn open_queue(self: Arc<Self>) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::GpuQueue::new(self)?))
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // A module is unloaded from the current context.
        let _caller = self.enter();
        self.modules.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

/// The thread's current context, which is made current again on drop.
struct CallersContext(sys::CUcontext);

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

/// Turns the outcome of a driver call into an error that says what was being done.
trait Doing<T> {
    fn doing(self, operation: impl Display) -> Result<T>;
}

impl<T> Doing<T> for CudaResult<T> {
    fn doing(self, operation: impl Display) -> Result<T> {
        self.map_err(|_| failure(operation))
    }
}

impl Doing<()> for sys::CUresult {
    fn doing(self, operation: impl Display) -> Result<()> {
        if self == Self::CUDA_SUCCESS { Ok(()) } else { Err(failure(operation)) }
    }
}

fn failure(operation: impl Display) -> Error {
    let (code, message) = driver::last_failure();
    Error::Driver { operation: operation.to_string(), code, message }
}
