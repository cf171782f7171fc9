//! Turning operands into slots.

use super::decoder::Decoder;
use super::form::Form;
use super::names::Binding;
use crate::asynchronous::Place;
use crate::error::{Error, Result};
use crate::instruction::{PassMode, Slot, Slots};
use crate::loaded::Symbol;
use crate::syntax::body::Operand;
use crate::syntax::constant::Constant;
use crate::types::{Space, Type};

/// How a register's width must compare with the instruction's type.
#[derive(Clone, Copy, PartialEq)]
pub enum Width {
    Exact,
    /// Loads, stores and conversions take narrow values in wide registers.
    AtLeast,
}

impl Decoder<'_, '_> {
    /// Decodes an instruction whose operands are a result of type `result`, then the `sources`.
    pub fn compute<const N: usize>(
        &mut self,
        form: &Form<'_, '_>,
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

    pub fn source(&mut self, operand: &Operand<'_>, ty: Type) -> Result<Slot> {
        self.source_of_width(operand, ty, Width::Exact)
    }

    pub fn sources<const N: usize>(
        &mut self,
        operands: &[Operand<'_>],
        types: [Type; N],
    ) -> Result<[Slot; N]> {
        let mut slots = [Slot::register(0); N];
        for ((slot, operand), ty) in slots.iter_mut().zip(operands).zip(types) {
            *slot = self.source(operand, ty)?;
        }
        Ok(slots)
    }

    pub fn source_of_width(
        &mut self,
        operand: &Operand<'_>,
        ty: Type,
        width: Width,
    ) -> Result<Slot> {
        match *operand {
            Operand::Constant(constant) => match constant.to_bits(ty) {
                Some(bits) => Ok(self.linker.constant(bits)),
                None => Err(self.malformed("the constant does not suit the instruction's type")),
            },
            Operand::Not(name) if ty == Type::PREDICATE => {
                let predicate = self.source(&Operand::named(name), ty)?;
                Ok(self.derive([predicate], |[value]| !value))
            }
            Operand::Name { name, field, offset } => match (self.find(name)?, field) {
                (Some(Binding::Register { .. }), None) if offset == 0 => {
                    self.register_of_width(name, ty, width)
                }
                (Some(Binding::Register { .. }), _) => {
                    Err(Error::unsupported(self.line, format!("this use of the register `{name}`")))
                }
                (Some(_), None) => {
                    let (_, base, offset) = self.variable_address(name, offset)?;
                    Ok(self.derive([base], move |[base]| base.wrapping_add(offset)))
                }
                _ => self.special(name, field),
            },
            Operand::Not(_)
            | Operand::Both(..)
            | Operand::Address { .. }
            | Operand::Vector(_)
            | Operand::List(_)
            | Operand::Tensor { .. }
            | Operand::Coordinates => Err(self.malformed("expected a register or a constant")),
        }
    }

    pub fn target(&mut self, operand: &Operand<'_>, ty: Type) -> Result<Slot> {
        self.target_of_width(operand, ty, Width::Exact)
    }

    pub fn target_of_width(
        &mut self,
        operand: &Operand<'_>,
        ty: Type,
        width: Width,
    ) -> Result<Slot> {
        match operand.as_name() {
            Some("_") => Ok(self.temporary()),
            Some(name) => self.register_of_width(name, ty, width),
            None => Err(self.malformed("expected a register for the result")),
        }
    }

    /// A result, and the predicate that `result|predicate` adds.
    pub fn targets(&mut self, operand: &Operand<'_>, ty: Type) -> Result<Slots> {
        let Operand::Both(result, predicate) = *operand else {
            return self.target(operand, ty).map(|slot| Slots::from_slice(&[slot]));
        };
        let pairs = [(result, ty), (predicate, Type::PREDICATE)];
        pairs.into_iter().map(|(name, ty)| self.target(&Operand::named(name), ty)).collect()
    }

    fn register_of_width(&mut self, name: &str, wanted: Type, width: Width) -> Result<Slot> {
        let (slot, ty) = self.any_register(name)?;
        if ty.bits == wanted.bits || width == Width::AtLeast && ty.bits > wanted.bits {
            return Ok(slot);
        }
        let describe = |ty: Type| match ty.bits {
            1 => "a predicate".to_owned(),
            bits => format!("{bits} bits"),
        };
        let (held, needed) = (describe(ty), describe(wanted));
        Err(self.malformed(format!("`{name}` holds {held}, and the instruction needs {needed}")))
    }

    pub fn any_register(&mut self, name: &str) -> Result<(Slot, Type)> {
        match self.names.find(name) {
            Some(Binding::Register { id, member, ty: Some(ty) }) => {
                Ok((self.register(id, member), ty))
            }
            Some(Binding::Register { ty: None, .. }) => Err(Error::unsupported(
                self.line,
                format!("the vector or 128-bit register `{name}`"),
            )),
            _ => Err(self.malformed(format!("there is no register `{name}`"))),
        }
    }

    /// Looks in the function, and then in the module.
    fn find(&mut self, name: &str) -> Result<Option<Binding>> {
        if let Some(binding) = self.names.find(name) {
            return Ok(Some(binding));
        }
        let module = self.linker.module;
        let (space, address) = match module.symbols.get(name) {
            None => return Ok(None),
            Some(&Symbol::Allocated { space, address }) => (space, address),
            Some(&Symbol::Function(function)) => {
                self.linker.address_taken.push(function);
                (Space::Generic, Symbol::function_address(function))
            }
            Some(&Symbol::Shared(index)) => {
                let address = match self.linker.shared.get(&index) {
                    Some(&address) => address,
                    None => self.linker.place_shared(&module.outline.variables[index])?,
                };
                self.linker.shared.insert(index, address);
                (Space::Shared, address)
            }
            Some(Symbol::External) => {
                let what = format!("`{name}`, a variable that the module does not define");
                return Err(Error::unsupported(self.line, what));
            }
        };
        Ok(Some(Binding::Fixed { space, address }))
    }

    /// A variable's space, and its address there as a slot and what to add to it.
    fn variable_address(&mut self, name: &str, offset: u64) -> Result<(Space, Slot, u64)> {
        match self.find(name)? {
            Some(Binding::Fixed { space, address }) => {
                Ok((space, self.linker.constant(address), offset))
            }
            Some(Binding::Frame { offset: start, .. }) => {
                Ok((Space::Local, self.frame(), offset.wrapping_add(start as u64)))
            }
            _ => Err(self.malformed(format!("there is no register or variable `{name}`"))),
        }
    }

    /// The local address of this function's frame.
    pub fn frame(&mut self) -> Slot {
        self.frame_pointer.unwrap_or_else(|| self.linker.constant(0))
    }

    /// The space that `[operand]` lies in, its base and its offset.
    pub fn address(&mut self, operand: &Operand<'_>, space: Space) -> Result<(Space, Slot, u64)> {
        let Operand::Address { base, offset } = *operand else {
            return Err(self.malformed("expected an address in brackets"));
        };
        let Some(name) = base else { return Ok((space, self.linker.constant(0), offset)) };
        if let Some(Binding::Register { .. }) = self.names.find(name) {
            // A device function's parameters are in its frame.
            let in_frame = space == Space::Parameter && self.frame_pointer.is_some();
            let space = if in_frame { Space::Local } else { space };
            let ty = if space.base() == 0 { Type::U64 } else { Type::U32 };
            return Ok((space, self.register_of_width(name, ty, Width::AtLeast)?, offset));
        }
        let address = self.variable_address(name, offset)?;
        match (space, address.0) {
            (Space::Generic, _)
            | (Space::Parameter, Space::Local)
            | (Space::Cluster, Space::Shared) => Ok(address),
            (named, actual) if named == actual => Ok(address),
            _ => Err(self.malformed(format!("`{name}` is not in the instruction's state space"))),
        }
    }

    /// The same, for the instructions that take several addresses.
    pub fn place(&mut self, operand: &Operand<'_>, space: Space) -> Result<(Place, Slot)> {
        let (space, base, offset) = self.address(operand, space)?;
        Ok((Place { space, offset }, base))
    }

    /// An operand that must be a number.
    pub fn immediate(&self, operand: &Operand<'_>) -> Result<u64> {
        let Operand::Constant(Constant::Integer(value)) = *operand else {
            return Err(self.malformed("expected an integer constant"));
        };
        Ok(value)
    }

    /// The items of a vector, which must be `count`.
    pub fn vector<'o, 'a>(
        &self,
        operand: &'o Operand<'a>,
        count: usize,
    ) -> Result<&'o [Operand<'a>]> {
        match operand.items() {
            items if items.len() == count => Ok(items),
            items => Err(self.malformed(format!("expected {count} items, found {}", items.len()))),
        }
    }

    /// Where an argument or a result lies. If in a slot, that is added to `slots`.
    pub fn pass_mode(&mut self, operand: &Operand<'_>, slots: &mut Slots) -> Result<PassMode> {
        slots.push(match (operand, operand.as_name()) {
            (&Operand::Constant(Constant::Integer(bits) | Constant::Double(bits)), _) => {
                self.linker.constant(bits)
            }
            (&Operand::Constant(Constant::Single(bits)), _) => self.linker.constant(bits.into()),
            (_, Some(name)) => match self.names.find(name) {
                Some(Binding::Frame { offset, bytes }) => {
                    return Ok(PassMode::Frame { offset, bytes });
                }
                _ => self.any_register(name)?.0,
            },
            _ => return Err(self.malformed("expected a parameter, a register or a constant")),
        });
        Ok(PassMode::Slot)
    }
}
