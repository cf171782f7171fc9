//! The state of a resident block: its warps and barriers.

use super::machine::Machine;
use super::warp::Warp;
use crate::error::Result;
use crate::lanes::{Mask, Row, WARP};

/// The barriers that a block has.
pub const BARRIERS: usize = 16;
/// What a warp is taken to cost beside its registers and stacks. It is no `size_of`, since it
/// decides how many blocks are resident, and so the schedule.
const WARP_BYTES: usize = 208;

/// Who has arrived at a barrier since it last completed.
#[derive(Default)]
pub struct Arrivals {
    /// The thread count that completes it, or 0 for the whole block.
    pub expected: u32,
    /// Each warp counts as a full one.
    pub count: u32,
    /// The warps that wait, one bit each.
    pub waiting: Mask,
    /// The live threads that have arrived, and those of them whose predicate is true.
    pub threads: u32,
    pub true_threads: u32,
}

pub struct Block {
    pub index: u32,
    pub warps: Vec<Warp>,
    pub barriers: [Arrivals; BARRIERS],
    /// When a thread last looped back after reading memory that others may change.
    pub spun_at: u64,
}

impl Block {
    /// What a block takes when it starts.
    pub fn bytes(machine: &Machine<'_>) -> usize {
        let stacks = WARP * machine.program.routines[0].frame_bytes;
        let warp = WARP_BYTES + machine.program.registers * size_of::<Row>() + stacks;
        machine.shared.kept_bytes() + machine.launch.block_warps() * warp
    }

    pub fn start(machine: &mut Machine<'_>, index: u32) -> Result<Self> {
        machine.occupy(Self::bytes(machine))?;
        machine.changed_at = machine.clock;
        Ok(Self {
            index,
            warps: (0..machine.launch.block_warps() as u32)
                .map(|warp| Warp::new(machine, index, warp))
                .collect(),
            barriers: Default::default(),
            spun_at: 0,
        })
    }

    pub fn finish(self, machine: &mut Machine<'_>) {
        let stacks =
            self.warps.iter().flat_map(|warp| &warp.threads).map(|thread| thread.grown_bytes);
        machine.vacate(Self::bytes(machine) + stacks.sum::<usize>());
    }

    pub fn is_done(&self) -> bool {
        self.warps.iter().all(|warp| warp.live == 0)
    }
}
