//! The statements of a function.

use super::constant::Constant;
use super::tokens::{Token, Tokens};
use super::variable::Variable;
use crate::error::{Error, Result};
use crate::limits;
use crate::types::Space;

#[derive(Clone, Debug)]
pub enum Operand<'a> {
    /// A register, variable, function or label: `name`, `name.field` or `name+offset`.
    Name {
        name: &'a str,
        field: Option<&'a str>,
        offset: u64,
    },
    Constant(Constant),
    /// `!predicate`
    Not(&'a str),
    /// `result|predicate`
    Both(&'a str, &'a str),
    /// `[base+offset]`
    Address {
        base: Option<&'a str>,
        offset: u64,
    },
    /// `{a, b}`
    Vector(Vec<Operand<'a>>),
    /// `(a, b)`, in a call.
    List(Vec<Operand<'a>>),
    /// `[base+offset, {x, y}]`
    Tensor {
        base: Option<&'a str>,
        offset: u64,
        coordinates: Vec<Operand<'a>>,
    },
    /// Other coordinates, of textures, which no supported instruction takes.
    Coordinates,
}

impl<'a> Operand<'a> {
    pub fn named(name: &'a str) -> Self {
        Self::Name { name, field: None, offset: 0 }
    }

    /// The items of a vector, or else the operand alone.
    pub fn items(&self) -> &[Self] {
        if let Self::Vector(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// The name, if this is nothing more.
    pub fn as_name(&self) -> Option<&'a str> {
        if let Self::Name { name, field: None, offset: 0 } = *self { Some(name) } else { None }
    }
}

/// An instruction as it is written.
#[derive(Debug)]
pub struct RawInstruction<'a> {
    /// The predicate, and whether it is negated.
    pub guard: Option<(&'a str, bool)>,
    pub opcode: &'a str,
    pub modifiers: Vec<&'a str>,
    pub operands: Vec<Operand<'a>>,
}

/// A file's number, a line and a column, as in a `.loc`.
pub type SourcePoint = [u32; 3];

#[derive(Debug)]
pub enum Statement<'a> {
    Open,
    Close,
    Declare(Vec<Variable>),
    Label(&'a str),
    /// A label that stands for the list of labels of an indexed branch.
    Targets(&'a str, Vec<&'a str>),
    Location {
        point: SourcePoint,
        inlined_at: Option<SourcePoint>,
    },
    Instruction(RawInstruction<'a>),
}

impl<'a> Tokens<'a> {
    /// Hands each statement of a braced body, with its line, to `visit`.
    pub fn body(&mut self, mut visit: impl FnMut(u32, Statement<'a>) -> Result<()>) -> Result<()> {
        let mut depth = 0;
        if self.peek() != Token::Sign("{") {
            return Err(self.expected("`{` or `;`"));
        }
        loop {
            let line = self.line();
            let Some(statement) = self.statement()? else { continue };
            match statement {
                Statement::Open if depth == limits::NESTING => {
                    return Err(Error::malformed(
                        line,
                        format!("braces are nested more than {} deep", limits::NESTING),
                    ));
                }
                Statement::Open => depth += 1,
                Statement::Close => depth -= 1,
                _ => {}
            }
            visit(line, statement)?;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// `None` for a statement that means nothing to the emulator.
    fn statement(&mut self) -> Result<Option<Statement<'a>>> {
        let line = self.line();
        if self.eat("{") {
            return Ok(Some(Statement::Open));
        } else if self.eat("}") {
            return Ok(Some(Statement::Close));
        } else if self.eat(";") {
            return Ok(None);
        }
        if let Some(directive) = self.dotted() {
            return match (directive, Space::named(directive)) {
                (_, Some(space)) => Ok(Some(Statement::Declare(self.variables(space)?))),
                ("loc", _) => self.location().map(Some),
                ("pragma", _) => self.skip_past(";").map(|()| None),
                _ => {
                    Err(Error::malformed(line, format!("`.{directive}` cannot start a statement")))
                }
            };
        }
        let guard = match self.eat("@") {
            true => Some((self.eat("!"), self.name()?)).map(|(negated, name)| (name, negated)),
            false => None,
        };
        let opcode = self.name().map_err(|_| self.expected("an instruction or `}`"))?;
        if guard.is_none() && self.eat(":") {
            return self.labelled(opcode);
        }
        let modifiers = std::iter::from_fn(|| self.dotted()).take(limits::LIST_ITEMS).collect();
        let operands = self.list(";", |tokens| tokens.operand(opcode == "call"))?;
        Ok(Some(Statement::Instruction(RawInstruction { guard, opcode, modifiers, operands })))
    }

    fn labelled(&mut self, label: &'a str) -> Result<Option<Statement<'a>>> {
        match self.peek() {
            Token::Dotted("callprototype" | "calltargets") => self.skip_past(";").map(|()| None),
            Token::Dotted("branchtargets") => {
                self.advance();
                Ok(Some(Statement::Targets(label, self.list(";", Self::name)?)))
            }
            _ => Ok(Some(Statement::Label(label))),
        }
    }

    fn location(&mut self) -> Result<Statement<'a>> {
        let point = [self.count()?, self.count()?, self.count()?];
        let mut inlined_at = None;
        while self.eat(",") {
            if self.name()? == "inlined_at" {
                inlined_at = Some([self.count()?, self.count()?, self.count()?]);
            } else {
                // `function_name`, which points into the debug strings.
                if self.dotted().is_none() {
                    self.name()?;
                }
                self.offset()?;
            }
        }
        Ok(Statement::Location { point, inlined_at })
    }

    fn operand(&mut self, in_call: bool) -> Result<Operand<'a>> {
        if self.eat("{") {
            Ok(Operand::Vector(self.list("}", Self::scalar)?))
        } else if in_call && self.eat("(") {
            Ok(Operand::List(self.list(")", Self::scalar)?))
        } else if self.eat("[") {
            self.address()
        } else {
            self.scalar()
        }
        .and_then(|operand| match operand {
            // `{a, b}|p` belongs to textures too.
            Operand::Vector(_) if self.eat("|") => self.name().map(|_| Operand::Coordinates),
            _ => Ok(operand),
        })
    }

    fn address(&mut self) -> Result<Operand<'a>> {
        let (base, offset) = match self.peek() {
            Token::Name(_) => (Some(self.name()?), self.offset()?),
            _ => (None, self.integer()?),
        };
        if self.eat(",") {
            if self.eat("{") {
                let coordinates = self.list("}", Self::scalar)?;
                if self.eat("]") {
                    return Ok(Operand::Tensor { base, offset, coordinates });
                }
            }
            return self.skip_past("]").map(|()| Operand::Coordinates);
        }
        self.expect("]").map(|()| Operand::Address { base, offset })
    }

    fn scalar(&mut self) -> Result<Operand<'a>> {
        if self.eat("!") {
            return self.name().map(Operand::Not);
        }
        match self.peek() {
            Token::Name(name) if name != "WARP_SZ" => {
                self.advance();
                if self.eat("|") {
                    return Ok(Operand::Both(name, self.name()?));
                }
                Ok(Operand::Name { name, field: self.dotted(), offset: self.offset()? })
            }
            Token::Name(_) | Token::Number(_) | Token::Sign("+" | "-" | "~" | "(") => {
                self.constant().map(Operand::Constant)
            }
            _ => Err(self.expected("an operand")),
        }
    }
}
