//! Decoding one function, statement by statement.

use super::decoder::Decoder;
use super::form::Form;
use super::linker::Linker;
use super::names::Binding;
use crate::error::{Error, Result};
use crate::instruction::{Instruction, PassMode, Pc, Slots};

use crate::program::Routine;
use crate::syntax::body::{Operand, RawInstruction, Statement};
use crate::syntax::outline::Function;
use crate::syntax::variable::{Variable, lay_out_parameters};
use crate::types::{Space, Type};

/// The routine's registers are still virtual, and its branch targets count from its own start.
pub fn decode<'a>(
    linker: &mut Linker<'a>,
    function: &Function,
) -> Result<(Routine, Vec<Instruction>)> {
    let text = &linker.module.text;
    let mut decoder = Decoder::new(linker, function.line);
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
                let address = offset as u64;
                self.bind(parameter, Binding::Fixed { space: Space::Parameter, address })?;
            }
            return Ok(routine);
        }
        self.frame_pointer = Some(self.temporary());
        routine.received.extend(self.frame_pointer);
        routine.parameters = self.pass_modes(&function.parameters, &mut routine.received)?;
        let mut returned = Slots::new();
        routine.results = self.pass_modes(&function.results, &mut returned)?;
        self.returned = returned;
        Ok(routine)
    }

    fn pass_modes(&mut self, variables: &[Variable], slots: &mut Slots) -> Result<Vec<PassMode>> {
        let mode = |variable: &Variable| {
            self.declare(variable)?;
            self.pass_mode(&Operand::named(&variable.name), slots)
        };
        variables.iter().map(mode).collect()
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
            Statement::Instruction(raw) => self.instruction(&raw)?,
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
            Space::Shared => Binding::Fixed {
                space: Space::Shared,
                address: self.linker.place_shared(variable)?,
            },
            Space::Generic | Space::Global | Space::Constant | Space::Cluster => {
                return Err(Error::unsupported(self.line, "a global variable inside a function"));
            }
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

    fn instruction(&mut self, raw: &RawInstruction<'a>) -> Result<()> {
        let start = self.code.len();
        self.linker.program.names_system_scope |= raw.modifiers.contains(&"sys");
        self.dispatch(&mut Form::new(self.line, raw))?;
        let parts = self.code.len() - start;
        self.linker.grow(parts - 1 + raw.operands.len() / 8)?;
        self.code[start + parts - 1].is_counted = true;
        self.code[start..].iter_mut().for_each(|part| part.is_move = raw.opcode == "mov");

        let Some((name, is_negated)) = raw.guard else { return Ok(()) };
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
            "st" | "red" if form.has("async") => self.send(form),
            "cp" => self.copy_asynchronously(form),
            "tensormap" => self.tensor_map(form),
            "mbarrier" => self.mbarrier(form),
            "ldmatrix" | "stmatrix" | "movmatrix" => self.move_matrix(form),
            "mma" => self.mma(form),
            "wmma" => self.wmma(form),
            "wgmma" => self.wgmma(form),
            "mapa" | "getctarank" => self.cluster_address(form),
            "cvt" => self.convert(form),
            "setp" | "set" => self.compare(form),
            "selp" | "slct" => self.select(form),
            "ld" | "ldu" | "st" => self.transfer(form),
            "atom" | "red" => self.atomic(form),
            "membar" | "fence" => self.fence(form),
            "cvta" | "isspacep" => self.address_space(form),
            "griddepcontrol" => self.dependency(form),
            "prefetch" | "prefetchu" | "nanosleep" | "createpolicy" | "setmaxnreg"
            | "applypriority" => self.hint(form),
            "barrier" if form.has("cluster") => self.cluster_barrier(form),
            "elect" => self.elect(form),
            "bar" | "barrier" => self.barrier(form),
            "shfl" | "vote" | "match" | "redux" | "activemask" => self.collective(form),
            "bra" | "brx" | "call" | "ret" | "exit" | "trap" => self.control(form),
            _ if form.is_float() => self.float(form),
            _ => self.integer(form),
        }
    }
}
