//! Branches, calls and the ends of threads.

use super::decoder::Decoder;
use super::form::Form;
use super::names::Jump;
use crate::error::{Error, Result};
use crate::instruction::{Call, Control, Operation, Slot, Slots};
use crate::loaded::Symbol;
use crate::syntax::body::Operand;
use crate::types::Type;

impl<'a> Decoder<'_, 'a> {
    pub fn control(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        form.flag("uni");
        match form.opcode {
            "bra" => {
                let label = self.label(&form.exactly::<1>()?[0])?;
                self.jump(Control::Branch(0), &[], &[label]);
            }
            "brx" => {
                form.flag("idx");
                let [index, list] = form.exactly()?;
                let (index, list) = (self.source(index, Type::U32)?, self.label(list)?);
                let Some(labels) = self.names.target_list(list).map(<[_]>::to_vec) else {
                    return Err(self.malformed(format!("there is no list of targets `{list}`")));
                };
                self.linker.grow(labels.len())?;
                self.jump(Control::IndexedBranch(vec![0; labels.len()].into()), &[index], &labels);
            }
            "call" => self.call(form.count(form.operands.len())?)?,
            "ret" => form.count(0).map(|_| self.leave())?,
            "exit" => {
                form.count(0).map(|_| self.emit(Operation::Control(Control::Exit), &[], &[]))?
            }
            "trap" => {
                form.count(0).map(|_| self.emit(Operation::Control(Control::Trap), &[], &[]))?
            }
            _ => return Err(form.unsupported()),
        }
        Ok(())
    }

    /// Returns from a function, or ends a kernel's thread.
    pub fn leave(&mut self) {
        let control = if self.frame_pointer.is_some() { Control::Return } else { Control::Exit };
        self.emit(Operation::Control(control), &self.returned.clone(), &[]);
    }

    fn label(&self, operand: &Operand<'a>) -> Result<&'a str> {
        operand.as_name().ok_or_else(|| self.malformed("expected a label"))
    }

    fn jump(&mut self, branch: Control, inputs: &[Slot], labels: &[&'a str]) {
        for (index, label) in labels.iter().enumerate() {
            self.names.add_jump(Jump { label, line: self.line, pc: self.code.len(), index });
        }
        self.emit(Operation::Control(branch), inputs, &[]);
    }

    /// `call (results), callee, (arguments), prototype`, where only the callee must be there.
    fn call(&mut self, operands: &[Operand<'a>]) -> Result<()> {
        let (results, rest) = split_list(operands);
        let Some((callee, rest)) = rest.split_first() else {
            return Err(self.malformed("`call` needs a function"));
        };
        let (arguments, _) = split_list(rest);
        self.linker.grow(results.len() + arguments.len())?;

        let mut inputs = Slots::from_slice(&[self.callee(callee)?, self.frame()]);
        let mut outputs = Slots::new();
        let arguments = arguments.iter().map(|argument| self.pass_mode(argument, &mut inputs));
        let arguments = arguments.collect::<Result<_>>()?;
        let results = results.iter().map(|result| self.pass_mode(result, &mut outputs));
        let results = results.collect::<Result<_>>()?;
        if outputs.iter().any(|slot| slot.is_constant()) {
            return Err(self.malformed("a call's result cannot go to a constant"));
        }
        let call = Control::Call(Box::new(Call { arguments, results }));
        self.emit(Operation::Control(call), &inputs, &outputs);
        Ok(())
    }

    fn callee(&mut self, operand: &Operand<'a>) -> Result<Slot> {
        let name = operand.as_name().ok_or_else(|| self.malformed("expected a function"))?;
        let Some(&Symbol::Function(function)) = self.linker.module.symbols.get(name) else {
            self.linker.calls_indirectly = true;
            return self.source(operand, Type::U64);
        };
        if !self.linker.reach(function) {
            let what = format!("a call of `{name}`, which is no device function of this module");
            return Err(Error::unsupported(self.line, what));
        }
        Ok(self.linker.constant(Symbol::function_address(function)))
    }
}

/// The items of a leading list, if there is one, and the operands after it.
fn split_list<'o, 'a>(operands: &'o [Operand<'a>]) -> (&'o [Operand<'a>], &'o [Operand<'a>]) {
    match operands {
        [Operand::List(items), rest @ ..] => (items, rest),
        _ => (&[], operands),
    }
}
