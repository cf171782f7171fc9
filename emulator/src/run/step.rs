//! Running a warp for a while.
//!
//! The lanes at the lowest instruction usually go first, so lanes that parted at a branch meet
//! again after it. Now and then a slice takes a detour: some lanes run ahead on their own.

use rand::RngExt;
use rand::seq::IteratorRandom;

use super::check::BlockChecks;
use super::warp::{State, Warp};
use crate::alu::lanewise::INPUTS;
use crate::error::Result;
use crate::lanes::{self, Mask, Row, WARP};
use crate::program::{Instruction, Operation, Pc, Program, Slot};
use crate::run::Machine;

/// A slice has up to 2 to this power instructions.
const SLICE_BITS: u32 = 9;
/// One slice in this many starts with a detour.
const DETOUR_ODDS: u32 = 8;

/// A warp that is running, with everything that it can reach.
pub struct Step<'s, 'a> {
    pub machine: &'s mut Machine<'a>,
    pub program: &'a Program,
    pub shared: &'s mut [u8],
    pub block_checks: &'s mut BlockChecks,
    pub warp: &'s mut Warp,
    /// The instruction that is executing.
    pub pc: Pc,
    /// Lanes that seem to wait for memory to change, and so give up the rest of the slice.
    resting: Mask,
    budget: u32,
}

impl<'s, 'a> Step<'s, 'a> {
    pub fn new(
        machine: &'s mut Machine<'a>,
        shared: &'s mut [u8],
        block_checks: &'s mut BlockChecks,
        warp: &'s mut Warp,
    ) -> Self {
        Self {
            program: machine.program,
            machine,
            shared,
            block_checks,
            warp,
            pc: 0,
            resting: 0,
            budget: 0,
        }
    }

    /// Returns whether some lanes seemed to wait for memory to change.
    pub fn run_slice(mut self) -> Result<bool> {
        let random = &mut self.machine.device.random;
        let longest = if random.random_ratio(1, 4) {
            1 << random.random_range(0..SLICE_BITS)
        } else {
            1 << SLICE_BITS
        };
        self.budget = random.random_range(1..=longest);
        if random.random_ratio(1, DETOUR_ODDS) {
            self.take_detour()?;
        }
        while self.budget > 0 {
            let awake = self
                .warp
                .paths
                .iter()
                .filter(|path| path.state == State::Ready && path.lanes & !self.resting != 0);
            let Some(lowest) = awake.clone().min_by_key(|path| path.pc) else { break };
            let rejoin = awake.map(|path| path.pc).filter(|&pc| pc > lowest.pc).min();
            self.run_path(lowest.pc, lowest.lanes & !self.resting, rejoin.unwrap_or(Pc::MAX))?;
        }
        Ok(self.resting != 0)
    }

    fn take_detour(&mut self) -> Result<()> {
        let random = &mut self.machine.device.random;
        let ready = self.warp.paths.iter().filter(|path| path.state == State::Ready);
        let Some(&path) = ready.choose(random) else { return Ok(()) };
        let some = path.lanes & if random.random() { random.random() } else { Mask::MAX };
        self.run_path(path.pc, if some == 0 { path.lanes } else { some }, Pc::MAX)
    }

    /// Runs `lanes` from `start` until they part, wait or end, or reach `rejoin`.
    fn run_path(&mut self, start: Pc, mut lanes: Mask, rejoin: Pc) -> Result<()> {
        self.warp.unpark(lanes);
        if let Some(watch) = self.watch() {
            watch.moved |= lanes;
        }
        self.pc = start;
        while lanes != 0 && self.budget > 0 && self.pc < rejoin {
            let instruction = &self.program.code[self.pc as usize];
            let active = match instruction.guard {
                None => lanes,
                Some((guard, false)) => lanes & lanes::truths(self.row(guard)),
                Some((guard, true)) => lanes & !lanes::truths(self.row(guard)),
            };
            self.budget -= 1;
            self.machine.clock += 1;
            if instruction.is_counted {
                self.machine.thread_instructions += u64::from(active.count_ones());
            }
            if self.machine.is_checked {
                self.check_instruction(instruction, lanes, active)?;
            }
            if active != 0 && !self.execute(instruction, active)? {
                self.warp.park(self.pc + 1, lanes & !active, State::Ready);
                lanes = 0;
            }
            self.pc += 1;
        }
        self.warp.park(self.pc, lanes, State::Ready);
        Ok(())
    }

