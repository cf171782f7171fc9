//! Floating-point arithmetic in every rounding mode, with the GPU's NaNs and flushing.
//!
//! Rounding to nearest uses the CPU. The other modes, and 16-bit formats, use software floats.

use std::cmp::Ordering;

use half::{bf16, f16};
pub use rustc_apfloat::Round;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert};

use crate::types::Format;

pub const NEAREST: Round = Round::NearestTiesToEven;

/// Evaluates `$body` with `$soft` naming the software float of `$format`.
macro_rules! with_soft {
    ($format:expr, $soft:ident => $body:expr) => {
        match $format {
            Format::Half => with_soft!(@ Half, $soft, $body),
            Format::BFloat => with_soft!(@ BFloat, $soft, $body),
            Format::Single => with_soft!(@ Single, $soft, $body),
            Format::Double => with_soft!(@ Double, $soft, $body),
        }
    };
    (@ $ty:ty, $soft:ident, $body:expr) => {{
        type $soft = $ty;
        $body
    }};
}

impl Format {
    /// The widths of the exponent and the fraction.
    #[inline]
    const fn fields(self) -> (u32, u32) {
        match self {
            Self::Half => (5, 10),
            Self::BFloat => (8, 7),
            Self::Single => (8, 23),
            Self::Double => (11, 52),
        }
    }

    #[inline]
    pub const fn fraction_bits(self) -> u32 {
        self.fields().1
    }

    #[inline]
    pub const fn sign(self) -> u64 {
        1 << (self.fields().0 + self.fields().1)
    }

    #[inline]
    pub const fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits())
    }

    /// The bit that marks a NaN as quiet.
    #[inline]
    pub const fn quiet(self) -> u64 {
        1 << (self.fraction_bits() - 1)
    }

    /// The NaN of an invalid operation.
    #[inline]
    pub const fn invalid(self) -> u64 {
        match self {
            Self::Double => self.sign() | self.infinity() | self.quiet(),
            Self::Half | Self::BFloat | Self::Single => self.sign() - 1,
        }
    }

    pub const fn one(self) -> u64 {
        (self.infinity() >> 1) & self.infinity()
    }

    #[inline]
    pub const fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign() - 1)
    }

    #[inline]
    pub const fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    /// Turns a subnormal into a zero of the same sign.
    #[inline]
    pub const fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 { bits & self.sign() } else { bits }
    }

    /// The value, which every format has exactly as an `f64`. A NaN's payload is not kept.
    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::Double => f64::from_bits(bits),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::BFloat => f32::from_bits((bits as u32) << 16).into(),
            Self::Half => f16::from_bits(bits as u16).to_f32_const().into(),
        }
    }

    #[inline]
    pub fn rounded(self, value: f64, round: Round) -> u64 {
        // Through an `f32` that is not exact, a value would be rounded twice.
        let is_single = || round == NEAREST && f64::from(value as f32) == value;
        match self {
            Self::Double => value.to_bits(),
            Self::Half if is_single() => f16::from_f32_const(value as f32).to_bits().into(),
            Self::BFloat if is_single() => bf16::from_f32_const(value as f32).to_bits().into(),
            Self::Single if round == NEAREST => (value as f32).to_bits().into(),
            Self::Half | Self::BFloat | Self::Single => with_soft!(self, Soft => {
                let wide = Double::from_bits(value.to_bits().into());
                FloatConvert::<Soft>::convert_r(wide, round, &mut false).value.to_bits() as u64
            }),
        }
    }

    pub fn rounded_integer(self, number: i128, round: Round) -> u64 {
        match i32::try_from(number) {
            Ok(exact) => self.rounded(exact.into(), round),
            _ => with_soft!(self, Soft => Soft::from_i128_r(number, round).value.to_bits() as u64),
        }
    }
}

/// One of IEEE 754's basic operations, which are rounded once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BasicOp {
    Add,
    Subtract,
    Multiply,
    MultiplyAdd,
    Divide,
    Root,
}

/// A format, with the modifiers of one instruction.
#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub format: Format,
    pub round: Round,
    /// `.ftz`
    pub flushes: bool,
    /// `.sat`
    pub saturates: bool,
}

impl Mode {
    pub const fn plain(format: Format) -> Self {
        Self { format, round: NEAREST, flushes: false, saturates: false }
    }

    #[inline]
    pub fn input(self, bits: u64) -> u64 {
        let bits = bits & (self.format.sign() << 1).wrapping_sub(1);
        if self.flushes { self.format.flush(bits) } else { bits }
    }

