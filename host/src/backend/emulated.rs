//! The emulator as a device. Every call has run when it returns, so its queues are all the same.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use warpwise_emulator::{self as emulator, Emulator, Launch, limits};

use super::transfer::{Timing, Transfer, placed};
use super::{Backend, Code, DeviceInfo, Function, Queue, QueueKind};
use crate::error::{Error, Result};

pub struct Emulated {
    info: DeviceInfo,
    state: Mutex<State>,
}

struct State {
    emulator: Emulator,
    /// By the address and length of their text.
    modules: HashMap<(usize, usize), emulator::Module>,
    /// By the same and their name.
    functions: HashMap<(usize, usize, String), Function>,
    kernels: Vec<emulator::Kernel>,
}

impl Emulated {
    pub fn new(emulator: Emulator) -> Self {
        let config = emulator.config();
        let info = DeviceInfo {
            index: 0,
            name: "emulator".to_owned(),
            compute_capability: super::OLDEST_GPU,
            memory_bytes: config.memory_bytes,
            multiprocessors: limits::MULTIPROCESSORS,
            shared_bytes_per_block: config.shared_bytes_per_block.min(limits::SHARED_BYTES),
            is_emulator: true,
        };
        let state = State {
            emulator,
            modules: HashMap::new(),
            functions: HashMap::new(),
            kernels: Vec::new(),
        };
        Self { info, state: Mutex::new(state) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Backend for Emulated {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn load(&self, Code { name, ptx }: Code<'_>) -> Result<Function> {
        let State { emulator, modules, functions, kernels } = &mut *self.state();
        let text = (ptx.as_ptr().addr(), ptx.len());
        if let Some(&function) = functions.get(&(text.0, text.1, name.to_owned())) {
            return Ok(function);
        }
        let module = match modules.entry(text) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(slot) => slot.insert(emulator.load("module.ptx", ptx)?),
        };
        let function = Function(kernels.len());
        kernels.push(module.kernel(name)?);
        functions.insert((text.0, text.1, name.to_owned()), function);
        Ok(function)
    }

    /// # Safety
    /// See the trait.
    unsafe fn open_queue(self: Arc<Self>, kind: QueueKind) -> Result<Box<dyn Queue>> {
        match kind {
            QueueKind::Borrowed(stream) if !stream.is_null() => Err(Error::ForeignStream),
            _ => Ok(Box::new(self)),
        }
    }
}

#[allow(clippy::missing_safety_doc, reason = "the trait states the contracts")]
impl Queue for Arc<Emulated> {
    fn allocate(&self, bytes: usize) -> Result<u64> {
        Ok(self.state().emulator.allocate(bytes)?)
    }

    unsafe fn free(&self, address: u64) {
        self.state().emulator.free(address).expect("the address came from `allocate`");
    }

    unsafe fn transfer(&self, transfers: &mut [Transfer<'_>], _: Timing) -> Result<()> {
        let emulator = &mut self.state().emulator;
        for transfer in transfers {
            match transfer {
                Transfer::Upload { sources, target } => {
                    for (source, target) in placed(sources, *target) {
                        emulator.bytes_mut(target, source.len())?.copy_from_slice(source);
                    }
                }
                Transfer::Download { source, target } => {
                    target.write_copy_of_slice(emulator.bytes(*source, target.len())?);
                }
            }
        }
        Ok(())
    }

    unsafe fn copy(&self, source: u64, target: u64, bytes: usize) -> Result<()> {
        Ok(self.state().emulator.copy(target, source, bytes)?)
    }

    unsafe fn fill(&self, target: u64, byte: u8, bytes: usize) -> Result<()> {
        self.state().emulator.bytes_mut(target, bytes)?.fill(byte);
        Ok(())
    }

    unsafe fn launch(&self, function: Function, shape: Launch, arguments: &[&[u8]]) -> Result<()> {
        let State { emulator, kernels, .. } = &mut *self.state();
        let arguments: Vec<_> =
            arguments.iter().copied().filter(|bytes| !bytes.is_empty()).collect();
        Ok(emulator.launch(&kernels[function.0], shape, &arguments)?)
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }

    fn wait_for(&self, _: &dyn Queue) -> Result<()> {
        Ok(())
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        let start = Instant::now();
        work().map(|()| start.elapsed())
    }

    fn as_raw(&self) -> Option<*mut c_void> {
        None
    }
}
