//! Literals and constant expressions.

use super::tokens::{Token, Tokens};
use crate::error::{Error, Result};
use crate::limits;
use crate::types::{Format, Kind, Type};

/// The value of a constant expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Integer(u64),
    /// The bits of a `0f` literal, which are kept exactly.
    Single(u32),
    Double(u64),
}

impl Constant {
    /// The constant as a value of `ty`, if it can be one.
    pub fn to_bits(self, ty: Type) -> Option<u64> {
        Some(match (self, ty.kind, ty.bits) {
            (Self::Integer(value), Kind::Predicate, _) => u64::from(value != 0),
            (Self::Integer(value), ..) if ty.is_integer() => value,
            (Self::Single(bits), Kind::Bits | Kind::Float(_), 32) => bits.into(),
            (Self::Double(bits), Kind::Bits | Kind::Float(_), 64) => bits,
            (Self::Single(bits), Kind::Float(Format::Double), _) => {
                f64::from(f32::from_bits(bits)).to_bits()
            }
            (Self::Double(bits), Kind::Float(Format::Single), _) => {
                (f64::from_bits(bits) as f32).to_bits().into()
            }
            _ => return None,
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let integer = |digits: &str, radix| {
            let digits = digits.strip_suffix('U').unwrap_or(digits);
            u64::from_str_radix(digits, radix).ok().map(Self::Integer)
        };
        match text.split_at_checked(2) {
            Some(("0f" | "0F", hex)) if hex.len() == 8 => {
                u32::from_str_radix(hex, 16).ok().map(Self::Single)
            }
            Some(("0d" | "0D", hex)) if hex.len() == 16 => {
                u64::from_str_radix(hex, 16).ok().map(Self::Double)
            }
            Some(("0x" | "0X", digits)) => integer(digits, 16),
            Some(("0b" | "0B", digits)) => integer(digits, 2),
            _ if text.contains(['.', 'e', 'E']) => {
                text.parse().ok().map(|value: f64| Self::Double(value.to_bits()))
            }
            _ => integer(text, if text.starts_with('0') { 8 } else { 10 }),
        }
    }
}

/// Binary operators, from the loosest to the tightest.
const PRECEDENCE: [&[&str]; 6] = [&["|"], &["^"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "/"]];

impl Tokens<'_> {
    pub fn constant(&mut self) -> Result<Constant> {
        self.expression(0, 0)
    }

    pub fn integer(&mut self) -> Result<u64> {
        let line = self.line();
        match self.constant()? {
            Constant::Integer(value) => Ok(value),
            _ => Err(Error::malformed(line, "expected an integer, found a float")),
        }
    }

    /// A plain literal that counts something.
    pub fn count(&mut self) -> Result<u32> {
        self.take(|token| match token {
            Token::Number(text) => match Constant::parse(text)? {
                Constant::Integer(value) => value.try_into().ok(),
                _ => None,
            },
            _ => None,
        })
        .ok_or_else(|| self.expected("a whole number below 2^32"))
    }

    /// The `+4` or `-4` that may follow a name.
    pub fn offset(&mut self) -> Result<u64> {
        if matches!(self.peek(), Token::Sign("+" | "-")) { self.integer() } else { Ok(0) }
    }

    fn expression(&mut self, level: usize, depth: usize) -> Result<Constant> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.term(depth) };
        let mut left = self.expression(level + 1, depth)?;
        while let Token::Sign(operator) = self.peek()
            && operators.contains(&operator)
        {
            let line = self.line();
            self.advance();
            let (Constant::Integer(a), Constant::Integer(b)) =
                (left, self.expression(level + 1, depth)?)
            else {
                return Err(Error::unsupported(line, "arithmetic on float constants"));
            };
            left = Constant::Integer(match operator {
                "|" => a | b,
                "^" => a ^ b,
                "&" => a & b,
                "<<" => a.wrapping_shl(b as u32),
                ">>" => (a as i64).wrapping_shr(b as u32) as u64,
                "+" => a.wrapping_add(b),
                "-" => a.wrapping_sub(b),
                "*" => a.wrapping_mul(b),
                _ if b == 0 => return Err(Error::malformed(line, "a constant is divided by zero")),
                _ => (a as i64).wrapping_div(b as i64) as u64,
            });
        }
        Ok(left)
    }

    fn term(&mut self, depth: usize) -> Result<Constant> {
        let line = self.line();
        if depth > limits::NESTING {
            return Err(Error::malformed(
                line,
                format!("the expression is nested more than {} deep", limits::NESTING),
            ));
        }
        if self.eat("(") {
            let inner = self.expression(0, depth + 1)?;
            return self.expect(")").map(|()| inner);
        }
        if let Token::Sign(sign @ ("+" | "-" | "~")) = self.peek() {
            self.advance();
            return Ok(match (sign, self.term(depth + 1)?) {
                ("+", value) => value,
                ("~", Constant::Integer(value)) => Constant::Integer(!value),
                ("-", Constant::Integer(value)) => Constant::Integer(value.wrapping_neg()),
                ("-", Constant::Single(bits)) => Constant::Single(bits ^ (1 << 31)),
                ("-", Constant::Double(bits)) => Constant::Double(bits ^ (1 << 63)),
                _ => return Err(Error::malformed(line, "`~` takes an integer")),
            });
        }
        self.take(|token| match token {
            Token::Number(text) => Constant::parse(text),
            Token::Name("WARP_SZ") => Some(Constant::Integer(32)),
            _ => None,
        })
        .ok_or_else(|| self.expected("a number"))
    }
}
