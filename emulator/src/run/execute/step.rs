//! A warp that is running, with everything that it can reach.

use std::ops::Range;

use super::context::Context;
use crate::error::{Error, Result};
use crate::finding::FindingKind;
use crate::instruction::{Pc, Slot};
use crate::lanes::{self, Mask, Row};
use crate::memory::address::{LOCAL_WINDOW, Object, PARAMETER_WINDOW, Region};
use crate::memory::init::InitMask;
use crate::program::{Program, Special};
use crate::run::check::event::{WarpEvent, WarpView};
use crate::run::check::state::WarpChecker;
use crate::run::report::draft::Draft;
use crate::run::report::reports::Reports;
use crate::run::state::cluster::{Cluster, SharedMemory};
use crate::run::state::machine::Machine;
use crate::run::state::warp::Warp;
use crate::types::Space;

pub struct Step<'s, 'a> {
    pub machine: &'s mut Machine<'a>,
    pub program: &'a Program,
    /// Of each block of the cluster.
    pub shared: &'s mut [SharedMemory],
    pub warp: &'s mut Warp,
    pub reports: &'s mut Reports<'a>,
    checker: Option<WarpChecker<'s>>,
    /// The instruction that is executing.
    pub pc: Pc,
    /// Lanes that have looped back after a poll, and so seem to wait for memory to change.
    pub spinning: Mask,
}

impl<'s, 'a> Step<'s, 'a> {
    pub fn new(
        context: &'s mut Context<'a>,
        cluster: &'s mut Cluster,
        rank: usize,
        warp: usize,
    ) -> Self {
        let Context { machine, reports, checker } = context;
        let warp = &mut cluster.blocks[rank].warps[warp];
        let checker = checker.as_mut().map(|checker| checker.warp(warp));
        Self {
            program: machine.program,
            machine,
            shared: &mut cluster.shared,
            warp,
            reports,
            checker,
            pc: 0,
            spinning: 0,
        }
    }

    #[inline]
    pub fn is_checked(&self) -> bool {
        self.checker.is_some()
    }

    /// Tells the checker, if there is one.
    #[inline(always)]
    pub fn notify(&mut self, event: WarpEvent<'_>) -> Result<()> {
        let Self { machine, warp, reports, checker: Some(checker), pc, .. } = self else {
            return Ok(());
        };
        checker.observe(&mut WarpView { machine, warp, pc: *pc, reports }, event)
    }

    #[inline]
    pub fn row(&self, slot: Slot) -> &Row {
        self.warp.row(self.program, slot)
    }

    #[inline]
    pub fn write(&mut self, slot: Slot, values: &Row, lanes: Mask) {
        lanes::blend(&mut self.warp.registers[slot.index()], values, lanes);
    }

    /// The object that a generic address lies in, or has strayed from.
    #[inline]
    pub fn object_near(&self, address: u64, lane: usize) -> Option<Object> {
        let whole = |region, address, len| Object { region, address, start: 0, len };
        match Space::of(address) {
            Space::Shared | Space::Cluster => {
                Some(self.machine.shared.variable_near(address, self.warp.rank)?.0)
            }
            Space::Local => {
                Some(whole(Region::Local, LOCAL_WINDOW, self.warp.threads.get(lane)?.stack.len()))
            }
            Space::Parameter => {
                Some(whole(Region::Parameter, PARAMETER_WINDOW, self.machine.parameters.len()))
            }
            Space::Global | Space::Constant | Space::Generic | Space::Register => {
                let memory = &self.machine.device.memory;
                memory.allocation_near(address).map(|allocation| memory.object(allocation))
            }
        }
    }

    #[inline]
    pub fn region(&mut self, region: Region, lane: usize) -> &mut [u8] {
        match region {
            Region::Global(allocation) => &mut self.machine.device.memory[allocation].bytes,
            Region::Shared(rank) => &mut self.shared[usize::from(rank)].bytes,
            Region::Local => &mut self.warp.threads[lane].stack,
            Region::Parameter => &mut self.machine.parameters,
        }
    }

    /// Which bytes of a region have been written. All parameters have.
    #[inline]
    pub fn init(&mut self, region: Region, lane: usize) -> Option<&mut InitMask> {
        match region {
            Region::Global(allocation) => Some(&mut self.machine.device.memory[allocation].init),
            Region::Shared(rank) => Some(&mut self.shared[usize::from(rank)].init),
            Region::Local => Some(&mut self.warp.threads[lane].init),
            Region::Parameter => None,
        }
    }

    /// Call this before a read, since the host writes what it has lent without telling.
    #[inline]
    pub fn notice_host_writes(
        &mut self,
        region: Region,
        ranges: impl IntoIterator<Item = Range<usize>>,
    ) {
        if let Region::Global(allocation) = region
            && let allocation = &mut self.machine.device.memory[allocation]
            && allocation.is_lent()
        {
            ranges.into_iter().for_each(|range| allocation.notice_host_writes(range));
        }
    }

    /// In a hosted emulator, a checked launch may read what an unchecked one writes.
    #[inline]
    pub fn note_unchecked_writes(
        &mut self,
        region: Region,
        ranges: impl IntoIterator<Item = Range<usize>>,
    ) {
        if let (true, Region::Global(allocation)) = (self.machine.device.is_hosted, region) {
            let init = &mut self.machine.device.memory[allocation].init;
            ranges.into_iter().for_each(|range| init.set(range));
        }
    }

    /// Reports a mistake of `lane` at this instruction, from which the launch can go on.
    pub fn report(
        &mut self,
        kind: FindingKind,
        lane: usize,
        action: &str,
        draft: impl FnOnce(&Machine<'_>) -> Draft,
    ) -> Result<()> {
        let (thread, point) = (self.warp.thread_id(lane), self.warp.point(self.pc, lane));
        let machine = &*self.machine;
        self.reports.report(machine, kind, &[point], || draft(machine).site(thread, point, action))
    }

    /// Ends the launch at the first of `lanes`.
    pub fn trap(&mut self, lanes: Mask, message: &str, action: &str) -> Error {
        let lane = lanes::first(lanes);
        let (thread, point) = (self.warp.thread_id(lane), self.warp.point(self.pc, lane));
        let mut draft = Draft::new(message).site(thread, point, action);
        let syncs_grid = self.program.specials.contains(&Special::GridWorkspace(0));
        if syncs_grid && !self.machine.launch.is_cooperative {
            draft = draft.help("`grid.sync()` traps unless the launch is cooperative: pass `--cooperative`, or use `Launch::cooperative`");
        }
        self.reports.stop(self.machine, FindingKind::Trap, draft)
    }
}
