//! Running lanes through consecutive instructions, each by its class.

use super::access;
use super::aligned;
use super::barrier;
use super::call;
use super::cluster;
use super::collective;
use super::copy;
use super::mbarrier;
use super::spin;
use super::step::Step;
use crate::alu::lanewise::INPUTS;
use crate::asynchronous::Asynchronous;
use crate::error::Result;
use crate::instruction::{Control, Instruction, Operation, Pc, Value};
use crate::lanes::{self, Mask, WARP};
use crate::run::check::event::WarpEvent;
use crate::run::state::warp::State;

/// Runs `lanes` from `start` until they part, wait or end, reach `rejoin`, or have spent `budget`
/// instructions. Returns what is left of that.
pub fn run_path(
    step: &mut Step<'_, '_>,
    start: Pc,
    mut lanes: Mask,
    rejoin: Pc,
    mut budget: u32,
) -> Result<u32> {
    step.warp.unpark(lanes);
    if let Some(watch) = spin::watch(step) {
        watch.moved |= lanes;
    }
    step.pc = start;
    while lanes != 0 && budget > 0 && step.pc < rejoin {
        let instruction = &step.program.code[step.pc as usize];
        let active = match instruction.guard {
            None => lanes,
            Some((guard, false)) => lanes & lanes::truths(step.row(guard)),
            Some((guard, true)) => lanes & !lanes::truths(step.row(guard)),
        };
        budget -= 1;
        step.machine.clock += 1;
        if instruction.is_counted {
            step.machine.thread_instructions += u64::from(active.count_ones());
        }
        step.notify(WarpEvent::Instruction { instruction, lanes, active })?;
        if active != 0 && !execute(step, instruction, active)? {
            step.warp.park(step.pc + 1, lanes & !active, State::Ready);
            lanes = 0;
        }
        step.pc += 1;
    }
    step.warp.park(step.pc, lanes, State::Ready);
    Ok(budget)
}

/// Returns whether the lanes go on to the next instruction. If not, they are parked or ended.
#[inline]
fn execute(step: &mut Step<'_, '_>, instruction: &Instruction, active: Mask) -> Result<bool> {
    match &instruction.operation {
        Operation::Value(value) => evaluate(step, instruction, value, active),
        Operation::Access(access) => access::execute(step, instruction, access, active)?,
        // Every load sees the latest store, so only the checker has use for a fence.
        &Operation::Fence(semantics) => {
            step.notify(WarpEvent::Fence { semantics, lanes: active })?
        }
        &Operation::Collective(collective) => {
            return collective::arrive(step, instruction, collective, active);
        }
        Operation::Barrier(_) => return barrier::reach(step, instruction, active).map(|()| false),
        Operation::Aligned(operation) => {
            return aligned::arrive(step, instruction, operation, active);
        }
        Operation::Asynchronous(operation) => {
            return start_or_await(step, instruction, operation, active);
        }
        Operation::Control(control) => {
            return transfer(step, instruction, control, active).map(|()| false);
        }
        // Launches run one after another, so only the checker has use for this.
        &Operation::Dependency(dependency) => {
            step.notify(WarpEvent::Dependency { dependency, lanes: active })?
        }
        Operation::Nop => {}
    }
    Ok(true)
}

#[inline]
fn evaluate(step: &mut Step<'_, '_>, instruction: &Instruction, value: &Value, active: Mask) {
    let Instruction { inputs, outputs, .. } = instruction;
    match value {
        Value::Compute(compute) => {
            let mut result = [0; WARP];
            let mut rows = [&[0; WARP]; INPUTS];
            rows.iter_mut().zip(inputs).for_each(|(row, &slot)| *row = step.row(slot));
            compute(rows, active, &mut result);
            step.write(outputs[0], &result, active);
        }
        Value::Select => {
            let [yes, no, choice] = [0, 1, 2].map(|at| step.row(inputs[at]));
            let result =
                std::array::from_fn(
                    |lane| if choice[lane] & 1 != 0 { yes[lane] } else { no[lane] },
                );
            step.write(outputs[0], &result, active);
        }
        Value::Clock => {
            let time = step.machine.read_clock();
            step.write(outputs[0], &[time; WARP], active)
        }
        Value::ActiveMask => step.write(outputs[0], &[active.into(); WARP], active),
    }
}

/// A copy moves its bytes at once, so only the checker has use for its group.
#[inline(never)]
fn start_or_await(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    operation: &Asynchronous,
    lanes: Mask,
) -> Result<bool> {
    match *operation {
        Asynchronous::Copy(ref copy) => copy::execute(step, instruction, copy, lanes)?,
        Asynchronous::Commit(queue) => step.notify(WarpEvent::Commit { queue, lanes })?,
        Asynchronous::Wait(queue, pending) => {
            step.notify(WarpEvent::Wait { queue, pending, lanes })?
        }
        Asynchronous::Mbarrier(operation) => {
            mbarrier::execute(step, instruction, operation, lanes)?
        }
        Asynchronous::ClusterArrive { releases } => cluster::arrive(step, releases, lanes)?,
        Asynchronous::ClusterWait => return cluster::wait(step, lanes),
        Asynchronous::ProxyFence(proxies) => {
            step.notify(WarpEvent::ProxyFence { proxies, lanes })?
        }
    }
    Ok(true)
}

fn transfer(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    control: &Control,
    active: Mask,
) -> Result<()> {
    match control {
        Control::Branch(target) => jump(step, *target, active),
        Control::IndexedBranch(targets) => {
            for lane in lanes::each(active) {
                let index = step.row(instruction.inputs[0])[lane] as u32;
                let Some(&target) = targets.get(index as usize) else {
                    return Err(step.trap(
                        1 << lane,
                        "a branch's index is past its list",
                        "branches",
                    ));
                };
                jump(step, target, 1 << lane);
            }
        }
        Control::Call(call) => call::call(step, instruction, call, active)?,
        Control::Return => {
            lanes::each(active).for_each(|lane| call::leave(step, instruction, lane))
        }
        Control::Exit => {
            step.warp.live &= !active;
            step.machine.changed_at = step.machine.clock;
            step.machine.ended_at = step.machine.clock;
            collective::complete_ready(step)?;
            step.warp.retry(State::AtAligned);
        }
        Control::Trap => return Err(step.trap(active, "the kernel trapped", "traps")),
    }
    Ok(())
}

fn jump(step: &mut Step<'_, '_>, target: Pc, lanes: Mask) {
    if target <= step.pc {
        spin::loop_back(step, lanes);
    }
    step.warp.park(target, lanes, State::Ready);
}
