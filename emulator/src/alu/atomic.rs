//! The value that an atomic operation, or a step of a warp reduction, leaves.

use std::cmp::Ordering;

use super::float::{BasicOp, Mode};
use super::integer::{maximum, minimum};
use crate::types::{Format, Kind, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Add,
    Minimum,
    Maximum,
    And,
    Or,
    Xor,
    Increment,
    Decrement,
    Exchange,
    CompareAndSwap,
}

impl AtomicOp {
    pub const NAMED: [(&str, Self); 10] = [
        ("add", Self::Add),
        ("min", Self::Minimum),
        ("max", Self::Maximum),
        ("and", Self::And),
        ("or", Self::Or),
        ("xor", Self::Xor),
        ("inc", Self::Increment),
        ("dec", Self::Decrement),
        ("exch", Self::Exchange),
        ("cas", Self::CompareAndSwap),
    ];

    /// `None` if a compare-and-swap fails. `swapped` matters to that alone.
    #[inline]
    pub fn apply(
        self,
        ty: Type,
        in_shared: bool,
        [old, operand, swapped]: [u64; 3],
    ) -> Option<u64> {
        let (old, operand) = (ty.truncate(old), ty.truncate(operand));
        Some(ty.truncate(match self {
            Self::Add if ty.is_integer() => old.wrapping_add(operand),
            Self::Add => add_floats(ty, in_shared, old, operand),
            Self::Minimum if ty.is_integer() => minimum(ty, old, operand),
            Self::Maximum if ty.is_integer() => maximum(ty, old, operand),
            Self::Minimum => extreme_floats(ty, Ordering::Less, old, operand),
            Self::Maximum => extreme_floats(ty, Ordering::Greater, old, operand),
            Self::And => old & operand,
            Self::Or => old | operand,
            Self::Xor => old ^ operand,
            Self::Increment if old >= operand => 0,
            Self::Increment => old + 1,
            Self::Decrement if old == 0 || old > operand => operand,
            Self::Decrement => old - 1,
            Self::Exchange => operand,
            Self::CompareAndSwap if old == operand => swapped,
            Self::CompareAndSwap => return None,
        }))
    }
}

fn extreme_floats(ty: Type, wanted: Ordering, old: u64, operand: u64) -> u64 {
    let mode = Mode::plain(ty.format().expect("only floats are not integers here"));
    let pick = |shift: u32| mode.extreme(wanted, false, [old >> shift, operand >> shift]) << shift;
    if let Kind::Pair(_) = ty.kind { pick(0) | pick(16) } else { pick(0) }
}

fn add_floats(ty: Type, in_shared: bool, old: u64, operand: u64) -> u64 {
    let format = ty.format().expect("only floats are not integers here");
    // The adder beside global memory passes an `f64` NaN on as it is, and flushes `f32` subnormals.
    let nan = [operand, old].into_iter().find(|&bits| format.is_nan(bits));
    if let Some(nan) = nan.filter(|_| format == Format::Double && !in_shared) {
        return nan;
    }
    let mode = Mode { flushes: format == Format::Single && !in_shared, ..Mode::plain(format) };
    let add = |shift: u32| mode.basic(BasicOp::Add, [operand >> shift, old >> shift, 0]) << shift;
    if let Kind::Pair(_) = ty.kind { add(0) | add(16) } else { add(0) }
}
