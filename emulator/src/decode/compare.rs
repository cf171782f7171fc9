//! Comparison and selection.

use std::cmp::Ordering;

use super::decoder::Decoder;
use super::form::Form;
use crate::alu::float::Mode;
use crate::error::Result;
use crate::instruction::{Operation, Slot, Value};
use crate::types::{Kind, Type};

// A comparison is the set of outcomes for which it is true.
const LESS: u64 = 1;
const EQUAL: u64 = 2;
const GREATER: u64 = 4;
const UNORDERED: u64 = 8;

const COMPARISONS: [(&str, u64); 18] = [
    ("eq", EQUAL),
    ("ne", LESS | GREATER),
    ("lt", LESS),
    ("le", LESS | EQUAL),
    ("gt", GREATER),
    ("ge", GREATER | EQUAL),
    ("lo", LESS),
    ("ls", LESS | EQUAL),
    ("hi", GREATER),
    ("hs", GREATER | EQUAL),
    ("equ", UNORDERED | EQUAL),
    ("neu", UNORDERED | LESS | GREATER),
    ("ltu", UNORDERED | LESS),
    ("leu", UNORDERED | LESS | EQUAL),
    ("gtu", UNORDERED | GREATER),
    ("geu", UNORDERED | GREATER | EQUAL),
    ("num", LESS | EQUAL | GREATER),
    ("nan", UNORDERED),
];

type Logic = fn(u64, u64) -> u64;
const LOGIC: [(&str, Logic); 3] =
    [("and", |a, b| a & b), ("or", |a, b| a | b), ("xor", |a, b| a ^ b)];

#[inline]
fn holds(comparison: u64, outcome: Option<Ordering>) -> u64 {
    comparison >> outcome.map_or(3, |ordering| ordering as i32 + 1) & 1
}

fn is_scalar(ty: Type) -> bool {
    ty.bits >= 16 && !matches!(ty.kind, Kind::Pair(_))
}

impl<'a> Decoder<'_, 'a> {
    /// `setp` and `set`
    pub fn compare(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let (comparison, logic) = (form.choice(&COMPARISONS)?, form.option(&LOGIC));
        if form.has("f16x2") || form.has("bf16x2") {
            form.require(logic.is_none())?;
            return self.compare_pairs(form, comparison);
        }
        let result = if form.opcode == "set" { form.ty(is_scalar)? } else { Type::PREDICATE };
        let (ty, flushes) = (form.ty(is_scalar)?, form.flag("ftz"));
        let operands = form.count(3 + usize::from(logic.is_some()))?;
        let (outputs, both) =
            (self.targets(&operands[0], result)?, self.sources(&operands[1..], [ty; 2])?);
        if logic.is_none() && result == Type::PREDICATE && outputs.len() == 1 {
            self.test(outputs[0], both, comparison, ty, flushes);
            return Ok(());
        }

        let tested = self.temporary();
        self.test(tested, both, comparison, ty, flushes);
        // Copied, since the first result may go to the same register.
        let other = self.source(
            operands.get(3).unwrap_or(&operands[1]),
            logic.map_or(ty, |_| Type::PREDICATE),
        )?;
        let (other, logic) = (self.derive([other], |[value]| value), logic.unwrap_or(|a, _| a));
        let truth = result.format().map_or(u64::MAX, |format| format.one());
        for (flip, output) in (0..).zip(outputs) {
            self.assign(output, [tested, other], move |[a, b]| (logic(a ^ flip, b) & 1) * truth);
        }
        Ok(())
    }

    /// Each half gives a predicate, or a half of the result.
    fn compare_pairs(&mut self, form: &mut Form<'_, 'a>, comparison: u64) -> Result<()> {
        let result =
            if form.opcode == "set" { form.ty(|ty| ty.bits == 32)? } else { Type::PREDICATE };
        let ty = form.ty(|ty| matches!(ty.kind, Kind::Pair(_)))?;
        let format = ty.format().expect("it is a pair");
        let mode = Mode { flushes: form.flag("ftz"), ..Mode::plain(format) };
        let half = move |[a, b]: [u64; 2], shift: u32| {
            holds(comparison, mode.compare(a >> shift, b >> shift))
        };
        if result != Type::PREDICATE {
            let truth = result.format().map_or(u16::MAX.into(), |format| format.one());
            return self.compute(form, result, [ty; 2], move |both| {
                (half(both, 16) << 16 | half(both, 0)) * truth
            });
        }
        let [results, sources @ ..] = form.exactly::<3>()?;
        let (outputs, both) = (self.targets(results, result)?, self.sources(sources, [ty; 2])?);
        for (shift, output) in [0, 16].into_iter().zip(outputs) {
            self.assign(output, both, move |both| half(both, shift));
        }
        Ok(())
    }

    fn test(&mut self, output: Slot, both: [Slot; 2], comparison: u64, ty: Type, flushes: bool) {
        match ty.format() {
            Some(format) => {
                let mode = Mode { flushes, ..Mode::plain(format) };
                self.assign(output, both, move |[a, b]| holds(comparison, mode.compare(a, b)));
            }
            None => self.assign(output, both, move |[a, b]| {
                holds(comparison, Some(ty.rank(a).cmp(&ty.rank(b))))
            }),
        }
    }

    /// `selp` and `slct`
    pub fn select(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let ty = form.ty(is_scalar)?;
        let by = if form.opcode == "slct" { form.ty(is_scalar)? } else { Type::PREDICATE };
        let flushes = form.flag("ftz");
        let [result, sources @ ..] = form.exactly::<4>()?;
        let (output, [a, b, mut choice]) =
            (self.target(result, ty)?, self.sources(sources, [ty, ty, by])?);
        if by != Type::PREDICATE {
            let both = [choice, self.linker.constant(0)];
            choice = self.temporary();
            self.test(choice, both, GREATER | EQUAL, by, flushes);
        }
        self.emit(Operation::Value(Value::Select), &[a, b, choice], &[output]);
        Ok(())
    }
}
