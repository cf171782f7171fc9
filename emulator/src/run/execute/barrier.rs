//! The barriers of a block. A warp arrives when all its live lanes have come.

use super::context::Context;
use super::step::Step;
use crate::error::Result;
use crate::instruction::{BarrierKind, Instruction, Operation};
use crate::lanes::{self, Mask, WARP};
use crate::run::check::event::BlockEvent;
use crate::run::state::block::{BARRIERS, Block};
use crate::run::state::warp::State;

/// Lanes come to a barrier, and wait there for the rest of their warp.
pub fn reach(step: &mut Step<'_, '_>, instruction: &Instruction, active: Mask) -> Result<()> {
    let [numbers, counts] =
        [0, 1].map(|at| step.row(instruction.inputs[at]).map(|value| value as u32));
    let mut pending = active;
    while pending != 0 {
        let (number, count) = (numbers[lanes::first(pending)], counts[lanes::first(pending)]);
        if number as usize >= BARRIERS || !(count as usize).is_multiple_of(WARP) {
            let message = format!(
                "barrier {number} for {count} threads: the number must be below {BARRIERS}, and the count a multiple of {WARP}"
            );
            return Err(step.trap(pending, &message, "comes to the barrier"));
        }
        let same = pending & lanes::such_that(|lane| numbers[lane] == number);
        step.warp.park(step.pc, same, State::AtBarrier(number as u8));
        pending &= !same;
    }
    Ok(())
}

/// Takes account of a warp that has just run.
pub fn settle(context: &mut Context<'_>, block: &mut Block, index: usize) -> Result<()> {
    let warp = &block.warps[index];
    match warp.paths.first().map(|path| path.state) {
        None => (0..BARRIERS).try_for_each(|number| complete_if_ready(context, block, number)),
        Some(state @ State::AtBarrier(number)) if warp.lanes_in(state) == warp.live => {
            arrive(context, block, index, number)?;
            complete_if_ready(context, block, number.into())
        }
        Some(_) => Ok(()),
    }
}

fn arrive(context: &mut Context<'_>, block: &mut Block, index: usize, number: u8) -> Result<()> {
    let program = context.machine.program;
    let (warp, arrivals) = (&mut block.warps[index], &mut block.barriers[usize::from(number)]);
    let mut passing = 0;
    for path in warp.paths.clone() {
        let Instruction { operation, inputs, .. } = &program.code[path.pc as usize];
        arrivals.expected = warp.row(program, inputs[1])[lanes::first(path.lanes)] as u32;
        arrivals.true_threads +=
            (lanes::truths(warp.row(program, inputs[2])) & path.lanes).count_ones();
        if kind(operation) == BarrierKind::Arrive {
            passing |= path.lanes;
        }
    }
    arrivals.count += WARP as u32;
    arrivals.threads += warp.live.count_ones();
    arrivals.waiting |= Mask::from(passing != warp.live) << index;
    warp.paths.iter_mut().for_each(|path| path.state = State::Arrived(number));
    context.notify(block, BlockEvent::Arrived { warp: index, barrier: number.into() })?;
    block.warps[index].resume(passing);
    Ok(())
}

fn complete_if_ready(context: &mut Context<'_>, block: &mut Block, number: usize) -> Result<()> {
    let arrivals = &block.barriers[number];
    if arrivals.count == 0 {
        return Ok(());
    }
    let live = block.warps.iter().filter(|warp| warp.live != 0).count();
    // Warps that have ended hold no barrier up.
    let are_all_here = arrivals.waiting.count_ones() as usize == live && live > 0;
    let is_complete = match arrivals.expected {
        0 => are_all_here,
        expected => arrivals.count >= expected || are_all_here && live < block.warps.len(),
    };
    if !is_complete {
        return Ok(());
    }
    context.notify(block, BlockEvent::Completed { barrier: number })?;
    let program = context.machine.program;
    let arrivals = std::mem::take(&mut block.barriers[number]);
    for index in lanes::each(arrivals.waiting) {
        let warp = &mut block.warps[index];
        let waiting = warp.lanes_in(State::Arrived(number as u8));
        for path in warp.paths_of(waiting) {
            let Instruction { operation, outputs, .. } = &program.code[path.pc as usize];
            let result = match kind(operation) {
                BarrierKind::Count => arrivals.true_threads.into(),
                BarrierKind::All => (arrivals.true_threads == arrivals.threads).into(),
                BarrierKind::Any => (arrivals.true_threads != 0).into(),
                BarrierKind::Sync | BarrierKind::Arrive => continue,
            };
            lanes::blend(&mut warp.registers[outputs[0].index()], &[result; WARP], path.lanes);
        }
        warp.resume(waiting);
    }
    Ok(())
}

fn kind(operation: &Operation) -> BarrierKind {
    operation.as_barrier().expect("the path waits at one").kind
}
