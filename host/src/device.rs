//! Choosing a device.

use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use crate::backend::{Backend, cuda, emulated};
use crate::emulator::{Config, Emulator};
use crate::{Error, Result, Stream};

/// What a device is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The index that [`Device::cuda`] takes. It is 0 for the emulator.
    pub index: usize,
    /// The model's name.
    pub name: String,
    /// Major and minor: `(9, 0)` for an H100.
    pub compute_capability: (u32, u32),
    /// All of its memory, free or not.
    pub memory_bytes: usize,
    /// The number of multiprocessors.
    pub multiprocessors: usize,
    /// The most shared memory that one block can have.
    pub shared_bytes_per_block: usize,
    /// Whether kernels run on the CPU.
    pub is_emulator: bool,
}

/// Something that runs kernels. Clones share it, and the kernels that it has loaded.
#[derive(Clone)]
pub struct Device {
    pub(crate) backend: Arc<dyn Backend>,
    /// The PTX of the users' modules.
    texts: Arc<Mutex<HashSet<Arc<str>>>>,
}

impl Device {
    /// Opens the first GPU that can run the kernels, or else the emulator.
    ///
    /// # Errors
    /// [`Error::Driver`] if there is such a GPU, and it does not open.
    pub fn auto() -> Result<Self> {
        match Self::gpu() {
            Err(error) if error.is_lack_of_gpu() => Ok(Self::emulator()),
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
        let mut config = Config::default();
        (config.seed, config.checks) = (seed, true);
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
        self.backend.info()
    }

    /// Creates a stream, whose work may overlap that of other streams.
    ///
    /// # Errors
    /// [`Error::Driver`].
    pub fn stream(&self) -> Result<Stream> {
        Ok(Stream::new(self.clone(), Arc::clone(&self.backend).open_queue()?))
    }

    pub(crate) fn new(backend: impl Backend + 'static) -> Self {
        Self { backend: Arc::new(backend), texts: Arc::default() }
    }

    /// A copy that lives as long as the device, and is the same for equal texts.
    pub(crate) fn keep(&self, text: &str) -> Arc<str> {
        let mut texts = self.texts.lock().unwrap_or_else(PoisonError::into_inner);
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
