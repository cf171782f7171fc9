//! Conversions that involve a float.

use super::float::{Mode, Round};
use crate::types::{Format, Type};

/// The whole number next to `value` in the direction of `round`.
fn whole(value: f64, round: Round) -> f64 {
    match round {
        Round::TowardZero => value.trunc(),
        Round::TowardNegative => value.floor(),
        Round::TowardPositive => value.ceil(),
        Round::NearestTiesToEven => value.round_ties_even(),
        Round::NearestTiesToAway => value.round(),
    }
}

/// Clamps to the range of `to`. NaN gives 0, or the top bit alone if either type has 64 bits.
pub fn float_to_integer(from: Mode, to: Type, bits: u64) -> u64 {
    let value = from.format.value(from.input(bits));
    if value.is_nan() && (from.format == Format::Double || to.bits == 64) {
        return to.extend(1 << (to.bits - 1));
    }
    to.saturate(whole(value, from.round) as i128)
}

pub fn integer_to_float(from: Type, to: Mode, bits: u64) -> u64 {
    to.output(to.format.rounded_integer(from.number(bits), to.round), &[])
}

/// Rounds to a whole number first if `is_integral`.
pub fn float_to_float(from: Mode, to: Mode, is_integral: bool, bits: u64) -> u64 {
    let bits = match (from.format, to.format) {
        (Format::BFloat, Format::Single) if !to.flushes && !to.saturates => return bits << 16,
        (Format::Single, Format::Half) => Mode::plain(from.format).input(bits),
        // Flushing is an operation, which makes all NaNs one.
        _ if from.flushes => from.output(from.input(bits), &[]),
        _ => from.input(bits),
    };
    let value = from.format.value(bits);
    if value.is_nan() && !to.saturates && [from.format, to.format].contains(&Format::Double) {
        return carry_nan(from.format, to.format, bits);
    }
    let value = if is_integral { whole(value, to.round) } else { value };
    to.output(to.format.rounded(value, to.round), &[])
}

/// Keeps the sign and the top of the payload.
fn carry_nan(from: Format, to: Format, bits: u64) -> u64 {
    let sign = if bits & from.sign() == 0 { 0 } else { to.sign() };
    let payload = bits << (64 - from.fraction_bits()) >> (64 - to.fraction_bits());
    sign | to.infinity() | to.quiet() | payload
}
