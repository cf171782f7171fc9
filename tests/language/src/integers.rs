//! Operators, casts and methods of integers.

#![allow(clippy::unnecessary_cast, reason = "the table serves every type")]

macro_rules! integers {
    ($($kernel:ident: $integer:ty),*) => {$(
        table!($kernel(a, b, c: $integer) -> u64 {
            a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b).wrapping_add(c),
            a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_neg(),
            a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b),
            a.checked_div(b), a.checked_rem(b), a / 7, a % 10, a / 16, a % 16,
            a.checked_div_euclid(b), a.checked_rem_euclid(b),
            a.wrapping_shl(c as u32), a.wrapping_shr(c as u32),
            a.unbounded_shl(c as u8 as u32), a.unbounded_shr(c as u8 as u32), a >> 3 & 15,
            a.rotate_left(c as u32), a.rotate_right(c as u32), a.rotate_left(5),
            a.count_ones(), a.leading_zeros(), a.trailing_zeros(), a.leading_ones(),
            a.swap_bytes(), a.reverse_bits(), !a & b | a ^ c,
            a.wrapping_pow(c as u8 as u32), a.checked_ilog2(), a.checked_ilog10(), a.max(0).isqrt(),
            a.min(b), a.max(b), a.clamp(b.min(c), b.max(c)), a.cmp(&b), a.abs_diff(b), a.midpoint(b),
            a as u8, a as i8, a as i16, a as u32, a as i64, a as i128, a as f32, a as f64,
        });
    )*};
}

integers!(of_u8: u8, of_i8: i8, of_u16: u16, of_i16: i16, of_u32: u32, of_i32: i32);
integers!(of_u64: u64, of_i64: i64, of_u128: u128, of_i128: i128);
