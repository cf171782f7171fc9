//! Decoding one function, statement by statement.

use rustc_hash::FxHashMap;

use super::Linker;
use super::form::Form;
use super::names::{Binding, Names};
use super::registers::FIRST_VIRTUAL;
use crate::alu::lanewise;
use crate::memory::{PARAMETER_WINDOW, SharedLayout};
use crate::module::{lay_out_parameters, readable};
use crate::program::{Carrier, Instruction, Operation, Pc, Routine, Slot, Slots};
use crate::syntax::{Function, Operand, Statement, Variable, Written};
use crate::types::{Space, Type};
use crate::{Error, Result};

pub struct Decoder<'l, 'a> {
    pub(super) linker: &'l mut Linker<'a>,
    pub names: Names<'a>,
    pub code: Vec<Instruction>,
    pub line: u32,
    /// Holds the local address of the frame. A kernel's is at 0, and needs none.
    pub frame_pointer: Option<Slot>,
    /// The registers that `ret` hands back.
    pub returned: Slots,
    /// The flag of `add.cc` and its kin.
    pub carry: Slot,
    location: Option<u32>,
    /// By declaration and member.
    registers: FxHashMap<(usize, u32), Slot>,
    declarations: usize,
    next_register: usize,
}

/// The routine's registers are still virtual, and its branch targets count from its own start.
pub(super) fn decode<'a>(
    linker: &mut Linker<'a>,
    function: &Function,
) -> Result<(Routine, Vec<Instruction>)> {
    let text = &linker.module.text;
    let mut decoder = Decoder {
        linker,
        names: Names::new(),
        code: Vec::new(),
        line: function.line,
        frame_pointer: None,
        returned: Slots::new(),
        carry: Slot::register(FIRST_VIRTUAL),
        location: None,
        registers: FxHashMap::default(),
        declarations: 0,
        next_register: FIRST_VIRTUAL + 1,
    };
    let mut routine = decoder.signature(function)?;
    function.visit_body(text, |line, statement| decoder.statement(line, statement))?;
    decoder.leave();
    (routine.frame_bytes, routine.frame_align) =
        (decoder.names.frame_bytes, decoder.names.frame_align);
    Ok((routine, decoder.code))
}

