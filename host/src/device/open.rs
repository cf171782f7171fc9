//! Opening a device, and loading kernels on it.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use warpwise_emulator::{Config, Emulator, Harmless};
use warpwise_kernels::__private::bounds::{Bounds, SharedLimit};

use super::stamp;
use crate::backend::{Backend, Code, DeviceInfo, Function, cuda, emulated};
use crate::error::{Error, Result};

/// Something that runs kernels. Clones share it, and the kernels that it has loaded.
///
/// Its streams, buffers and plans keep it open. Closing a GPU waits for all its work.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    backend: Arc<dyn Backend>,
    fallback_reason: Option<Error>,
    /// The kernels of plans, by the address and length of their text, and their name.
    /// Every launch looks here, and hashing the name would take longer.
    functions: RwLock<BTreeMap<(usize, usize, &'static str), Loaded>>,
    /// The PTX of the users' modules, and of kernels that were fitted to this device.
    texts: Mutex<HashSet<Arc<str>>>,
}

/// A kernel that a plan launches.
#[derive(Clone, Copy)]
pub struct PlanKernel {
    pub code: Code<'static>,
    /// Any launch bounds that replace its own.
    pub bounds: fn(SharedLimit) -> Option<Bounds>,
    /// Whether it is this release's own, and so needs no stamp.
    pub is_shipped: bool,
}

/// Such a kernel, compiled.
#[derive(Clone, Copy)]
pub struct Loaded {
    pub function: Function,
    /// Whether it is a user's of interface version 1.
    pub is_version_1: bool,
}

impl Device {
    /// Opens the first GPU that can run the kernels, or else the emulator. In that case it gives
    /// the reason as a warning to the [`log`] crate, and keeps it for [`Self::fallback_reason`].
    ///
    /// # Errors
    /// [`Error::Driver`] if there is such a GPU, and it does not open.
    pub fn auto() -> Result<Self> {
        match Self::gpu() {
            Err(reason) if reason.is_lack_of_gpu() => {
                log::warn!("{reason}; running on the emulator");
                let emulator = emulated::Emulated::new(Emulator::new(Config::default()));
                Ok(Self::with_fallback_reason(emulator, Some(reason)))
            }
            opened => opened,
        }
    }

    /// Opens the first GPU that can run the kernels.
    ///
    /// # Errors
    /// [`Error::NoGpu`], [`Error::DriverTooOld`], or [`Error::GpuTooOld`] if all are too old.
    pub fn gpu() -> Result<Self> {
        let mut opened = Self::cuda(0);
        for index in 1..Self::list()?.len() {
            if matches!(opened, Err(Error::GpuTooOld { .. })) {
                opened = Self::cuda(index);
            }
        }
        opened
    }

    /// Opens the GPU with this index, in its primary context.
    ///
    /// # Errors
    /// [`Error::NoGpu`], [`Error::NoSuchGpu`], [`Error::DriverTooOld`] or [`Error::GpuTooOld`].
    pub fn cuda(index: usize) -> Result<Self> {
        let gpus = Self::list()?;
        let info = gpus.get(index).ok_or(Error::NoSuchGpu { index, count: gpus.len() })?;
        cuda::Gpu::open(info.clone()).map(Self::new)
    }

    /// The emulator, which runs the same kernels on one CPU core.
    pub fn emulator() -> Self {
        Self::from_emulator(Emulator::new(Config::default()))
    }

    /// The emulator with its checks on, under the schedule of `seed`. A call whose kernels race,
    /// skip a barrier or use unwritten memory fails with [`Error::Emulator`], which names the lines.
    pub fn checking(seed: u64) -> Self {
        Self::checking_with(seed, Harmless::Fail)
    }

    /// The same, with a choice for the findings that cannot change a launch's results. Warnings go
    /// to standard error; to handle them yourself, give an [`Emulator`] a listener.
    pub fn checking_with(seed: u64, harmless: Harmless) -> Self {
        let mut config = Config::default();
        (config.seed, config.checks, config.harmless) = (seed, true, harmless);
        Self::from_emulator(Emulator::new(config))
    }

    /// An emulator of your own making: with another seed, other sizes or a listener.
    pub fn from_emulator(emulator: Emulator) -> Self {
        Self::new(emulated::Emulated::new(emulator))
    }

    /// Describes every GPU, without opening any.
    ///
    /// # Errors
    /// [`Error::NoGpu`] or [`Error::DriverTooOld`].
    pub fn list() -> Result<Vec<DeviceInfo>> {
        cuda::list()
    }

    /// What this device is.
    pub fn info(&self) -> &DeviceInfo {
        self.backend().info()
    }

    /// Why [`Self::auto`] took the emulator, if that is where this device came from.
    pub fn fallback_reason(&self) -> Option<&Error> {
        self.0.fallback_reason.as_ref()
    }

    pub(crate) fn new(backend: impl Backend + 'static) -> Self {
        Self::with_fallback_reason(backend, None)
    }

    fn with_fallback_reason(backend: impl Backend + 'static, reason: Option<Error>) -> Self {
        Self(Arc::new(Shared {
            backend: Arc::new(backend),
            fallback_reason: reason,
            functions: RwLock::default(),
            texts: Mutex::default(),
        }))
    }

    pub(crate) fn backend(&self) -> &Arc<dyn Backend> {
        &self.0.backend
    }

    /// Whether one is a clone of the other.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Compiles a plan's kernel. After the first time this only looks it up, and does not wait for
    /// another thread's compilation.
    pub(crate) fn load(&self, kernel: PlanKernel) -> Result<Loaded> {
        let PlanKernel { code, bounds, is_shipped } = kernel;
        let (functions, key) =
            (&self.0.functions, (code.ptx.as_ptr().addr(), code.ptx.len(), code.name));
        if let Some(&loaded) = functions.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Ok(loaded);
        }
        let is_version_1 = !is_shipped && stamp::check(code.ptx)? == 1;
        let fitted = bounds(SharedLimit(self.info().shared_bytes_per_block))
            .map(|bounds| self.keep(&bounds.applied_to(code.ptx).to_string()));
        let function =
            self.backend().load(Code { ptx: fitted.as_deref().unwrap_or(code.ptx), ..code })?;
        let loaded = Loaded { function, is_version_1 };
        functions.write().unwrap_or_else(PoisonError::into_inner).insert(key, loaded);
        Ok(loaded)
    }

    /// A copy that lives as long as the device, and is the same for equal texts.
    pub(super) fn keep(&self, text: &str) -> Arc<str> {
        let mut texts = self.0.texts.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = texts.get(text).cloned().unwrap_or_else(|| text.into());
        texts.insert(Arc::clone(&kept));
        kept
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Device").field(self.info()).finish()
    }
}
