//! Calls of device functions. Each thread has its own stack.

use smallvec::SmallVec;

use super::step::Step;
use super::warp::State;
use crate::error::Result;
use crate::lanes::{self, Mask};
use crate::limits;
use crate::memory::address::UNWRITTEN;
use crate::program::{Call, Callee, Carrier, Instruction, Operation, Pc, Slot};
use crate::run::Point;

pub struct Thread {
    /// Local memory: the frames of the kernel and of the calls in progress.
    pub stack: Vec<u8>,
    calls: Vec<Activation>,
    /// As in [`Point::context`].
    pub context: u32,
    /// The bytes of the calls in progress, and the most that they have been.
    call_bytes: usize,
    pub grown_bytes: usize,
}

/// A call in progress, with what its return restores.
struct Activation {
    routine: usize,
    call: Point,
    frame: usize,
    caller_frame: usize,
    stack_len: usize,
    call_bytes: usize,
    /// The routine's registers, if an outer call of it is in progress.
    saved: Vec<u64>,
}

/// The bytes of arguments or of results.
pub type Values = SmallVec<[SmallVec<[u8; 16]>; 4]>;

impl Thread {
    pub fn new(frame_bytes: usize) -> Self {
        Self {
            stack: vec![UNWRITTEN; frame_bytes],
            calls: Vec::new(),
            context: 0,
            call_bytes: 0,
            grown_bytes: 0,
        }
    }

    pub fn depth(&self) -> usize {
        self.calls.len()
    }
}

impl Step<'_, '_> {
    pub fn call(&mut self, instruction: &Instruction, call: &Call, active: Mask) -> Result<()> {
        for lane in lanes::each(active) {
            let [address, frame] = [0, 1].map(|at| self.row(instruction.inputs[at])[lane]);
            let Some(&callee) = self.program.callees.get(&address) else {
                let message = format!("a call of {address:#x}, which is no function's address");
                return Err(self.trap(1 << lane, &message, "calls"));
            };
            let frame = frame as usize;
            let arguments = self.collect(&call.arguments, &instruction.inputs[2..], frame, lane);
            match callee {
                Callee::Routine(routine) => self.enter(routine, call, &arguments, frame, lane)?,
                Callee::AssertFail => return Err(self.fail_assertion(&arguments, lane)),
                Callee::Printf => {
                    let result = self.printf(&arguments, lane)?.to_le_bytes();
                    self.deliver(
                        &[result[..].into()],
                        &call.results,
                        &instruction.outputs,
                        frame,
                        lane,
                    );
                    self.warp.park(self.pc + 1, 1 << lane, State::Ready);
                }
            }
        }
        Ok(())
    }

    fn enter(
        &mut self,
        index: usize,
        call: &Call,
        arguments: &[SmallVec<[u8; 16]>],
        caller_frame: usize,
        lane: usize,
    ) -> Result<()> {
        let routine = &self.program.routines[index];
        if (call.arguments.len(), call.results.len())
            != (routine.parameters.len(), routine.results.len())
        {
            return Err(self.trap(
                1 << lane,
                "a call does not match its function's signature",
                "calls",
            ));
        }
        let point = self.warp.point(self.pc, lane);
        let thread = &self.warp.threads[lane];
        let is_recursive = thread.calls.iter().rev().any(|outer| outer.routine == index);
        let registers =
            if is_recursive { &self.warp.registers[routine.registers.clone()] } else { &[] };
        let saved: Vec<_> = registers.iter().map(|row| row[lane]).collect();

        let (stack_len, call_bytes) = (thread.stack.len(), thread.call_bytes);
        let frame = stack_len.next_multiple_of(routine.frame_align);
        let added = frame + routine.frame_bytes - stack_len
            + size_of::<Activation>()
            + size_of_val(&saved[..]);
        if self.program.routines[0].frame_bytes + call_bytes + added > limits::STACK_BYTES {
            let message = format!("the stack overflows its {} bytes", limits::STACK_BYTES);
            return Err(self.trap(1 << lane, &message, "calls"));
        }
        self.machine.occupy((call_bytes + added).saturating_sub(thread.grown_bytes))?;
        self.machine.clock += added as u64 / 256;

        let thread = &mut self.warp.threads[lane];
        thread.call_bytes += added;
        thread.grown_bytes = thread.grown_bytes.max(thread.call_bytes);
        thread.stack.resize(frame + routine.frame_bytes, UNWRITTEN);
        thread.calls.push(Activation {
            routine: index,
            call: point,
            frame,
            caller_frame,
            stack_len,
            call_bytes,
            saved,
        });
        let calls = &mut self.machine.calls;
        if calls.len() + 1 < Point::CONTEXTS {
            calls.insert(point);
        }
        thread.context =
            calls.get_index_of(&point).map_or(thread.context, |index| index as u32 + 1);

        self.warp.registers[routine.received[0].index()][lane] = frame as u64;
        self.deliver(arguments, &routine.parameters, &routine.received[1..], frame, lane);
        self.warp.park(routine.entry, 1 << lane, State::Ready);
        Ok(())
    }

