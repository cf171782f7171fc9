//! Running a launch.
//!
//! The grid gives turns to its resident blocks, a block gives slices to its warps, and a warp runs
//! the lanes that stand at one instruction together. All choices come from one seeded generator.

mod access;
mod barrier;
mod block;
mod call;
mod check;
mod collective;
mod grid;
mod printf;
mod report;
mod step;
mod stuck;
mod warp;

use check::LaunchChecks;
pub use grid::grid;
use report::Reports;

use crate::emulator::Emulator;
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::launch::Launch;
use crate::limits;
use crate::memory::shared::SharedLayout;
use crate::program::{Pc, Program};

pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// A thread of the launch: its block's number in the grid, and its own in the block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadId {
    pub block: u32,
    pub thread: u32,
}

/// An instruction, and the calls by which a thread came to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point(u32);

impl Point {
    const PC_BITS: u32 = limits::INSTRUCTIONS.ilog2();
    /// Chains of calls that can be told apart.
    const CONTEXTS: usize = 1 << (32 - Self::PC_BITS);

    fn new(pc: Pc, context: u32) -> Self {
        Self(pc | context << Self::PC_BITS)
    }

    pub fn pc(self) -> Pc {
        self.0 % (1 << Self::PC_BITS)
    }

    /// 0 in the kernel itself, and else one more than an index into [`Machine::calls`].
    fn context(self) -> u32 {
        self.0 >> Self::PC_BITS
    }
}

/// What all blocks of a launch share.
pub struct Machine<'a> {
    device: &'a mut Emulator,
    program: &'a Program,
    launch: Launch,
    arguments: &'a [&'a [u8]],
    parameters: Vec<u8>,
    shared: SharedLayout,
    /// The calls that have been made, each with those that led to it.
    calls: indexmap::IndexSet<Point, rustc_hash::FxBuildHasher>,
    reports: Reports<'a>,
    is_checked: bool,
    checks: LaunchChecks,
    /// Rises with the work done: by one for most instructions of a warp.
    clock: u64,
    /// When shared or global memory last changed, or a thread started or ended.
    changed_at: u64,
    /// When a thread last ended.
    ended_at: u64,
    /// Counts the periods in which nothing changes and threads are watched. 0 outside them.
    watch: u64,
    resident_bytes: usize,
    thread_instructions: u64,
}

impl<'a> Machine<'a> {
    pub fn new(
        device: &'a mut Emulator,
        kernel: &'a Kernel,
        launch: Launch,
        arguments: &'a [&'a [u8]],
    ) -> Result<Self> {
        Ok(Self {
            is_checked: device.config.checks,
            checks: LaunchChecks::new(&launch),
            device,
            program: &kernel.program,
            launch,
            arguments,
            parameters: kernel.pack(arguments)?,
            shared: kernel.program.shared.with_dynamic_bytes(launch.shared_bytes),
            calls: Default::default(),
            reports: Reports::new(kernel),
            clock: 0,
            changed_at: 0,
            ended_at: 0,
            watch: 0,
            resident_bytes: 0,
            thread_instructions: 0,
        })
    }

    /// Counts memory that a running block takes.
    fn occupy(&mut self, bytes: usize) -> Result<()> {
        self.resident_bytes += bytes;
        if self.resident_bytes > limits::RESIDENT_BYTES {
            let what = "bytes of registers and local memory in running blocks";
            return Err(Error::over_limit(what, limits::RESIDENT_BYTES));
        }
        Ok(())
    }
}
