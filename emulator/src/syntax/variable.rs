//! Declarations of registers, parameters and variables.

use super::constant::Constant;
use super::tokens::{Token, Tokens};
use crate::error::{Error, Result};
use crate::limits;
use crate::types::{Space, Type};

/// A declared name.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub line: u32,
    pub space: Space,
    /// `None` for a type that the emulator lacks, which is an error only where it is used.
    pub element: Option<Type>,
    pub align: usize,
    pub bytes: usize,
    /// Declared with `[]` and no initial value.
    pub is_unsized: bool,
    pub is_array: bool,
    /// Declared with `.attribute(.managed)`.
    pub is_managed: bool,
    /// `%r<5>` declares `%r0` to `%r4`.
    pub family: Option<u32>,
    /// The first bytes of the initial value; the rest are zero.
    pub initial: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

/// A place in an initial value that holds the address of a symbol.
#[derive(Clone, Debug)]
pub struct Relocation {
    pub at: usize,
    pub symbol: String,
    pub offset: u64,
    /// Which bytes of the address go there.
    pub bytes: std::ops::Range<usize>,
}

/// Each of a kernel's parameters, with its offset.
pub fn lay_out_parameters(parameters: &[Variable]) -> impl Iterator<Item = (&Variable, usize)> {
    parameters.iter().scan(0_usize, |end, parameter| {
        let offset = end.next_multiple_of(parameter.align);
        *end = offset + parameter.bytes;
        Some((parameter, offset))
    })
}

impl Tokens<'_> {
    /// Everything after the state space, up to and including the semicolon.
    pub fn variables(&mut self, space: Space) -> Result<Vec<Variable>> {
        let element = self.element(space)?;
        self.list(";", |tokens| tokens.declarator(element.clone()))
    }

    pub fn parameter(&mut self) -> Result<Variable> {
        let space = self.take(|token| match token {
            Token::Dotted(word @ ("param" | "reg")) => Space::named(word),
            _ => None,
        });
        let space = space.ok_or_else(|| self.expected("`.param`"))?;
        let element = self.element(space)?;
        self.declarator(element)
    }

    /// A nameless scalar with the attributes and the type that come next.
    fn element(&mut self, space: Space) -> Result<Variable> {
        let line = self.line();
        let (mut typed, mut align, mut lanes, mut is_pointer) = (None, 1, 1, false);
        let mut is_managed = false;
        while let Some(word) = self.dotted() {
            match word {
                // What follows `.ptr` describes the memory pointed to.
                "ptr" => is_pointer = true,
                _ if is_pointer && Space::named(word).is_some() => {}
                "align" if is_pointer => _ = self.count()?,
                "align" => align = self.count()? as usize,
                "attribute" => {
                    is_managed |= self.eat("(") && self.peek() == Token::Dotted("managed");
                    self.skip_past(")")?
                }
                "v2" => lanes = 2,
                "v4" => lanes = 4,
                "b128" => typed = Some((None, 16)),
                "texref" | "samplerref" | "surfref" => typed = Some((None, 8)),
                _ => match Type::named(word) {
                    Some(ty) => typed = Some((Some(ty), ty.bytes())),
                    None => return Err(Error::malformed(line, format!("`.{word}` is no type"))),
                },
            }
        }
        let (element, bytes) = typed.ok_or_else(|| self.expected("a type"))?;
        if !align.is_power_of_two() || align > limits::ALIGNMENT {
            let message = format!("an alignment is a power of two up to {}", limits::ALIGNMENT);
            return Err(Error::malformed(line, message));
        }
        Ok(Variable {
            name: String::new(),
            line,
            space,
            element,
            align: align.max(bytes * lanes),
            bytes: bytes * lanes,
            is_unsized: false,
            is_array: lanes > 1,
            is_managed,
            family: None,
            initial: Vec::new(),
            relocations: Vec::new(),
        })
    }

    fn declarator(&mut self, mut variable: Variable) -> Result<Variable> {
        variable.name = self.name()?.to_owned();
        if self.eat("<") {
            variable.family = Some(self.count()?);
            self.expect(">")?;
        }
        let mut extents = Vec::new();
        while self.eat("[") {
            variable.is_array = true;
            if extents.is_empty() && self.eat("]") {
                variable.is_unsized = true;
                extents.push(1);
            } else {
                extents.push(self.integer()? as usize);
                self.expect("]")?;
            }
            if extents.len() > limits::NESTING {
                return Err(Error::malformed(variable.line, "the array has too many dimensions"));
            }
        }
        // The size of the whole, of one row, and so on down to one item.
        let mut sizes = vec![variable.bytes];
        for extent in extents.into_iter().rev() {
            let size =
                sizes[0].checked_mul(extent).filter(|&size| size <= limits::ALLOCATION_BYTES);
            let too_large = || Error::malformed(variable.line, "the array is too large");
            sizes.insert(0, size.ok_or_else(too_large)?);
        }
        variable.bytes = sizes[0];
        if self.eat("=") {
            self.initial_value(&mut variable, &sizes[1..], 0)?;
            if std::mem::take(&mut variable.is_unsized) {
                variable.bytes = variable.initial.len();
            } else if variable.initial.len() > variable.bytes {
                return Err(Error::malformed(variable.line, "there are too many initial values"));
            }
        }
        Ok(variable)
    }

    /// Appends one value or one braced list, whose items take `sizes[0]` bytes each.
    fn initial_value(
        &mut self,
        variable: &mut Variable,
        sizes: &[usize],
        depth: usize,
    ) -> Result<()> {
        if depth > limits::NESTING || !self.eat("{") {
            return self.initial_scalar(variable);
        }
        loop {
            let (start, is_list) = (variable.initial.len(), self.peek() == Token::Sign("{"));
            self.initial_value(variable, sizes.get(1..).unwrap_or_default(), depth + 1)?;
            let end = start + sizes.first().filter(|_| is_list).unwrap_or(&0);
            if end.max(variable.initial.len()) > limits::PTX_BYTES {
                return Err(Error::malformed(self.line(), "the initial value is too large"));
            }
            variable.initial.resize(end.max(variable.initial.len()), 0);
            if !self.eat(",") {
                return self.expect("}");
            }
        }
    }

    fn initial_scalar(&mut self, variable: &mut Variable) -> Result<()> {
        let line = self.line();
        let ty = variable.element.ok_or_else(|| Error::unsupported(line, "this initial value"))?;
        let at = variable.initial.len();
        let mut bits = 0;
        if let Token::Name(_) = self.peek() {
            variable.relocations.push(self.relocation(at, 0..ty.bytes())?);
        } else {
            let constant = self.constant()?;
            if let (Constant::Integer(mask @ 1..), true) = (constant, self.eat("(")) {
                // `0xFF00(symbol)` is the second byte of an address.
                let byte = mask.trailing_zeros() as usize / 8;
                variable.relocations.push(self.relocation(at, byte..byte + 1)?);
                self.expect(")")?;
            } else {
                let mismatch = || Error::malformed(line, "the initial value has the wrong type");
                bits = constant.to_bits(ty).ok_or_else(mismatch)?;
            }
        }
        variable.initial.extend(&bits.to_le_bytes()[..ty.bytes()]);
        Ok(())
    }

    fn relocation(&mut self, at: usize, bytes: std::ops::Range<usize>) -> Result<Relocation> {
        let mut symbol = self.name()?;
        if symbol == "generic" && self.eat("(") {
            symbol = self.name()?;
            self.expect(")")?;
        }
        Ok(Relocation { at, symbol: symbol.to_owned(), offset: self.offset()?, bytes })
    }
}
