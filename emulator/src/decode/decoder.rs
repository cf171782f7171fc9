//! The state of decoding one function, and emitting its code.

use rustc_hash::FxHashMap;

use super::linker::Linker;
use super::names::Names;
use super::registers::FIRST_VIRTUAL;
use crate::alu::lanewise::lanewise;
use crate::error::Error;
use crate::instruction::{Instruction, Operation, Slot, Slots, Value};

pub struct Decoder<'l, 'a> {
    pub linker: &'l mut Linker<'a>,
    pub names: Names<'a>,
    pub code: Vec<Instruction>,
    pub line: u32,
    /// Holds the local address of the frame. A kernel's is at 0, and needs none.
    pub frame_pointer: Option<Slot>,
    /// The registers that `ret` hands back.
    pub returned: Slots,
    /// The flag of `add.cc` and its kin.
    pub carry: Slot,
    pub location: Option<u32>,
    /// By declaration and member.
    registers: FxHashMap<(usize, u32), Slot>,
    pub declarations: usize,
    next_register: usize,
}

impl<'l, 'a> Decoder<'l, 'a> {
    pub fn new(linker: &'l mut Linker<'a>, line: u32) -> Self {
        Self {
            linker,
            names: Names::new(),
            code: Vec::new(),
            line,
            frame_pointer: None,
            returned: Slots::new(),
            carry: Slot::register(FIRST_VIRTUAL),
            location: None,
            registers: FxHashMap::default(),
            declarations: 0,
            next_register: FIRST_VIRTUAL + 1,
        }
    }

    pub fn register(&mut self, id: usize, member: u32) -> Slot {
        *self.registers.entry((id, member)).or_insert_with(|| {
            self.next_register += 1;
            Slot::register(self.next_register - 1)
        })
    }

    pub fn temporary(&mut self) -> Slot {
        self.next_register += 1;
        Slot::register(self.next_register - 1)
    }

    pub fn emit(&mut self, operation: Operation, inputs: &[Slot], outputs: &[Slot]) {
        self.code.push(Instruction {
            operation,
            guard: None,
            inputs: inputs.into(),
            outputs: outputs.into(),
            line: self.line,
            location: self.location,
            is_counted: false,
            deciding_input: None,
            is_move: false,
        });
    }

    /// Emits `output = function(inputs)`.
    pub fn assign<const N: usize>(
        &mut self,
        output: Slot,
        inputs: [Slot; N],
        function: impl Fn([u64; N]) -> u64 + Send + Sync + 'static,
    ) {
        self.emit(Operation::Value(Value::Compute(lanewise(function))), &inputs, &[output]);
    }

    /// Emits `function(inputs)` into a new register.
    pub fn derive<const N: usize>(
        &mut self,
        inputs: [Slot; N],
        function: impl Fn([u64; N]) -> u64 + Send + Sync + 'static,
    ) -> Slot {
        let output = self.temporary();
        self.assign(output, inputs, function);
        output
    }

    pub fn malformed(&self, message: impl Into<String>) -> Error {
        Error::malformed(self.line, message)
    }
}
