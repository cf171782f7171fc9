//! The barriers of a block. A warp arrives when all its live lanes have come.

use super::block::Block;
use super::step::Step;
use super::warp::State;
use crate::error::Result;
use crate::lanes::{self, Mask, WARP};
use crate::program::{BarrierKind, Instruction, Operation};
use crate::run::Machine;
use crate::run::check::Clock;

const BARRIERS: usize = 16;

pub type Barriers = [Tally; BARRIERS];

/// Who has arrived at a barrier since it last opened.
#[derive(Clone, Default)]
pub struct Tally {
    /// The number of threads that opens it, or 0 for the whole block.
    pub expected: u32,
    pub arrivals: u32,
    /// The warps that wait, one bit each.
    pub waiting: Mask,
    threads: u32,
    /// The threads whose predicate is true.
    ayes: u32,
    /// What the warps that have arrived come after.
    pub clock: Clock,
}

impl Step<'_, '_> {
    pub fn reach_barrier(&mut self, instruction: &Instruction, active: Mask) -> Result<()> {
        let [numbers, counts] =
            [0, 1].map(|at| self.row(instruction.inputs[at]).map(|value| value as u32));
        let mut pending = active;
        while pending != 0 {
            let (number, count) = (numbers[lanes::first(pending)], counts[lanes::first(pending)]);
            if number as usize >= BARRIERS || !(count as usize).is_multiple_of(WARP) {
                let message = format!(
                    "barrier {number} for {count} threads: the number must be below {BARRIERS}, and the count a multiple of {WARP}"
                );
                return Err(self.trap(pending, &message, "comes to the barrier"));
            }
            let same = pending & lanes::such_that(|lane| numbers[lane] == number);
            self.warp.park(self.pc, same, State::Gathering(number as u8));
            pending &= !same;
        }
        Ok(())
    }
}

impl Block {
    /// Takes account of a warp that has just run.
    pub fn settle_barriers(&mut self, machine: &mut Machine<'_>, index: usize) -> Result<()> {
        let warp = &self.warps[index];
        match warp.paths.first().map(|path| path.state) {
            None => (0..BARRIERS).try_for_each(|number| self.open_if_complete(machine, number)),
            Some(state @ State::Gathering(number)) if warp.lanes_in(state) == warp.live => {
                self.arrive(machine, index, number);
                self.open_if_complete(machine, number.into())
            }
            _ => Ok(()),
        }
    }

    fn arrive(&mut self, machine: &mut Machine<'_>, index: usize, number: u8) {
        let (warp, tally) = (&mut self.warps[index], &mut self.barriers[usize::from(number)]);
        let mut passing = 0;
        for path in warp.paths.clone() {
            let Instruction { operation, inputs, .. } = &machine.program.code[path.pc as usize];
            tally.expected = warp.row(machine.program, inputs[1])[lanes::first(path.lanes)] as u32;
            tally.ayes +=
                (lanes::truths(warp.row(machine.program, inputs[2])) & path.lanes).count_ones();
            if kind(operation) == BarrierKind::Arrive {
                passing |= path.lanes;
            }
        }
        tally.arrivals += WARP as u32;
        tally.threads += warp.live.count_ones();
        tally.waiting |= Mask::from(passing != warp.live) << index;
        warp.paths.iter_mut().for_each(|path| path.state = State::Arrived(number));
        warp.resume(passing);
        if machine.is_checked {
            self.check_arrival(machine, index, number.into());
        }
    }

    fn open_if_complete(&mut self, machine: &mut Machine<'_>, number: usize) -> Result<()> {
        let tally = &self.barriers[number];
        if tally.arrivals == 0 {
            return Ok(());
        }
        let live = self.warps.iter().filter(|warp| warp.live != 0).count();
        // Warps that have ended hold no barrier up.
        let are_all_here = tally.waiting.count_ones() as usize == live && live > 0;
        let is_complete = match tally.expected {
            0 => are_all_here,
            expected => tally.arrivals >= expected || are_all_here && live < self.warps.len(),
        };
        if !is_complete {
            return Ok(());
        }
        if machine.is_checked {
            self.check_opening(machine, number)?;
        }
        let tally = std::mem::take(&mut self.barriers[number]);
        for index in lanes::each(tally.waiting) {
            let warp = &mut self.warps[index];
            let waiting = warp.lanes_in(State::Arrived(number as u8));
            for path in warp.paths_of(waiting) {
                let Instruction { operation, outputs, .. } =
                    &machine.program.code[path.pc as usize];
                let result = match kind(operation) {
                    BarrierKind::Count => tally.ayes.into(),
                    BarrierKind::All => (tally.ayes == tally.threads).into(),
                    BarrierKind::Any => (tally.ayes != 0).into(),
                    BarrierKind::Wait | BarrierKind::Arrive => continue,
                };
                lanes::blend(&mut warp.registers[outputs[0].index()], &[result; WARP], path.lanes);
            }
            warp.resume(waiting);
        }
        Ok(())
    }
}

fn kind(operation: &Operation) -> BarrierKind {
    let Operation::Barrier(barrier) = operation else {
        unreachable!("lanes gather only at barriers")
    };
    barrier.kind
}
