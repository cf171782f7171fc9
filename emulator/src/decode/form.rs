//! An instruction's text, while it is taken apart.

use crate::error::{Error, Result};
use crate::syntax::body::{Operand, RawInstruction};
use crate::types::Type;

/// Decoding takes the modifiers that it understands. If any is left, the instruction is
/// unsupported, so none is ever ignored by accident.
pub struct Form<'w, 'a> {
    pub opcode: &'a str,
    pub operands: &'w [Operand<'a>],
    raw: &'w RawInstruction<'a>,
    line: u32,
    left: Vec<&'a str>,
}

impl<'w, 'a> Form<'w, 'a> {
    pub fn new(line: u32, raw: &'w RawInstruction<'a>) -> Self {
        let RawInstruction { opcode, operands, modifiers, .. } = raw;
        Self { opcode, operands, raw, line, left: modifiers.clone() }
    }

    /// Takes the first modifier that `accept` makes something of.
    pub fn take<T>(&mut self, accept: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (at, value) =
            self.left.iter().enumerate().find_map(|(at, word)| Some((at, accept(word)?)))?;
        self.left.remove(at);
        Some(value)
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.option(&[(name, ())]).is_some()
    }

    pub fn option<T: Copy>(&mut self, named: &[(&str, T)]) -> Option<T> {
        self.take(|word| named.iter().find(|(name, _)| *name == word).map(|&(_, value)| value))
    }

    pub fn choice<T: Copy>(&mut self, named: &[(&str, T)]) -> Result<T> {
        self.option(named).ok_or_else(|| self.unsupported())
    }

    /// Takes the first type, which must be `allowed`.
    pub fn ty(&mut self, allowed: impl Fn(Type) -> bool) -> Result<Type> {
        self.take(Type::named).filter(|&ty| allowed(ty)).ok_or_else(|| self.unsupported())
    }

    /// Whether a modifier is still there, without taking it.
    pub fn has(&self, name: &str) -> bool {
        self.left.contains(&name)
    }

    /// Takes modifiers that must all be there.
    pub fn flags(&mut self, names: &[&str]) -> Result<()> {
        names.iter().try_for_each(|name| self.choice(&[(name, ())]))
    }

    /// Whether the last type is a float.
    pub fn is_float(&self) -> bool {
        self.left.iter().rev().find_map(|word| Type::named(word)).and_then(Type::format).is_some()
    }

    /// Fails as unsupported unless `condition` holds.
    pub fn require(&self, condition: bool) -> Result<()> {
        if condition { Ok(()) } else { Err(self.unsupported()) }
    }

    /// All the operands. Call this after taking the modifiers.
    pub fn exactly<const N: usize>(&self) -> Result<&'w [Operand<'a>; N]> {
        self.count(N).map(|operands| operands.try_into().expect("the count was checked"))
    }

    /// As [`Self::exactly`], for a count known only now.
    pub fn count(&self, count: usize) -> Result<&'w [Operand<'a>]> {
        self.require(self.left.is_empty())?;
        if self.operands.len() != count {
            let message =
                format!("`{}` takes {count} operands, not {}", self.name(), self.operands.len());
            return Err(Error::malformed(self.line, message));
        }
        Ok(self.operands)
    }

    pub fn unsupported(&self) -> Error {
        Error::unsupported(self.line, format!("the instruction `{}`", self.name()))
    }

    fn name(&self) -> String {
        [&[self.opcode], &self.raw.modifiers[..]].concat().join(".")
    }
}
