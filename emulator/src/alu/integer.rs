//! Integer and bit instructions that are more than one operator.

use crate::types::Type;

/// The upper half of the full product.
#[inline]
pub fn multiply_high(ty: Type, a: u64, b: u64) -> u64 {
    (ty.number(a).wrapping_mul(ty.number(b)) >> ty.bits) as u64
}

/// The 48-bit product of the low 24 bits of each operand: its upper or lower 32 bits.
pub fn multiply_24(ty: Type, is_high: bool, a: u64, b: u64) -> u64 {
    let narrow = ty.with_bits(24);
    ((narrow.number(a) * narrow.number(b)) >> if is_high { 16 } else { 0 }) as u64
}

/// PTX leaves division by zero to the machine, which gives all ones.
pub fn divide(ty: Type, a: u64, b: u64) -> u64 {
    ty.number(a).checked_div(ty.number(b)).unwrap_or(-1) as u64
}

pub fn remainder(ty: Type, a: u64, b: u64) -> u64 {
    ty.number(a).checked_rem(ty.number(b)).unwrap_or(-1) as u64
}

#[inline]
pub fn minimum(ty: Type, a: u64, b: u64) -> u64 {
    if ty.rank(a) < ty.rank(b) { a } else { b }
}

#[inline]
pub fn maximum(ty: Type, a: u64, b: u64) -> u64 {
    if ty.rank(a) > ty.rank(b) { a } else { b }
}

#[inline]
pub fn shift_right(ty: Type, value: u64, count: u64) -> u64 {
    if ty.is_signed() {
        (ty.extend(value) as i64).unbounded_shr(count as u32) as u64
    } else {
        ty.truncate(value).unbounded_shr(count as u32)
    }
}

/// `count` ones.
#[inline]
pub fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// The position and length of a field. Only 32-bit forms keep just the low byte of each.
#[inline]
fn field(ty: Type, position: u64, len: u64) -> (u32, u32) {
    let keep = if ty.bits == 32 { 0xff } else { u32::MAX };
    (position as u32 & keep, len as u32 & keep)
}

/// `bfe`
#[inline]
pub fn extract_field(ty: Type, value: u64, position: u64, len: u64) -> u64 {
    match field(ty, position, len) {
        (_, 0) => 0,
        (position, len) => {
            ty.with_bits(len.min(64)).extend(shift_right(ty, value, position.into()))
        }
    }
}

/// `bfi`
pub fn insert_field(ty: Type, [inserted, base, position, len]: [u64; 4]) -> u64 {
    let (position, len) = field(ty, position, len);
    let mask = low_bits(len).unbounded_shl(position);
    base & !mask | inserted.unbounded_shl(position) & mask
}

/// `bfind`: the highest bit that differs from the sign, or the left shift that brings it to the top.
pub fn find_top_bit(ty: Type, as_shift: bool, value: u64) -> u64 {
    let magnitude = if ty.number(value) < 0 { !value } else { value };
    match ty.truncate(magnitude).checked_ilog2() {
        Some(bit) if as_shift => (ty.bits - 1 - bit).into(),
        Some(bit) => bit.into(),
        None => u64::MAX,
    }
}

/// `fns`: the `offset`th set bit of `mask`, counted up or down from `base`.
pub fn find_nth_set([mask, base, offset]: [u64; 3]) -> u64 {
    let (base, offset) = (base as u32 % 32, offset as i32);
    let is_set = |bit: &u32| mask >> bit & 1 != 0;
    let skipped = offset.unsigned_abs().saturating_sub(1) as usize;
    let found = match offset {
        0 => Some(base).filter(is_set),
        1.. => (base..32).filter(is_set).nth(skipped),
        _ => (0..=base).rev().filter(is_set).nth(skipped),
    };
    found.map_or(u64::MAX, u64::from)
}

/// A 32-bit shift count, clamped to 32 or taken modulo 32.
#[inline]
pub fn shift_count(is_clamped: bool, count: u64) -> u32 {
    if is_clamped { (count as u32).min(32) } else { count as u32 % 32 }
}

/// Two 32-bit values as one, the second on top.
#[inline]
pub fn join(low: u64, high: u64) -> u64 {
    high << 32 | u64::from(low as u32)
}

/// `lop3`: bit `4a + 2b + c` of `table`, at every position.
#[inline]
pub fn look_up_bits(table: u8, [a, b, c]: [u64; 3]) -> u64 {
    let entry = |index: u8| u64::from(table >> index & 1).wrapping_neg();
    let pick = |selector: u64, clear: u64, set: u64| clear ^ (selector & (clear ^ set));
    let by_c = |index: u8| pick(c, entry(index), entry(index + 1));
    pick(a, pick(b, by_c(0), by_c(2)), pick(b, by_c(4), by_c(6)))
}

/// `prmt`: each nibble of `selectors` picks one of eight bytes, or with its top bit, that byte's sign.
#[inline]
pub fn permute([a, b, selectors]: [u64; 3]) -> u64 {
    let bytes = join(a, b);
    let pick = |at: usize| {
        let selector = selectors >> (4 * at);
        let byte = (bytes >> (8 * (selector & 7))) as u8;
        if selector & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
    };
    u32::from_le_bytes(std::array::from_fn(pick)).into()
}

/// The selectors that each named mode of `prmt` stands for, by the low two bits of its operand.
pub const PERMUTE_MODES: [(&str, [u64; 4]); 6] = [
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

/// `dp4a` and `dp2a`: `c` plus the products of the parts of `a` with the low bytes of `b`.
pub fn dot_product(part: Type, byte: Type, [a, b, c]: [u64; 3]) -> u64 {
    (0..32 / part.bits).fold(c, |sum, at| {
        let product = part.number(a >> (at * part.bits)) * byte.number(b >> (at * 8));
        sum.wrapping_add(product as u64)
    })
}