    /// Returns whether the lanes go on to the next instruction. If not, they are parked or ended.
    #[inline]
    fn execute(&mut self, instruction: &'a Instruction, active: Mask) -> Result<bool> {
        let Instruction { operation, inputs, outputs, .. } = instruction;
        match operation {
            Operation::Compute(compute) => {
                let mut result = [0; WARP];
                let mut rows = [&[0; WARP]; INPUTS];
                rows.iter_mut().zip(inputs).for_each(|(row, &slot)| *row = self.row(slot));
                compute(rows, active, &mut result);
                self.write(outputs[0], &result, active);
            }
            Operation::Select => {
                let [yes, no, choice] = [0, 1, 2].map(|at| self.row(inputs[at]));
                let result =
                    std::array::from_fn(
                        |lane| if choice[lane] & 1 != 0 { yes[lane] } else { no[lane] },
                    );
                self.write(outputs[0], &result, active);
            }
            Operation::Clock => self.write(outputs[0], &[self.machine.clock; WARP], active),
            Operation::ActiveMask => self.write(outputs[0], &[active.into(); WARP], active),
            Operation::Load(access) => self.load(instruction, access, active)?,
            Operation::Store(access) => self.store(instruction, access, active)?,
            Operation::Atomic(access, update) => {
                self.atomic(instruction, access, *update, active)?
            }
            Operation::Fence(order) if self.machine.is_checked => self.check_fence(*order, active),
            Operation::Fence(_) | Operation::Nothing => {}
            Operation::Collective(collective) => {
                return self.collective(instruction, *collective, active);
            }
            Operation::Call(call) => return self.call(instruction, call, active).map(|()| false),
            Operation::Trap => return Err(self.trap(active, "the kernel trapped", "traps")),
            _ => return self.leave_path(instruction, active).map(|()| false),
        }
        Ok(true)
    }

    fn leave_path(&mut self, instruction: &'a Instruction, active: Mask) -> Result<()> {
        match &instruction.operation {
            Operation::Branch(target) => self.jump(*target, active),
            Operation::IndexedBranch(targets) => {
                for lane in lanes::each(active) {
                    let Some(&target) =
                        targets.get(self.row(instruction.inputs[0])[lane] as u32 as usize)
                    else {
                        return Err(self.trap(
                            1 << lane,
                            "a branch's index is past its list",
                            "branches",
                        ));
                    };
                    self.jump(target, 1 << lane);
                }
            }
            Operation::Barrier(_) => self.reach_barrier(instruction, active)?,
            Operation::Return => {
                lanes::each(active).for_each(|lane| self.return_from_call(instruction, lane))
            }
            _ => {
                self.warp.live &= !active;
                (self.machine.changed_at, self.machine.ended_at) =
                    (self.machine.clock, self.machine.clock);
                self.hold_meetings();
            }
        }
        Ok(())
    }

    fn jump(&mut self, target: Pc, lanes: Mask) {
        if target <= self.pc {
            self.resting |= lanes & self.warp.polled;
            self.warp.polled &= !lanes;
            self.sample(lanes);
        }
        self.warp.park(target, lanes, State::Ready);
    }

    #[inline]
    pub fn row(&self, slot: Slot) -> &Row {
        self.warp.row(self.program, slot)
    }

    #[inline]
    pub fn write(&mut self, slot: Slot, values: &Row, lanes: Mask) {
        lanes::blend(&mut self.warp.registers[slot.index()], values, lanes);
    }
}
