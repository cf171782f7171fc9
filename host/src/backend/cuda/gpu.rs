//! An open GPU, and the modules that it has loaded.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, PoisonError};

use cust::sys;

use super::context::PrimaryContext;
use super::discover::has_memory_pools;
use super::link::Link;
use super::module::Module;
use super::queue::{GpuQueue, Owner};
use crate::backend::{Backend, Code, DeviceInfo, Function, OLDEST_GPU, Queue, QueueKind};
use crate::error::{Error, Result};

pub struct Gpu {
    info: DeviceInfo,
    has_memory_pools: bool,
    /// By the address and length of their text.
    modules: Mutex<HashMap<(usize, usize), Module>>,
    link: Arc<Link>,
    context: Arc<PrimaryContext>,
}

impl Gpu {
    pub fn open(info: DeviceInfo) -> Result<Self> {
        if info.compute_capability < OLDEST_GPU {
            let (name, found) = (info.name, info.compute_capability);
            return Err(Error::GpuTooOld { name, found, needed: OLDEST_GPU });
        }
        let context = Arc::new(PrimaryContext::retain(info.index)?);
        let has_memory_pools = has_memory_pools(info.index);
        let link = Arc::new(Link::new(Arc::clone(&context)));
        Ok(Self { info, has_memory_pools, modules: Mutex::default(), link, context })
    }
}

impl Backend for Gpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn load(&self, Code { name, ptx }: Code<'_>) -> Result<Function> {
        let _caller = self.context.enter()?;
        let operation = format!("load the kernel `{name}`");
        let mut modules = self.modules.lock().unwrap_or_else(PoisonError::into_inner);
        let module = match modules.entry((ptx.as_ptr().addr(), ptx.len())) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(slot) => slot.insert(Module::compile(ptx, &operation)?),
        };
        let function = module.function(name, self.info.shared_bytes_per_block, &operation)?;
        Ok(Function(function.expose_provenance()))
    }

    /// # Safety
    /// See the trait.
    unsafe fn open_queue(self: Arc<Self>, kind: QueueKind) -> Result<Box<dyn Queue>> {
        let owner = Owner {
            context: Arc::clone(&self.context),
            link: Arc::clone(&self.link),
            memory_bytes: self.info.memory_bytes,
            has_memory_pools: self.has_memory_pools,
        };
        // SAFETY: the contract is the same.
        Ok(Box::new(unsafe { GpuQueue::open(owner, kind) }?))
    }

    fn release(&self) {
        self.link.release();
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        let modules = self.modules.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !modules.is_empty() {
            let _caller = self.context.enter();
            // SAFETY: it only waits, for kernels whose plans were dropped without waiting.
            unsafe { sys::cuCtxSynchronize() };
            modules.clear();
        }
    }
}