impl<'a> Decoder<'_, 'a> {
    fn signature(&mut self, function: &Function) -> Result<Routine> {
        let mut routine = Routine::default();
        if function.is_kernel {
            for (parameter, offset) in lay_out_parameters(&function.parameters) {
                let address = PARAMETER_WINDOW + offset as u64;
                self.bind(parameter, Binding::Fixed { space: Space::Parameter, address })?;
            }
            return Ok(routine);
        }
        self.frame_pointer = Some(self.temporary());
        routine.received.extend(self.frame_pointer);
        routine.parameters = self.carriers(&function.parameters, &mut routine.received)?;
        let mut returned = Slots::new();
        routine.results = self.carriers(&function.results, &mut returned)?;
        self.returned = returned;
        Ok(routine)
    }

    fn carriers(&mut self, variables: &[Variable], slots: &mut Slots) -> Result<Vec<Carrier>> {
        let carrier = |variable: &Variable| {
            self.declare(variable)?;
            self.carrier(&Operand::named(&variable.name), slots)
        };
        variables.iter().map(carrier).collect()
    }

    fn statement(&mut self, line: u32, statement: Statement<'a>) -> Result<()> {
        self.line = line;
        self.linker.grow(1)?;
        match statement {
            Statement::Open => self.names.open(),
            Statement::Close => self.names.close(|jump, target| {
                self.code[jump.pc].operation.targets()[jump.index] = target;
            })?,
            Statement::Declare(variables) => {
                variables.iter().try_for_each(|variable| self.declare(variable))?;
            }
            Statement::Label(label) => {
                if !self.names.place_label(label, self.code.len() as Pc) {
                    return Err(self.malformed(format!("the label `{label}` stands twice")));
                }
            }
            Statement::Targets(name, labels) => self.names.add_target_list(name, labels),
            Statement::Location { point, inlined_at } => {
                self.location = Some(self.linker.location(point, inlined_at));
            }
            Statement::Instruction(written) => self.instruction(&written)?,
        }
        Ok(())
    }

    fn declare(&mut self, variable: &Variable) -> Result<()> {
        self.linker.grow(1)?;
        let binding = match variable.space {
            Space::Register => {
                self.declarations += 1;
                let ty = variable.element.filter(|_| !variable.is_array);
                Binding::Register { id: self.declarations, member: 0, ty }
            }
            Space::Local | Space::Parameter => {
                let offset = self.names.reserve(variable.bytes, variable.align);
                Binding::Frame { offset, bytes: variable.bytes }
            }
            Space::Shared => {
                Binding::Fixed { space: Space::Shared, address: self.place_shared(variable)? }
            }
            _ => return Err(Error::unsupported(self.line, "a global variable inside a function")),
        };
        self.bind(variable, binding)
    }

    fn bind(&mut self, variable: &Variable, binding: Binding) -> Result<()> {
        if self.names.bind(variable.name.clone(), variable.family, binding) {
            Ok(())
        } else {
            Err(Error::malformed(variable.line, format!("`{}` is declared twice", variable.name)))
        }
    }

    pub fn place_shared(&mut self, variable: &Variable) -> Result<u64> {
        if variable.is_unsized {
            return Ok(SharedLayout::DYNAMIC);
        }
        let name = format!("shared `{}`", readable(&variable.name));
        self.linker.program.shared.add(name, variable.bytes)
    }

    fn instruction(&mut self, written: &Written<'a>) -> Result<()> {
        let start = self.code.len();
        self.dispatch(&mut Form::new(self.line, written))?;
        let parts = self.code.len() - start;
        self.linker.grow(parts - 1 + written.operands.len() / 8)?;
        self.code[start + parts - 1].is_counted = true;

        let Some((name, is_negated)) = written.guard else { return Ok(()) };
        let mut guard = self.source(&Operand::named(name), Type::PREDICATE)?;
        let mut guarded = start;
        if self.code[start..start + parts - 1].iter().any(|part| part.outputs.contains(&guard)) {
            // An early part would change the predicate of the later ones.
            guard = self.derive([guard], |[value]| value);
            self.code[start..].rotate_right(1);
            guarded += 1;
        }
        self.code[guarded..].iter_mut().for_each(|part| part.guard = Some((guard, is_negated)));
        Ok(())
    }

    fn dispatch(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        match form.opcode {
            "mov" => self.copy(form),
            "cvt" => self.convert(form),
            "setp" | "set" => self.compare(form),
            "selp" | "slct" => self.select(form),
            "ld" | "ldu" | "st" => self.transfer(form),
            "atom" | "red" => self.atomic(form),
            "membar" | "fence" => self.fence(form),
            "cvta" | "isspacep" => self.address_space(form),
            "prefetch" | "prefetchu" | "nanosleep" | "griddepcontrol" | "createpolicy" => {
                self.hint(form)
            }
            "bar" | "barrier" => self.barrier(form),
            "shfl" | "vote" | "match" | "redux" | "activemask" => self.collective(form),
            "bra" | "brx" | "call" | "ret" | "exit" | "trap" => self.control(form),
            _ if form.is_float() => self.float(form),
            _ => self.integer(form),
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
        });
    }

    /// Emits `output = function(inputs)`.
    pub fn assign<const N: usize>(
        &mut self,
        output: Slot,
        inputs: [Slot; N],
        function: impl Fn([u64; N]) -> u64 + Send + Sync + 'static,
    ) {
        self.emit(Operation::Compute(lanewise(function)), &inputs, &[output]);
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

    /// Decodes an instruction whose operands are a result of type `result`, then the `sources`.
    pub fn compute<const N: usize>(
        &mut self,
        form: &Form<'_, 'a>,
        result: Type,
        sources: [Type; N],
        function: impl Fn([u64; N]) -> u64 + Send + Sync + 'static,
    ) -> Result<()> {
        let operands = form.count(N + 1)?;
        let (output, inputs) =
            (self.target(&operands[0], result)?, self.sources(&operands[1..], sources)?);
        self.assign(output, inputs, function);
        Ok(())
    }

    pub fn malformed(&self, message: impl Into<String>) -> Error {
        Error::malformed(self.line, message)
    }
}
