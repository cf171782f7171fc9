//! Moves and conversions.

use super::decoder::Decoder;
use super::float::ROUNDINGS;
use super::form::Form;
use super::operands::Width;
use crate::alu::convert::{float_to_float, float_to_integer, integer_to_float};
use crate::alu::float::{Mode, NEAREST};
use crate::alu::narrow::Clamp;
use crate::error::Result;
use crate::syntax::body::Operand;
use crate::types::{Format, Kind, Type};

impl<'a> Decoder<'_, 'a> {
    /// `mov`, which also packs and unpacks.
    pub fn copy(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let ty = form.ty(|_| true)?;
        let part_of = |parts: &[Operand<'_>]| {
            form.require(ty.kind == Kind::Bits && ty.bits > 8 && matches!(parts.len(), 1 | 2 | 4))?;
            Ok(ty.with_bits(ty.bits / parts.len() as u32))
        };
        match form.exactly()? {
            [Operand::Vector(parts), whole] => {
                let (part, whole) = (part_of(parts)?, self.source(whole, ty)?);
                for (at, operand) in (0..).zip(parts) {
                    let output = self.target(operand, part)?;
                    self.assign(output, [whole], move |[whole]| whole >> (at * part.bits));
                }
            }
            [whole, Operand::Vector(parts)] => {
                let (part, output) = (part_of(parts)?, self.target(whole, ty)?);
                let mut inputs = [self.linker.constant(0); 4];
                for (input, operand) in inputs.iter_mut().zip(parts) {
                    *input = self.source(operand, part)?;
                }
                self.assign(output, inputs, move |parts| {
                    let push =
                        |whole: u64, &next| whole.unbounded_shl(part.bits) | part.truncate(next);
                    parts.iter().rev().fold(0, push)
                });
            }
            _ => self.compute(form, ty, [ty], |[value]| value)?,
        }
        Ok(())
    }

    pub fn convert(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        if form.flag("pack") {
            return self.pack_integers(form);
        }
        let clamp = Clamp { is_positive: form.flag("relu"), is_finite: form.flag("satfinite") };
        if form.is_narrow() {
            return self.convert_narrow(form, clamp);
        }
        let to = form.ty(|ty| ty != Type::PREDICATE)?;
        let from = form.ty(|ty| ty.is_integer() || matches!(ty.kind, Kind::Float(_)))?;
        let integral = form.take(|word| {
            let name = word.strip_suffix('i')?;
            ROUNDINGS.iter().find(|rounding| rounding.0 == name).map(|rounding| rounding.1)
        });
        let round = integral.or_else(|| form.option(&ROUNDINGS)).unwrap_or(NEAREST);
        let (flushes, saturates, is_integral) =
            (form.flag("ftz"), form.flag("sat"), integral.is_some());
        let mode = |ty: Type| {
            let format = ty.format()?;
            Some(Mode { format, round, flushes: flushes && format == Format::Single, saturates })
        };
        let between = move |from: Mode, to: Mode, bits: u64| {
            clamp.apply(to.format, float_to_float(from, to, is_integral, bits))
        };
        form.require(clamp == Clamp::default() || mode(from).and(mode(to)).is_some())?;

        if let (Kind::Pair(_), Some(source), Some(target)) = (to.kind, mode(from), mode(to)) {
            let half = move |bits: u64| between(source, target, bits);
            return self
                .compute(form, to, [from; 2], move |[high, low]| half(high) << 16 | half(low));
        }
        let [result, operand] = form.exactly()?;
        let output = self.target_of_width(result, to, Width::AtLeast)?;
        let input = [self.source_of_width(operand, from, Width::AtLeast)?];
        match (mode(from), mode(to)) {
            (None, None) if saturates => {
                self.assign(output, input, move |[a]| to.saturate(from.number(a)))
            }
            (None, None) => self.assign(output, input, move |[a]| to.extend(from.extend(a))),
            (None, Some(to)) => {
                self.assign(output, input, move |[a]| integer_to_float(from, to, a))
            }
            (Some(from), None) => {
                self.assign(output, input, move |[a]| float_to_integer(from, to, a))
            }
            (Some(from), Some(to)) => {
                self.assign(output, input, move |[a]| between(from, to, a));
            }
        }
        Ok(())
    }
}
