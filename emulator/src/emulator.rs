//! The emulator as its user sees it: memory, modules and launches.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rand::SeedableRng;

use crate::config::{Config, Event};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::launch::Launch;
use crate::limits;
use crate::loaded::Loaded;
use crate::memory::global::GlobalMemory;
use crate::module::Module;
use crate::run::schedule::launch;
use crate::run::state::device::{Device, Random};
use crate::text::printable;

/// A GPU made of one CPU thread. Every call has finished when it returns.
pub struct Emulator {
    pub(crate) device: Device,
    pub(crate) identity: u64,
}

impl Emulator {
    /// An emulator with nothing allocated, whose kernels print to standard output. Warnings go to
    /// standard error.
    pub fn new(config: Config) -> Self {
        static CREATED: AtomicU64 = AtomicU64::new(0);
        let device = Device {
            memory: GlobalMemory::new(config.memory_bytes, config.checks),
            random: Random::seed_from_u64(config.seed),
            listener: Box::new(print),
            grid_workspace: None,
            is_hosted: false,
            config,
        };
        Self { device, identity: CREATED.fetch_add(1, Ordering::Relaxed) }
    }

    /// Hands every later event to `listener`, which takes the place of standard output and error.
    pub fn listen(&mut self, listener: impl FnMut(Event<'_>) + Send + 'static) {
        self.device.listener = Box::new(listener);
    }

    /// What the emulator was made with.
    pub fn config(&self) -> &Config {
        &self.device.config
    }

    /// Returns the address of `bytes` unwritten bytes, aligned to 256.
    pub fn allocate(&mut self, bytes: usize) -> Result<u64> {
        self.device.memory.allocate(bytes)
    }

    /// Frees what [`allocate`](Self::allocate) returned.
    pub fn free(&mut self, address: u64) -> Result<()> {
        self.device.memory.free(address)
    }

    /// Part of an allocation, to read.
    pub fn bytes(&self, address: u64, len: usize) -> Result<&[u8]> {
        let (allocation, range) = self.device.memory.range(address, len)?;
        Ok(&self.device.memory[allocation].bytes[range])
    }

    /// Part of an allocation, to write. All of it counts as written.
    pub fn bytes_mut(&mut self, address: u64, len: usize) -> Result<&mut [u8]> {
        let (allocation, range) = self.device.memory.range(address, len)?;
        Ok(self.device.memory[allocation].write(range))
    }

    /// Copies `len` bytes. The ranges may overlap.
    pub fn copy(&mut self, to: u64, from: u64, len: usize) -> Result<()> {
        self.device.memory.copy(to, from, len)
    }

    /// Parses PTX and allocates its variables. `path` names the PTX in findings, and source files
    /// are also sought beside it; it is not read.
    pub fn load(&mut self, path: impl Into<PathBuf>, ptx: &str) -> Result<Module> {
        let loaded = Loaded::new(self.identity, path.into(), ptx, &mut self.device.memory, None)?;
        Ok(Module(Arc::new(loaded)))
    }

    /// Runs a kernel to its end, with the bytes of each argument. The emulator stays usable after
    /// an error, or a panic of the listener: memory keeps what the kernel had written by then.
    pub fn launch(&mut self, kernel: &Kernel, launch: Launch, arguments: &[&[u8]]) -> Result<()> {
        let launch = self.admit(kernel, launch)?;
        let outcome = launch::run(&mut self.device, kernel, launch, arguments)?;
        match outcome.findings.is_empty() {
            true => outcome.ending,
            false => Err(Error::Findings(outcome.findings)),
        }
    }

    /// Returns the launch with the cluster that it runs in.
    pub(crate) fn admit(&self, kernel: &Kernel, launch: Launch) -> Result<Launch> {
        if kernel.module.owner != self.identity {
            return Err(Error::BadLaunch("another emulator loaded the kernel".to_owned()));
        }
        kernel
            .admit(&launch, self.device.config.shared_bytes_per_block.min(limits::SHARED_BYTES))?;
        Ok(kernel.signature().with_own_cluster(launch))
    }
}

/// As on a GPU, a kernel cannot tell that its output is lost.
fn print(event: Event<'_>) {
    _ = match event {
        Event::Printed(text) if io::stdout().is_terminal() => {
            write!(io::stdout(), "{}", printable(text))
        }
        Event::Printed(text) => write!(io::stdout(), "{text}"),
        Event::Warning(warning) => writeln!(io::stderr(), "{warning}\n"),
        Event::Progress { .. } | Event::Ended { .. } => Ok(()),
    };
}

impl std::fmt::Debug for Emulator {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Emulator").field(&self.device.config).finish()
    }
}
