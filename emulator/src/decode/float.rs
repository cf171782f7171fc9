//! Floating-point arithmetic.

use std::cmp::Ordering;
use std::num::FpCategory::{self, Infinite, Nan, Normal, Subnormal, Zero};

use super::decoder::Decoder;
use super::form::Form;
use crate::alu::float::{BasicOp, Mode, NEAREST, Round};
use crate::alu::narrow::Clamp;
use crate::error::Result;
use crate::types::{Format, Kind, Type};

pub const ROUNDINGS: [(&str, Round); 4] = [
    ("rn", NEAREST),
    ("rz", Round::TowardZero),
    ("rm", Round::TowardNegative),
    ("rp", Round::TowardPositive),
];

impl<'a> Decoder<'_, 'a> {
    pub fn float(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let ty = form.ty(|ty| ty.format().is_some())?;
        let format = ty.format().expect("it is a float");
        let mode = Mode {
            format,
            round: form.option(&ROUNDINGS).unwrap_or(NEAREST),
            flushes: form.flag("ftz"),
            saturates: form.flag("sat"),
        };
        if form.flag("approx") || form.flag("full") {
            return self.approximate(form, ty, mode);
        }
        let sign = format.sign();
        match form.opcode {
            "add" => self.each(form, ty, move |[a, b]| mode.basic(BasicOp::Add, [a, b, 0])),
            "sub" => self.each(form, ty, move |[a, b]| mode.basic(BasicOp::Subtract, [a, b, 0])),
            "mul" => self.each(form, ty, move |[a, b]| mode.basic(BasicOp::Multiply, [a, b, 0])),
            "fma" if form.has("relu") => {
                let clamp = Clamp { is_positive: form.flag("relu"), is_finite: false };
                self.each(form, ty, move |all| {
                    clamp.apply(format, mode.basic(BasicOp::MultiplyAdd, all))
                })
            }
            "fma" | "mad" => self.each(form, ty, move |all| mode.basic(BasicOp::MultiplyAdd, all)),
            "div" => self.each(form, ty, move |[a, b]| mode.basic(BasicOp::Divide, [a, b, 0])),
            "rcp" => {
                self.each(form, ty, move |[a]| mode.basic(BasicOp::Divide, [format.one(), a, 0]))
            }
            "sqrt" => self.each(form, ty, move |[a]| mode.basic(BasicOp::Root, [a, 0, 0])),
            "neg" => self.each(form, ty, move |[a]| mode.output(a ^ sign, &[a])),
            "abs" => self.each(form, ty, move |[a]| mode.output(a & !sign, &[a])),
            "copysign" => self.each(form, ty, move |[a, b]| a & sign | format.magnitude(b)),
            "min" | "max" => {
                let wanted = if form.opcode == "min" { Ordering::Less } else { Ordering::Greater };
                let spreads = form.flag("NaN");
                self.each(form, ty, move |both| mode.extreme(wanted, spreads, both))
            }
            "testp" => self.classify(form, ty, format),
            _ => Err(form.unsupported()),
        }
    }

    /// Applies `function` to a float, or to both halves of a pair.
    fn each<const N: usize>(
        &mut self,
        form: &Form<'_, 'a>,
        ty: Type,
        function: impl Fn([u64; N]) -> u64 + Send + Sync + 'static,
    ) -> Result<()> {
        if let Kind::Float(_) = ty.kind {
            return self.compute(form, ty, [ty; N], function);
        }
        self.compute(form, ty, [ty; N], move |pairs| {
            function(pairs.map(|pair| pair >> 16)) << 16 | function(pairs) & 0xffff
        })
    }

    /// PTX bounds only the error of these. `libm` gives the same bits on every CPU.
    fn approximate(&mut self, form: &Form<'_, 'a>, ty: Type, mode: Mode) -> Result<()> {
        let function: fn(f64, f64) -> f64 = match form.opcode {
            "div" => return self.each(form, ty, move |both| mode.approximate(|a, b| a / b, both)),
            "rcp" => |a, _| 1.0 / a,
            "sqrt" => |a, _| a.sqrt(),
            "rsqrt" => |a, _| 1.0 / a.sqrt(),
            "sin" => |a, _| libm::sin(a),
            "cos" => |a, _| libm::cos(a),
            "lg2" => |a, _| libm::log2(a),
            "ex2" => |a, _| libm::exp2(a),
            "tanh" => |a, _| libm::tanh(a),
            _ => return Err(form.unsupported()),
        };
        self.each(form, ty, move |[a]| mode.approximate(function, [a, 0]))
    }

    fn classify(&mut self, form: &mut Form<'_, 'a>, ty: Type, format: Format) -> Result<()> {
        let class_of: fn(u64) -> FpCategory = match format {
            Format::Single => |bits| f32::from_bits(bits as u32).classify(),
            Format::Double => |bits| f64::from_bits(bits).classify(),
            Format::Half | Format::BFloat => return Err(form.unsupported()),
        };
        let classes: &[_] = form.choice(&[
            ("finite", &[Zero, Subnormal, Normal][..]),
            ("infinite", &[Infinite]),
            ("number", &[Zero, Subnormal, Normal, Infinite]),
            ("notanumber", &[Nan]),
            // PTX counts zeros as normal.
            ("normal", &[Zero, Normal]),
            ("subnormal", &[Subnormal]),
        ])?;
        self.compute(form, Type::PREDICATE, [ty], move |[bits]| {
            classes.contains(&class_of(bits)).into()
        })
    }
}