    pub fn return_from_call(&mut self, instruction: &Instruction, lane: usize) {
        let activation =
            self.warp.threads[lane].calls.pop().expect("only a call leads into a function");
        let routine = &self.program.routines[activation.routine];
        let results = self.collect(&routine.results, &instruction.inputs, activation.frame, lane);
        for (row, value) in
            self.warp.registers[routine.registers.clone()].iter_mut().zip(activation.saved)
        {
            row[lane] = value;
        }
        let thread = &mut self.warp.threads[lane];
        thread.stack.truncate(activation.stack_len);
        (thread.call_bytes, thread.context) = (activation.call_bytes, activation.call.context());

        let pc: Pc = activation.call.pc();
        let Instruction { operation: Operation::Call(call), outputs, .. } =
            &self.program.code[pc as usize]
        else {
            unreachable!("an activation starts at a call")
        };
        self.deliver(&results, &call.results, outputs, activation.caller_frame, lane);
        self.warp.park(pc + 1, 1 << lane, State::Ready);
    }

    fn collect(
        &mut self,
        carriers: &[Carrier],
        slots: &[Slot],
        frame: usize,
        lane: usize,
    ) -> Values {
        let mut slots = slots.iter();
        let mut values = Values::new();
        let mut room = limits::STACK_BYTES;
        for carrier in carriers {
            values.push(match *carrier {
                Carrier::Slot => {
                    slots.next().map_or(0, |&slot| self.row(slot)[lane]).to_le_bytes()[..].into()
                }
                // No frame could take more than the room.
                Carrier::Frame { offset, bytes } => {
                    self.warp.threads[lane].stack[frame + offset..][..bytes.min(room)].into()
                }
            });
            room = room.saturating_sub(values[values.len() - 1].len());
        }
        self.machine.clock += (limits::STACK_BYTES - room) as u64 / 64;
        values
    }

    fn deliver(
        &mut self,
        values: &[SmallVec<[u8; 16]>],
        carriers: &[Carrier],
        slots: &[Slot],
        frame: usize,
        lane: usize,
    ) {
        let mut slots = slots.iter();
        for (value, carrier) in values.iter().zip(carriers) {
            match *carrier {
                Carrier::Slot => {
                    let slot = slots.next().expect("the decoder gives each such carrier a slot");
                    self.warp.registers[slot.index()][lane] = scalar(value);
                }
                Carrier::Frame { offset, bytes } => {
                    let len = bytes.min(value.len());
                    self.warp.threads[lane].stack[frame + offset..][..len]
                        .copy_from_slice(&value[..len]);
                }
            }
        }
    }
}

/// The number in the first 8 bytes, or in all if there are fewer.
pub fn scalar(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}