    /// Finishes a result. Doubles pass on the first NaN of `operands`; other formats have one NaN.
    #[inline]
    pub fn output(self, bits: u64, operands: &[u64]) -> u64 {
        let format = self.format;
        if self.saturates {
            let is_zero = format.is_nan(bits) || bits & format.sign() != 0;
            return if is_zero { 0 } else { self.input(bits).min(format.one()) };
        }
        if !format.is_nan(bits) {
            return self.input(bits);
        }
        let passed = operands.iter().find(|&&bits| format == Format::Double && format.is_nan(bits));
        passed.map_or(format.invalid(), |nan| nan | format.quiet())
    }

    /// Operands that the operation lacks are 0.
    #[inline(always)]
    pub fn basic(self, operation: BasicOp, [a, b, c]: [u64; 3]) -> u64 {
        let [a, b, c] = [self.input(a), self.input(b), self.input(c)];
        macro_rules! native {
            ($from_bits:expr) => {{
                let [a, b, c] = [$from_bits(a), $from_bits(b), $from_bits(c)];
                match operation {
                    BasicOp::Add => a + b,
                    BasicOp::Subtract => a - b,
                    BasicOp::Multiply => a * b,
                    BasicOp::MultiplyAdd => a.mul_add(b, c),
                    BasicOp::Divide => a / b,
                    BasicOp::Root => a.sqrt(),
                }
                .to_bits()
            }};
        }
        let result = match (self.format, self.round) {
            (Format::Single, NEAREST) => native!(|bits| f32::from_bits(bits as u32)).into(),
            (Format::Double, NEAREST) => native!(f64::from_bits),
            _ => self.soft(operation, [a, b, c]),
        };
        if self.flushes && self.is_tiny(operation, [a, b, c], result) {
            return self.output(result & self.format.sign(), &[]);
        }
        self.output(result, &if operation == BasicOp::Divide { [a, b, c] } else { [b, c, a] })
    }

    /// Whether `result` is normal only because it was rounded on the coarser grid of subnormals.
    fn is_tiny(self, operation: BasicOp, [a, b, c]: [u64; 3], result: u64) -> bool {
        let (format, least) = (self.format, 1 << self.format.fraction_bits());
        let twice = |bits: u64| format.rounded(2.0 * format.value(bits), NEAREST);
        format.magnitude(result) == least
            && matches!(operation, BasicOp::Multiply | BasicOp::MultiplyAdd | BasicOp::Divide)
            && format.magnitude(self.soft(operation, [twice(a), b, twice(c)])) < 2 * least
    }

    fn soft(self, operation: BasicOp, operands: [u64; 3]) -> u64 {
        with_soft!(self.format, Soft => {
            let [a, b, c] = operands.map(|bits| Soft::from_bits(bits.into()));
            let result = match operation {
                BasicOp::Add => a.add_r(b, self.round),
                BasicOp::Subtract => a.sub_r(b, self.round),
                BasicOp::Multiply => a.mul_r(b, self.round),
                BasicOp::MultiplyAdd => a.mul_add_r(b, c, self.round),
                BasicOp::Divide => a.div_r(b, self.round),
                BasicOp::Root => return self.directed_root(operands[0]),
            };
            result.value.to_bits() as u64
        })
    }

    /// Steps from the nearest root, by comparing its exact square with the operand.
    fn directed_root(self, bits: u64) -> u64 {
        let quad = |bits: u64| -> Quad {
            Double::from_bits(self.format.value(bits).to_bits().into()).convert(&mut false).value
        };
        let root = self.format.rounded(self.format.value(bits).sqrt(), NEAREST);
        match ((quad(root) * quad(root)).value.partial_cmp(&quad(bits)), self.round) {
            (Some(Ordering::Less), Round::TowardPositive) => root + 1,
            (Some(Ordering::Greater), Round::TowardZero | Round::TowardNegative) => root - 1,
            _ => root,
        }
    }

    /// An `.approx` instruction, as the nearest value to `function` of the operands.
    pub fn approximate(self, function: fn(f64, f64) -> f64, [a, b]: [u64; 2]) -> u64 {
        let value = |bits: u64| self.format.value(self.input(bits));
        self.output(self.format.rounded(function(value(a), value(b)), NEAREST), &[a, b])
    }

    /// `None` if either is NaN.
    #[inline]
    pub fn compare(self, a: u64, b: u64) -> Option<Ordering> {
        self.format.value(self.input(a)).partial_cmp(&self.format.value(self.input(b)))
    }

    /// `min` if `wanted` is `Less`, and else `max`. A lone NaN loses unless it `spreads`.
    pub fn extreme(self, wanted: Ordering, spreads: bool, [a, b]: [u64; 2]) -> u64 {
        let (format, a, b) = (self.format, self.input(a), self.input(b));
        match (format.is_nan(a), format.is_nan(b)) {
            (false, false) if format.value(a).total_cmp(&format.value(b)) == wanted => a,
            (false, false) => b,
            (true, false) if !spreads => b,
            (false, true) if !spreads => a,
            _ => self.output(format.invalid(), &[b, a]),
        }
    }
}
