//! An emulator that serves a whole program, and shares an address space with it.

use std::ops::{Deref, DerefMut, Range};
use std::path::PathBuf;
use std::sync::Arc;

use crate::config::Config;
use crate::emulator::Emulator;
use crate::error::Result;
use crate::finding::{Finding, Line};
use crate::kernel::Kernel;
use crate::launch::Launch;
use crate::loaded::{Lender, Loaded};
use crate::memory::global::GlobalMemory;
use crate::memory::storage::Lent;
use crate::module::Module;
use crate::run::report::source::Sources;
use crate::run::schedule::launch::{self, Outcome};
use crate::syntax::variable::lay_out_parameters;
use crate::types::Space;

/// Its own allocations lie above all addresses that a process can map.
#[derive(Debug)]
pub struct Hosted(Emulator);

impl Hosted {
    /// It knows which bytes are written, whether or not a launch is checked.
    pub fn new(config: Config) -> Self {
        let mut emulator = Emulator::new(config);
        emulator.device.memory = GlobalMemory::above_host(emulator.config().memory_bytes);
        emulator.device.is_hosted = true;
        Self(emulator)
    }

    /// The bytes that are allocated or lent.
    pub fn used_bytes(&self) -> usize {
        self.0.device.memory.used()
    }

    /// Makes the host's memory at `address` an allocation. A word of it is unwritten while it holds
    /// [`UNINIT`](crate::__private::UNINIT).
    pub fn lend(&mut self, address: u64, bytes: Lent) -> Result<()> {
        self.0.device.memory.lend(address, bytes)
    }

    /// The runs of unwritten bytes in a range, as offsets from its start.
    pub fn unwritten(&mut self, address: u64, len: usize) -> Result<Vec<Range<usize>>> {
        let (allocation, range) = self.0.device.memory.range(address, len)?;
        let allocation = &mut self.0.device.memory[allocation];
        allocation.notice_host_writes(range.clone());
        Ok(allocation.init.unwritten(range))
    }

    /// Takes a range as unwritten.
    pub fn unwrite(&mut self, address: u64, len: usize) -> Result<()> {
        let (allocation, range) = self.0.device.memory.range(address, len)?;
        self.0.device.memory[allocation].init.unset(range);
        Ok(())
    }

    /// As [`Emulator::load`]. `lender` gives the memory of each managed variable.
    pub fn load(&mut self, path: PathBuf, ptx: &str, lender: Lender<'_>) -> Result<Module> {
        let Emulator { device, identity } = &mut self.0;
        Ok(Module(Arc::new(Loaded::new(*identity, path, ptx, &mut device.memory, Some(lender))?)))
    }

    /// Fails if a GPU would refuse the launch.
    pub fn admit(&self, kernel: &Kernel, launch: Launch) -> Result<()> {
        self.0.admit(kernel, launch).map(drop)
    }

    /// Runs a kernel to its end. Only a checked launch has a footprint.
    pub fn run(
        &mut self,
        kernel: &Kernel,
        launch: Launch,
        arguments: &[&[u8]],
        is_checked: bool,
    ) -> Result<Outcome> {
        let launch = self.0.admit(kernel, launch)?;
        self.0.device.config.checks = is_checked;
        launch::run(&mut self.0.device, kernel, launch, arguments)
    }

    /// Takes back what a launch wrote. Returns false if it was unchecked, or ran to its end.
    pub fn undo(&mut self, outcome: &mut Outcome) -> bool {
        outcome.journal.take().map(|journal| journal.undo(&mut self.0.device.memory)).is_some()
    }
}

impl Deref for Hosted {
    type Target = Emulator;

    fn deref(&self) -> &Emulator {
        &self.0
    }
}

impl DerefMut for Hosted {
    fn deref_mut(&mut self) -> &mut Emulator {
        &mut self.0
    }
}

/// A variable in global or constant memory.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name in the PTX.
    pub symbol: String,
    /// Where it is.
    pub range: Range<u64>,
    /// Whether it is `__managed__`.
    pub is_managed: bool,
}

/// All of a module's.
pub fn variables(module: &Module) -> impl Iterator<Item = Variable> {
    module.0.outline.variables.iter().filter_map(|it| {
        let address = module.variable(&it.name)?;
        let range = address..address + it.bytes as u64;
        Some(Variable { symbol: it.name.clone(), range, is_managed: it.is_managed })
    })
}

/// What a driver tells of a kernel.
#[derive(Clone, Debug)]
pub struct Attributes {
    /// Of its shared variables.
    pub shared_bytes: usize,
    /// Of its module's constants.
    pub constant_bytes: usize,
    /// Of a thread's first frame.
    pub local_bytes: usize,
    /// In a block.
    pub most_threads: u32,
    /// The one that it declares.
    pub cluster: Option<[u32; 3]>,
    /// Such as 90, for `sm_90a`.
    pub target: u32,
    /// Where each lies among all.
    pub parameters: Vec<Range<usize>>,
    /// Whether it has an access or a fence of system scope, with which it may signal the host.
    pub names_system_scope: bool,
}

impl Attributes {
    /// Those of `kernel`.
    pub fn of(kernel: &Kernel) -> Self {
        let (outline, signature) = (&kernel.module.outline, kernel.signature());
        let declared = &outline.functions[signature.function];
        let constants = outline.variables.iter().filter(|it| it.space == Space::Constant);
        let parameters = lay_out_parameters(&declared.parameters);
        Self {
            shared_bytes: kernel.program.shared.static_bytes(),
            constant_bytes: constants.map(|it| it.bytes).sum(),
            local_bytes: kernel.program.routines[0].frame_bytes,
            most_threads: signature.most_threads as u32,
            cluster: declared.clusters.required,
            target: outline.target,
            parameters: parameters.map(|(it, offset)| offset..offset + it.bytes).collect(),
            names_system_scope: kernel.program.names_system_scope,
        }
    }
}

/// The PTX line and the source lines of an [`Accesses`](crate::__private::Accesses)' frames.
pub fn lines(kernel: &Kernel, frames: &[u32]) -> (Line, Vec<Line>) {
    let mut sources = Sources::new(kernel);
    (sources.ptx_line(frames[0]), frames.iter().flat_map(|&pc| sources.source_lines(pc)).collect())
}

/// The start of the buffer or variable that a finding is about, if it is about one.
pub fn subject(finding: &Finding) -> Option<u64> {
    finding.subject
}
