//! The checks that [`Config::checks`](crate::Config::checks) turns on.
//!
//! They watch a launch and never steer it: a seed gives one schedule, with them or without.

mod clock;
mod divergence;
mod junk;
mod order;
mod race;
mod shadow;

use rustc_hash::FxHashMap;

pub use clock::Clock;
use clock::Joiner;
use order::{BlockHistory, History, Numbering, WarpHistory};
use shadow::Shadow;

use super::access::Group;
use super::block::Block;
use super::step::Step;
use super::warp::Path;
use crate::error::{Error, Result};
use crate::lanes::{self, Mask};
use crate::launch::Launch;
use crate::limits;
use crate::memory::address::Region;
use crate::program::{Access, Collective, Instruction, Operation, Order};
use crate::run::Machine;

/// What the checks know about a launch.
pub struct LaunchChecks {
    numbering: Numbering,
    joiner: Joiner,
    /// By allocation.
    shadows: FxHashMap<u32, Shadow>,
    /// What these shadows take, and those of the running blocks.
    shadow_bytes: usize,
}

#[derive(Default)]
pub struct BlockChecks {
    history: BlockHistory,
    shadow: Shadow,
    /// For each byte of shared memory.
    is_written: Vec<bool>,
}

#[derive(Default)]
pub struct WarpChecks {
    history: WarpHistory,
    junk: junk::Registers,
    trail: Option<Box<divergence::Trail>>,
}

/// An access that some lanes have made.
pub struct Served<'a> {
    pub instruction: &'a Instruction,
    pub access: &'a Access,
    pub group: &'a Group,
    /// The lane that reached memory first.
    pub start: u32,
    /// A compare-and-swap that fails only reads.
    pub writers: Mask,
}

impl LaunchChecks {
    pub fn new(launch: &Launch) -> Self {
        Self {
            numbering: Numbering::new(launch),
            joiner: Joiner::default(),
            shadows: FxHashMap::default(),
            shadow_bytes: 0,
        }
    }

    pub fn forget(&mut self, block: BlockChecks) {
        self.shadow_bytes -= block.shadow.bytes();
    }
}

impl BlockChecks {
    pub fn new(machine: &Machine<'_>) -> Self {
        let bytes = if machine.is_checked { machine.shared.kept_bytes() } else { 0 };
        Self { is_written: vec![false; bytes], ..Self::default() }
    }
}

impl Step<'_, '_> {
    fn history(&mut self) -> History<'_> {
        let LaunchChecks { numbering, joiner, .. } = &mut self.machine.checks;
        History::new(numbering, joiner, &mut self.block_checks.history, self.warp)
    }

    /// Comes before every instruction. `lanes` stand at it, and its guard lets `active` run it.
    pub fn check_instruction(
        &mut self,
        instruction: &Instruction,
        lanes: Mask,
        active: Mask,
    ) -> Result<()> {
        self.follow_junk(instruction, lanes, active)?;
        self.follow_trail(instruction, lanes, active)
    }

    pub fn check_fence(&mut self, order: Order, active: Mask) {
        let mut history = self.history();
        lanes::each(active).for_each(|lane| history.fence(lane, order));
    }

    #[inline]
    pub fn check_access(&mut self, served: &Served<'_>) -> Result<()> {
        if !self.machine.is_checked {
            return Ok(());
        }
        let is_shared_with_writers = match served.group.object.region {
            Region::Global(allocation) => !self.machine.device.memory[allocation].is_constant,
            Region::Shared => true,
            Region::Local | Region::Parameter => false,
        };
        if !is_shared_with_writers {
            return Ok(());
        }
        self.find_races(served)?;
        self.find_unwritten(served)?;
        if self.machine.checks.shadow_bytes + Clock::bytes_in_use() > limits::CHECKER_BYTES {
            let what = "bytes in the checker's record of one launch";
            return Err(Error::over_limit(what, limits::CHECKER_BYTES));
        }
        Ok(())
    }

    /// Comes before the results of a meeting are written. `sources` are those of a shuffle.
    pub fn check_meeting(&mut self, collective: Collective, paths: &[Path], sources: &[usize]) {
        if !self.machine.is_checked {
            return;
        }
        let members = paths.iter().fold(0, |lanes, path| lanes | path.lanes);
        self.note_meeting(paths[0], members);
        match collective {
            Collective::Synchronize => {
                let is_whole = members == self.warp.lanes;
                self.history().synchronize_lanes(members, is_whole);
            }
            Collective::Shuffle(_) => self.shuffle_junk(paths, members, sources),
            _ => {}
        }
    }
}

impl Block {
    fn history<'a>(&'a mut self, machine: &'a mut Machine<'_>, warp: usize) -> History<'a> {
        let LaunchChecks { numbering, joiner, .. } = &mut machine.checks;
        History::new(numbering, joiner, &mut self.checks.history, &mut self.warps[warp])
    }

    pub fn check_arrival(&mut self, machine: &mut Machine<'_>, warp: usize, number: usize) {
        let mut gathered = std::mem::take(&mut self.barriers[number].clock);
        let is_counted = self.barriers[number].expected != 0;
        self.history(machine, warp).arrive(&mut gathered, is_counted);
        self.barriers[number].clock = gathered;
    }

    /// Comes before the waiting warps go on.
    pub fn check_opening(&mut self, machine: &mut Machine<'_>, number: usize) -> Result<()> {
        let tally = self.barriers[number].clone();
        if tally.expected == 0 || tally.arrivals < tally.expected {
            self.find_divergence(machine)?;
        }
        if tally.expected == 0 {
            self.history(machine, 0).synchronize_block(&tally.clock);
        } else {
            for warp in lanes::each(tally.waiting) {
                self.history(machine, warp).leave_barrier(&tally.clock);
            }
        }
        Ok(())
    }
}

impl Served<'_> {
    /// Whether the thread learns what was there. A reduction without a result does not.
    fn reads(&self) -> bool {
        !self.instruction.outputs.is_empty()
    }

    fn is_store(&self) -> bool {
        matches!(self.instruction.operation, Operation::Store(_))
    }
}
