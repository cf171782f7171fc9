//! Calls of device functions. Each thread has its own stack.

use smallvec::SmallVec;

use super::heap;
use super::printf;
use super::step::Step;
use crate::error::Result;
use crate::instruction::{Call, Instruction, PassMode, Slot};
use crate::lanes::{self, Mask};
use crate::limits;
use crate::memory::value::read_prefix;
use crate::program::Callee;
use crate::run::state::thread::Activation;
use crate::run::state::warp::State;

/// What calls cost on the clock, so that a runaway loop of large ones ends in good time.
const FRAME_BYTES_PER_TICK: u64 = 256;
const ARGUMENT_BYTES_PER_TICK: u64 = 64;

/// An argument or a result.
type Bytes = SmallVec<[u8; 16]>;
type Values = SmallVec<[Bytes; 4]>;

pub fn call(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    call: &Call,
    active: Mask,
) -> Result<()> {
    for lane in lanes::each(active) {
        let [address, frame] = [0, 1].map(|at| step.row(instruction.inputs[at])[lane]);
        let Some(&callee) = step.program.callees.get(&address) else {
            let message = format!("a call of {address:#x}, which is no function's address");
            return Err(step.trap(1 << lane, &message, "calls"));
        };
        let frame = frame as usize;
        let arguments = read_values(step, &call.arguments, &instruction.inputs[2..], frame, lane);
        let first = arguments.first().map_or(0, |bytes| read_prefix(bytes));
        let result = match callee {
            Callee::Routine(routine) => {
                enter(step, routine, call, &arguments, frame, lane)?;
                continue;
            }
            Callee::AssertFail => return Err(printf::fail_assertion(step, &arguments, lane)),
            Callee::Printf => printf::printf(step, &arguments, lane)?,
            Callee::Malloc => heap::malloc(step, first),
            Callee::Free => heap::free(step, first, lane).map(|()| 0)?,
        };
        let results = [result.to_le_bytes()[..].into()];
        write_values(step, &results, &call.results, &instruction.outputs, frame, lane);
        step.warp.park(step.pc + 1, 1 << lane, State::Ready);
    }
    Ok(())
}

fn enter(
    step: &mut Step<'_, '_>,
    index: usize,
    call: &Call,
    arguments: &[Bytes],
    caller_frame: usize,
    lane: usize,
) -> Result<()> {
    let routine = &step.program.routines[index];
    if (call.arguments.len(), call.results.len())
        != (routine.parameters.len(), routine.results.len())
    {
        return Err(step.trap(
            1 << lane,
            "a call does not match its function's signature",
            "calls",
        ));
    }
    let point = step.warp.point(step.pc, lane);
    let thread = &step.warp.threads[lane];
    let is_recursive = thread.calls.iter().rev().any(|outer| outer.routine == index);
    let registers =
        if is_recursive { &step.warp.registers[routine.registers.clone()] } else { &[] };
    let saved: Vec<_> = registers.iter().map(|row| row[lane]).collect();

    let (stack_len, call_bytes) = (thread.stack.len(), thread.call_bytes);
    let frame = stack_len.next_multiple_of(routine.frame_align);
    let added =
        frame + routine.frame_bytes - stack_len + size_of::<Activation>() + size_of_val(&saved[..]);
    if step.program.routines[0].frame_bytes + call_bytes + added > limits::STACK_BYTES {
        let message = format!("the stack overflows its {} bytes", limits::STACK_BYTES);
        return Err(step.trap(1 << lane, &message, "calls"));
    }
    step.machine.occupy((call_bytes + added).saturating_sub(thread.grown_bytes))?;
    step.machine.clock += added as u64 / FRAME_BYTES_PER_TICK;

    let thread = &mut step.warp.threads[lane];
    thread.call_bytes += added;
    thread.grown_bytes = thread.grown_bytes.max(thread.call_bytes);
    thread.resize_stack(frame + routine.frame_bytes, step.machine.device.config.checks);
    thread.calls.push(Activation {
        routine: index,
        call: point,
        frame,
        caller_frame,
        stack_len,
        call_bytes,
        saved,
    });
    thread.context = step.machine.contexts.enter(point).unwrap_or(thread.context);

    step.warp.registers[routine.received[0].index()][lane] = frame as u64;
    write_values(step, arguments, &routine.parameters, &routine.received[1..], frame, lane);
    step.warp.park(routine.entry, 1 << lane, State::Ready);
    Ok(())
}

pub fn leave(step: &mut Step<'_, '_>, instruction: &Instruction, lane: usize) {
    let activation =
        step.warp.threads[lane].calls.pop().expect("only a call leads into a function");
    let routine = &step.program.routines[activation.routine];
    let results = read_values(step, &routine.results, &instruction.inputs, activation.frame, lane);
    for (row, value) in
        step.warp.registers[routine.registers.clone()].iter_mut().zip(activation.saved)
    {
        row[lane] = value;
    }
    let thread = &mut step.warp.threads[lane];
    thread.resize_stack(activation.stack_len, step.machine.device.config.checks);
    (thread.call_bytes, thread.context) = (activation.call_bytes, activation.call.context());

    let pc = activation.call.pc();
    let Instruction { operation, outputs, .. } = &step.program.code[pc as usize];
    let call = operation.as_call().expect("an activation starts at a call");
    write_values(step, &results, &call.results, outputs, activation.caller_frame, lane);
    step.warp.park(pc + 1, 1 << lane, State::Ready);
}

fn read_values(
    step: &mut Step<'_, '_>,
    modes: &[PassMode],
    slots: &[Slot],
    frame: usize,
    lane: usize,
) -> Values {
    let mut slots = slots.iter();
    let mut values = Values::new();
    let mut room = limits::STACK_BYTES;
    for mode in modes {
        values.push(match *mode {
            PassMode::Slot => {
                slots.next().map_or(0, |&slot| step.row(slot)[lane]).to_le_bytes()[..].into()
            }
            // No frame could take more than the room.
            PassMode::Frame { offset, bytes } => {
                step.warp.threads[lane].stack[frame + offset..][..bytes.min(room)].into()
            }
        });
        room = room.saturating_sub(values[values.len() - 1].len());
    }
    step.machine.clock += (limits::STACK_BYTES - room) as u64 / ARGUMENT_BYTES_PER_TICK;
    values
}

fn write_values(
    step: &mut Step<'_, '_>,
    values: &[Bytes],
    modes: &[PassMode],
    slots: &[Slot],
    frame: usize,
    lane: usize,
) {
    let mut slots = slots.iter();
    for (value, mode) in values.iter().zip(modes) {
        match *mode {
            PassMode::Slot => {
                let slot = slots.next().expect("the decoder gives each such value a slot");
                step.warp.registers[slot.index()][lane] = read_prefix(value);
            }
            PassMode::Frame { offset, bytes } => {
                let (thread, len) = (&mut step.warp.threads[lane], bytes.min(value.len()));
                thread.stack[frame + offset..][..len].copy_from_slice(&value[..len]);
                thread.init.set(frame + offset..frame + offset + len);
            }
        }
    }
}
