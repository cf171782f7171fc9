//! Integer, bit and predicate arithmetic.

use super::decoder::Decoder;
use super::form::Form;
use crate::alu::integer::{
    self, PERMUTE_MODES, join, low_bits, multiply_24, multiply_high, shift_count,
};
use crate::error::Result;
use crate::syntax::body::Operand;
use crate::syntax::constant::Constant;
use crate::types::Type;

const U32: Type = Type::U32;

/// Which part of a product is wanted.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Low,
    High,
    Wide,
}

const PARTS: [(&str, Part); 3] = [("lo", Part::Low), ("hi", Part::High), ("wide", Part::Wide)];

impl<'a> Decoder<'_, 'a> {
    pub fn integer(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let is_logic = matches!(form.opcode, "and" | "or" | "xor" | "not");
        let ty =
            form.ty(|ty| ty.is_integer() && ty.bits > 8 || is_logic && ty == Type::PREDICATE)?;
        let sets_carry = form.flag("cc");
        if sets_carry || matches!(form.opcode, "addc" | "subc" | "madc") {
            return self.with_carry(form, ty, sets_carry);
        }
        let opcode = form.opcode;
        match opcode {
            "add" | "sub" if ty == Type::S32 && form.flag("sat") => {
                let sign = if form.opcode == "add" { 1 } else { -1 };
                self.compute(form, ty, [ty; 2], move |[a, b]| {
                    ty.saturate(ty.number(a) + sign * ty.number(b))
                })
            }
            "add" => self.compute(form, ty, [ty; 2], |[a, b]| a.wrapping_add(b)),
            "sub" => self.compute(form, ty, [ty; 2], |[a, b]| a.wrapping_sub(b)),
            "mul" | "mad" => self.multiply(form, ty),
            "mul24" | "mad24" if ty.bits == 32 => {
                let is_high = form.choice(&PARTS[..2])? == Part::High;
                self.product(form, ty, ty, move |a, b| multiply_24(ty, is_high, a, b))
            }
            "div" => self.compute(form, ty, [ty; 2], move |[a, b]| integer::divide(ty, a, b)),
            "rem" => self.compute(form, ty, [ty; 2], move |[a, b]| integer::remainder(ty, a, b)),
            "min" => self.compute(form, ty, [ty; 2], move |[a, b]| integer::minimum(ty, a, b)),
            "max" => self.compute(form, ty, [ty; 2], move |[a, b]| integer::maximum(ty, a, b)),
            "neg" => self.compute(form, ty, [ty], |[a]| a.wrapping_neg()),
            "abs" => self.compute(form, ty, [ty], move |[a]| ty.number(a).unsigned_abs() as u64),
            "sad" => self.compute(form, ty, [ty; 3], move |[a, b, c]| {
                c.wrapping_add(ty.rank(a).abs_diff(ty.rank(b)))
            }),
            "dp4a" | "dp2a" if ty.bits == 32 => {
                let byte = form.ty(|ty| ty.is_integer() && ty.bits == 32)?.with_bits(8);
                let (part, skipped) = match form.opcode {
                    "dp4a" => (ty.with_bits(8), 0),
                    "dp2a" => (ty.with_bits(16), form.choice(&[("lo", 0), ("hi", 16)])?),
                    _ => return Err(form.unsupported()),
                };
                self.compute(form, ty, [ty; 3], move |[a, b, c]| {
                    integer::dot_product(part, byte, [a, b >> skipped, c])
                })
            }
            _ => self.bits(form, ty),
        }
    }

    fn multiply(&mut self, form: &mut Form<'_, 'a>, ty: Type) -> Result<()> {
        match form.choice(&PARTS)? {
            Part::Low => self.product(form, ty, ty, u64::wrapping_mul),
            Part::High => self.product(form, ty, ty, move |a, b| multiply_high(ty, a, b)),
            Part::Wide => {
                form.require(ty.bits < 64)?;
                let wide = ty.with_bits(2 * ty.bits);
                self.product(form, ty, wide, move |a, b| ty.extend(a).wrapping_mul(ty.extend(b)))
            }
        }
    }

    /// `multiply` of two operands, plus a third for the `mad` instructions.
    fn product(
        &mut self,
        form: &mut Form<'_, 'a>,
        ty: Type,
        result: Type,
        multiply: impl Fn(u64, u64) -> u64 + Send + Sync + 'static,
    ) -> Result<()> {
        if form.opcode.starts_with("mul") {
            self.compute(form, result, [ty; 2], move |[a, b]| multiply(a, b))
        } else if result == Type::S32 && form.flag("sat") {
            self.compute(form, result, [ty, ty, result], move |[a, b, c]| {
                result.saturate(result.number(multiply(a, b)) + result.number(c))
            })
        } else {
            self.compute(form, result, [ty, ty, result], move |[a, b, c]| {
                multiply(a, b).wrapping_add(c)
            })
        }
    }

    /// The instructions that read or write the carry flag.
    fn with_carry(&mut self, form: &mut Form<'_, 'a>, ty: Type, sets_carry: bool) -> Result<()> {
        let (sign, [a, b]) = match form.opcode.trim_end_matches('c') {
            "add" => (1, self.sources(&form.exactly::<3>()?[1..], [ty; 2])?),
            "sub" => (-1, self.sources(&form.exactly::<3>()?[1..], [ty; 2])?),
            "mad" => {
                let is_high = form.choice(&PARTS[..2])? == Part::High;
                let [a, b, c] = self.sources(&form.exactly::<4>()?[1..], [ty; 3])?;
                let product = self.derive([a, b], move |[a, b]| {
                    if is_high { multiply_high(ty, a, b) } else { a.wrapping_mul(b) }
                });
                (1, [product, c])
            }
            _ => return Err(form.unsupported()),
        };
        let carry = if form.opcode.ends_with('c') { self.carry } else { self.linker.constant(0) };
        let exact = move |[a, b, carry]: [u64; 3]| {
            i128::from(ty.truncate(a)) + sign * (i128::from(ty.truncate(b)) + i128::from(carry & 1))
        };
        let result = self.derive([a, b, carry], move |operands| exact(operands) as u64);
        if sets_carry {
            self.assign(self.carry, [a, b, carry], move |operands| {
                (exact(operands) >> ty.bits) as u64
            });
        }
        let output = self.target(&form.operands[0], ty)?;
        self.assign(output, [result], |[value]| value);
        Ok(())
    }

    fn bits(&mut self, form: &mut Form<'_, 'a>, ty: Type) -> Result<()> {
        let spare = 64 - ty.bits;
        match form.opcode {
            "and" | "or" if ty == Type::PREDICATE => {
                let is_or = form.opcode == "or";
                self.compute(form, ty, [ty; 2], move |[a, b]| if is_or { a | b } else { a & b })?;
                self.code.last_mut().expect("it was just emitted").deciding_input = Some(is_or);
                Ok(())
            }
            "and" => self.compute(form, ty, [ty; 2], |[a, b]| a & b),
            "or" => self.compute(form, ty, [ty; 2], |[a, b]| a | b),
            "xor" => self.compute(form, ty, [ty; 2], |[a, b]| a ^ b),
            "not" => self.compute(form, ty, [ty], |[a]| !a),
            "cnot" => self.compute(form, ty, [ty], move |[a]| (ty.truncate(a) == 0).into()),
            "shl" => self.compute(form, ty, [ty, U32], |[a, count]| a.unbounded_shl(count as u32)),
            "shr" => self
                .compute(form, ty, [ty, U32], move |[a, count]| integer::shift_right(ty, a, count)),
            "popc" => self.compute(form, U32, [ty], move |[a]| ty.truncate(a).count_ones().into()),
            "clz" => self.compute(form, U32, [ty], move |[a]| {
                (ty.truncate(a).leading_zeros() - spare).into()
            }),
            "brev" => self.compute(form, ty, [ty], move |[a]| a.reverse_bits() >> spare),
            "bfind" => {
                let as_shift = form.flag("shiftamt");
                self.compute(form, U32, [ty], move |[a]| integer::find_top_bit(ty, as_shift, a))
            }
            "bfe" => self.compute(form, ty, [ty, U32, U32], move |[a, position, len]| {
                integer::extract_field(ty, a, position, len)
            }),
            "bfi" => self.compute(form, ty, [ty, ty, U32, U32], move |operands| {
                integer::insert_field(ty, operands)
            }),
            _ if ty.bits == 32 => self.word_bits(form, ty),
            _ => Err(form.unsupported()),
        }
    }

    /// The instructions that have only a 32-bit form.
    fn word_bits(&mut self, form: &mut Form<'_, 'a>, ty: Type) -> Result<()> {
        const OVERFLOW: [(&str, bool); 2] = [("clamp", true), ("wrap", false)];
        match form.opcode {
            "fns" => self.compute(form, ty, [ty; 3], integer::find_nth_set),
            "shf" => {
                let (is_left, clamps) =
                    (form.choice(&[("l", true), ("r", false)])?, form.choice(&OVERFLOW)?);
                self.compute(form, ty, [ty; 3], move |[low, high, count]| {
                    let count = shift_count(clamps, count);
                    join(low, high) >> if is_left { 32 - count } else { count }
                })
            }
            "szext" => {
                let clamps = form.choice(&OVERFLOW)?;
                self.compute(form, ty, [ty; 2], move |[a, len]| {
                    integer::extract_field(ty, a, 0, shift_count(clamps, len).into())
                })
            }
            "bmsk" => {
                let clamps = form.choice(&OVERFLOW)?;
                self.compute(form, ty, [ty; 2], move |[position, len]| {
                    low_bits(shift_count(clamps, len)) << shift_count(clamps, position)
                })
            }
            "prmt" => match form.option(&PERMUTE_MODES) {
                None => self.compute(form, ty, [ty; 3], integer::permute),
                Some(mode) => self.compute(form, ty, [ty; 3], move |[a, b, choice]| {
                    integer::permute([a, b, mode[choice as usize % 4]])
                }),
            },
            "lop3" => {
                let [result, sources @ .., Operand::Constant(Constant::Integer(table))] =
                    form.exactly::<5>()?
                else {
                    return Err(self.malformed("the table of `lop3` must be a constant"));
                };
                let (output, inputs, table) =
                    (self.target(result, ty)?, self.sources(sources, [ty; 3])?, *table as u8);
                self.assign(output, inputs, move |operands| integer::look_up_bits(table, operands));
                Ok(())
            }
            _ => Err(form.unsupported()),
        }
    }
}
