//! What all blocks of a launch share.

use std::ops::Range;

use super::device::Device;
use super::point::Contexts;
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::launch::Launch;
use crate::limits;
use crate::memory::address::Region;
use crate::memory::journal::Journal;
use crate::memory::shared::SharedLayout;
use crate::program::Program;

/// Between two reads. A 32-bit clock must not wrap unseen.
const MOST_SKIPPED_TIME: u64 = 1 << 20;

pub struct Machine<'a> {
    pub device: &'a mut Device,
    pub kernel: &'a Kernel,
    pub program: &'a Program,
    pub launch: Launch,
    pub arguments: &'a [&'a [u8]],
    pub parameters: Vec<u8>,
    pub shared: SharedLayout,
    pub contexts: Contexts,
    /// Rises with the work done: by one for most instructions of a warp.
    pub clock: u64,
    /// When shared or global memory last changed, or a thread started or ended.
    pub changed_at: u64,
    /// When a thread last ended.
    pub ended_at: u64,
    /// Counts the periods in which nothing changes and threads are watched. 0 outside them.
    pub watch_period: u64,
    pub thread_instructions: u64,
    /// How often it has read a clock, and what that has added to the time that it reads.
    clock_reads: u64,
    skipped_time: u64,
    /// The signals that asynchronous operations have sent to mbarriers.
    pub signals: u32,
    /// Kept by a checked launch, which may have to run again. One that uses the heap cannot.
    pub journal: Option<Journal>,
    /// Whether this is that second run.
    pub is_replay: bool,
    /// Whether lanes may run ahead of their warp. A program expects them to print in order.
    pub has_detours: bool,
    resident_bytes: usize,
}

impl<'a> Machine<'a> {
    pub fn new(
        device: &'a mut Device,
        kernel: &'a Kernel,
        launch: Launch,
        arguments: &'a [&'a [u8]],
    ) -> Result<Self> {
        Ok(Self {
            journal: (device.config.checks && !kernel.program.uses_heap()).then(Journal::default),
            has_detours: !(device.is_hosted && kernel.program.prints()),
            device,
            kernel,
            program: &kernel.program,
            launch,
            arguments,
            parameters: kernel.pack(arguments)?,
            shared: kernel
                .program
                .shared
                .for_launch(launch.shared_bytes, launch.cluster_blocks())?,
            contexts: Contexts::default(),
            clock: 0,
            changed_at: 0,
            ended_at: 0,
            watch_period: 0,
            thread_instructions: 0,
            clock_reads: 0,
            skipped_time: 0,
            signals: 0,
            is_replay: false,
            resident_bytes: 0,
        })
    }

    /// Takes back what the launch has written, to run it again.
    pub fn rewind(self) -> Result<Self> {
        let Self { device, kernel, launch, arguments, journal, .. } = self;
        journal.expect("only a checked launch runs again").undo(&mut device.memory);
        Ok(Self { journal: None, is_replay: true, ..Self::new(device, kernel, launch, arguments)? })
    }

    /// Call this before a write.
    #[inline]
    pub fn save(&mut self, region: Region, ranges: impl IntoIterator<Item = Range<usize>>) {
        if let (Some(journal), Region::Global(allocation)) = (&mut self.journal, region) {
            ranges
                .into_iter()
                .for_each(|range| journal.save(&self.device.memory, allocation, range));
        }
    }

    /// Time runs the faster the more often it is read, so that a kernel which waits for some to pass
    /// does not run away.
    pub fn read_clock(&mut self) -> u64 {
        self.skipped_time += self.clock_reads.min(MOST_SKIPPED_TIME);
        self.clock_reads += 1;
        self.clock + self.skipped_time
    }

    /// Counts memory that a running block takes.
    pub fn occupy(&mut self, bytes: usize) -> Result<()> {
        self.resident_bytes += bytes;
        if self.resident_bytes > limits::RESIDENT_BYTES {
            let what = "bytes of registers and local memory in running blocks";
            return Err(Error::over_limit(what, limits::RESIDENT_BYTES));
        }
        Ok(())
    }

    /// The reverse of [`occupy`](Self::occupy).
    pub fn vacate(&mut self, bytes: usize) {
        self.resident_bytes -= bytes;
    }
}
