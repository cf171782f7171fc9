//! Conversions to and from the types that tensor cores take.

use super::decoder::Decoder;
use super::form::Form;
use crate::alu::float::{Mode, NEAREST, Round};
use crate::alu::narrow::{Byte, Clamp};
use crate::error::Result;
use crate::types::{Format, Kind, Type};

const BYTE_PAIRS: [(&str, Byte); 2] = [("e4m3x2", Byte::E4m3), ("e5m2x2", Byte::E5m2)];
const B16: Type = Type::U32.with_bits(16);

impl Form<'_, '_> {
    pub fn is_narrow(&self) -> bool {
        self.has("tf32") || BYTE_PAIRS.iter().any(|(name, _)| self.has(name))
    }
}

impl<'a> Decoder<'_, 'a> {
    pub fn convert_narrow(&mut self, form: &mut Form<'_, 'a>, clamp: Clamp) -> Result<()> {
        if form.flag("tf32") {
            let roundings =
                [("rna", Round::NearestTiesToAway), ("rn", NEAREST), ("rz", Round::TowardZero)];
            let round = form.choice(&roundings)?;
            let ty = form.ty(|ty| ty.kind == Kind::Float(Format::Single))?;
            return self.compute(form, ty, [ty], move |[a]| clamp.tf32(round, ty.truncate(a)));
        }
        form.flags(&["rn"])?;
        let byte = form.choice(&BYTE_PAIRS)?;
        let kinds = [Kind::Float(Format::Single), Kind::Pair(Format::Half)];
        let ty = form.ty(|ty| kinds.contains(&ty.kind))?;
        let format = ty.format().expect("it is a float");
        let narrow = move |bits: u64| clamp.byte(byte, format.value(bits));
        let widen = move |bits: u64| {
            let wide = Mode::plain(format).output(format.rounded(byte.value(bits), NEAREST), &[]);
            clamp.apply(format, wide)
        };
        // Only the conversions to 8 bits saturate, and they must.
        match (format == Format::Half, clamp.is_finite) {
            (false, true) => {
                self.compute(form, B16, [ty; 2], move |[a, b]| narrow(a) << 8 | narrow(b))
            }
            (true, true) => {
                self.compute(form, B16, [ty], move |[a]| narrow(a >> 16) << 8 | narrow(a))
            }
            (true, false) => {
                self.compute(form, ty, [B16], move |[a]| widen(a >> 8) << 16 | widen(a))
            }
            (false, false) => Err(form.unsupported()),
        }
    }

    /// `cvt.pack`
    pub fn pack_integers(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        const S32: Type = Type::S32;
        form.flags(&["sat", "s32"])?;
        let part = form.take(|word| {
            let (sign, bits) = word.split_at_checked(1)?;
            let kind =
                [("u", Kind::Unsigned), ("s", Kind::Signed)].into_iter().find(|it| it.0 == sign)?.1;
            Some(Type {
                kind,
                bits: bits.parse().ok().filter(|bits| [2, 4, 8, 16].contains(bits))?,
            })
        });
        let part = part.ok_or_else(|| form.unsupported())?;
        let narrow = move |value: u64| part.truncate(part.saturate(S32.number(value)));
        let pair = move |a: u64, b: u64| narrow(a) << part.bits | narrow(b);
        if part.bits == 16 {
            return self.compute(form, S32, [S32; 2], move |[a, b]| pair(a, b));
        }
        form.flags(&["b32"])?;
        self.compute(form, S32, [S32; 3], move |[a, b, rest]| rest << (2 * part.bits) | pair(a, b))
    }
}
