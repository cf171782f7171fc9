//! A resident block.

use rand::RngExt;
use rand::seq::SliceRandom;
use smallvec::SmallVec;

use super::barrier::Barriers;
use super::check::BlockChecks;
use super::step::Step;
use super::stuck;
use super::warp::Warp;
use crate::error::Result;
use crate::lanes::{Row, WARP};
use crate::memory::address::UNWRITTEN;
use crate::run::Machine;

/// The most times that each warp runs in one turn of its block.
const PASSES: u32 = 6;

pub struct Block {
    pub shared: Vec<u8>,
    pub warps: Vec<Warp>,
    pub barriers: Barriers,
    pub checks: BlockChecks,
    /// When a thread last looped back after looking at memory that others may change.
    waited_at: u64,
}

impl Block {
    /// What a block takes when it starts.
    pub fn bytes(machine: &Machine<'_>) -> usize {
        let stacks = WARP * machine.program.routines[0].frame_bytes;
        let warp = size_of::<Warp>() + machine.program.registers * size_of::<Row>() + stacks;
        machine.shared.kept_bytes() + machine.launch.block_warps() * warp
    }

    pub fn start(machine: &mut Machine<'_>, index: u32) -> Result<Self> {
        machine.occupy(Self::bytes(machine))?;
        machine.changed_at = machine.clock;
        Ok(Self {
            shared: vec![UNWRITTEN; machine.shared.kept_bytes()],
            warps: (0..machine.launch.block_warps() as u32)
                .map(|warp| Warp::new(machine, index, warp))
                .collect(),
            barriers: Barriers::default(),
            checks: BlockChecks::new(machine),
            waited_at: 0,
        })
    }

    pub fn finish(self, machine: &mut Machine<'_>) {
        let stacks =
            self.warps.iter().flat_map(|warp| &warp.threads).map(|thread| thread.grown_bytes);
        machine.resident_bytes -= Self::bytes(machine) + stacks.sum::<usize>();
        machine.checks.forget(self.checks);
    }

    pub fn is_done(&self) -> bool {
        self.warps.iter().all(|warp| warp.live == 0)
    }

    pub fn has_waited_since(&self, time: u64) -> bool {
        self.waited_at > time
    }

    pub fn take_turn(&mut self, machine: &mut Machine<'_>) -> Result<()> {
        let mut order: SmallVec<[usize; 32]> = (0..self.warps.len()).collect();
        for _ in 0..machine.device.random.random_range(1..=PASSES) {
            order.shuffle(&mut machine.device.random);
            let mut has_worked = false;
            for &index in &order {
                let warp = &mut self.warps[index];
                if warp.ready() == 0 {
                    continue;
                }
                let has_waited =
                    Step::new(machine, &mut self.shared, &mut self.checks, warp).run_slice()?;
                if has_waited {
                    self.waited_at = machine.clock;
                }
                has_worked |= !has_waited;
                self.settle_barriers(machine, index)?;
            }
            if !has_worked {
                break;
            }
        }
        if !self.is_done() && self.warps.iter().all(|warp| warp.ready() == 0) {
            return Err(stuck::blocked(machine, self));
        }
        Ok(())
    }
}
