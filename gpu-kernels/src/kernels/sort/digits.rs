//! Dividing a key into digits.
//!
//! A digit's *level* is its position, from 0 for the least significant. Level 0 has the lowest
//! `phase` bits, which may be none. Each other level has the next eight, or what is left.

use bytemuck::{Pod, Zeroable};

use super::Params;
use crate::intrinsics::warp::{WARP_SIZE, lane_id};
use crate::kernels::key::Key;
use crate::kernels::sample;
use crate::kernels::sort::tuning::{ALIGNED_DIGITS_MIN_BITS, RADIX, RADIX_BITS, RANGE_SAMPLE_ROWS};
use crate::{Monoid, Warp};

/// The levels of the widest key.
pub(super) const MAX_LEVELS: usize = levels::<u64>() as usize;

/// The levels of a key.
pub(super) const fn levels<K>() -> u32 {
    levels_of(size_of::<K>())
}

/// The levels of a key of so many bytes.
pub(super) const fn levels_of(key_bytes: usize) -> u32 {
    key_bytes as u32 + 1
}

/// The lowest bit of a level.
#[inline(always)]
pub(super) fn shift_of(phase: u32, level: u32) -> u32 {
    (phase + level * RADIX_BITS).saturating_sub(RADIX_BITS)
}

/// Takes one digit from keys.
#[repr(C, align(8))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Digit {
    shift: u32,
    /// A mask for a wide key. For a narrow one, the factor that drops the bits above the digit.
    operand: u32,
}

impl Digit {
    /// The digit at `level`, as far as it lies in `bits`. They start at a level.
    #[inline(always)]
    pub fn new<K>(bits: u64, phase: u32, level: u32) -> Self {
        let shift = shift_of(phase, level);
        let mask = (bits >> shift) as u32 & ((1 << (shift_of(phase, level + 1) - shift)) - 1);
        match mask.count_ones() {
            0 => Self::zeroed(),
            _ if size_of::<K>() == 8 => Self { shift, operand: mask },
            width => Self { shift: u32::BITS - width, operand: 1 << (u32::BITS - width - shift) },
        }
    }

    #[inline(always)]
    pub fn of<K: Key>(self, key: K) -> u32 {
        match size_of::<K>() {
            8 => (key.widen() >> self.shift) as u32 & self.operand,
            // A product runs beside the logic unit, which the ranking keeps full.
            _ => (key.widen() as u32).wrapping_mul(self.operand) >> self.shift,
        }
    }
}

/// A guess that all keys lie in a range which one digit, and those below it, tell apart. If they
/// do, higher digits need no pass even if they vary, as they do in small numbers of either sign.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub(super) struct KeyRange {
    /// The first key. The range may wrap past the last one. No lower digit has a bit set in this.
    pub origin: u64,
    pub phase: u32,
    /// The level of that digit.
    pub top: u32,
}

impl KeyRange {
    /// Guesses from a sample. Every warp of every block gets the same.
    ///
    /// # Safety
    /// The whole warp calls this, and may read the input.
    #[inline(always)]
    pub unsafe fn guess<K: Key>(warp: Warp, params: &Params) -> Self {
        let sign = 1 << (K::BITS - 1);
        let mut extremes = Greatest::IDENTITY;
        for row in 0..RANGE_SAMPLE_ROWS {
            let number = row * WARP_SIZE + lane_id();
            let key = sample::draw::<K>(params.input.keys.cast(), params.len, number);
            let key = key.encode(params.recoding).widen() & params.bits;
            let own = [!key, key, !(key ^ sign), key ^ sign];
            extremes = Greatest::combine(extremes, own.map(K::narrow));
        }
        let [a, b, c, d] = warp.reduce::<Greatest<K, 4>>(extremes).map(K::widen);
        let all = K::LAST.widen();
        Self::around(K::BITS, params.bits, [a ^ all, b], [c ^ all ^ sign, d ^ sign])
    }

    /// The range for a sample with these extremes, as unsigned and as signed numbers.
    #[inline(always)]
    fn around(key_bits: u32, bits: u64, unsigned: [u64; 2], signed: [u64; 2]) -> Self {
        let all = u64::MAX >> (u64::BITS - key_bits);
        let bit_len = |number: u64| u64::BITS - number.leading_zeros();
        let spread = |[least, greatest]: [u64; 2]| greatest.wrapping_sub(least) & all;
        let [least, spread] = match spread(signed) < spread(unsigned) {
            true => [signed[0], spread(signed)],
            false => [unsigned[0], spread(unsigned)],
        };

        // A finish gains from a full top digit. Short keys gain more from having no partial digit.
        let first_bit = bits.trailing_zeros() % u64::BITS;
        let whole_digits = |width: u32| match width > ALIGNED_DIGITS_MIN_BITS && first_bit == 0 {
            true => width,
            false => {
                first_bit + width.saturating_sub(first_bit).max(1).next_multiple_of(RADIX_BITS)
            }
        };
        // Either the sample's common prefix, or twice its spread, which leaves room for its tails.
        let by_prefix = whole_digits(bit_len(unsigned[0] ^ unsigned[1]));
        let by_spread = whole_digits(bit_len(spread) + 1);
        let width = by_prefix.min(by_spread);
        let (phase, top) = (width % RADIX_BITS, width / RADIX_BITS);
        if width >= key_bits {
            return Self { origin: 0, phase: first_bit % RADIX_BITS, top: key_bits / RADIX_BITS };
        }
        let origin = match by_spread <= by_prefix {
            true => least.wrapping_add(spread / 2).wrapping_sub(1 << (width - 1)),
            false => unsigned[0] >> width << width,
        };
        let shift = width - RADIX_BITS;
        Self { origin: (origin & all) >> shift << shift, phase, top }
    }

    /// Whether a key lies outside, given the bits that are set in its distance from the origin.
    #[inline(always)]
    pub fn is_beyond(self, distance: u64) -> bool {
        distance >> shift_of(self.phase, self.top) >= RADIX as u64
    }

    /// The top digit of the range's least key. Greater keys have the digits after it, in a cycle.
    #[inline(always)]
    pub fn first_digit<K: Key>(self) -> u32 {
        let shift = shift_of(self.phase, self.top);
        let wraps = (K::LAST.widen() - self.origin) >> shift < RADIX as u64 - 1;
        if wraps { 0 } else { (self.origin >> shift) as u32 % RADIX as u32 }
    }
}

/// The greatest key in each of `N` slots.
pub(super) struct Greatest<K, const N: usize>(core::marker::PhantomData<K>);

impl<K: Key, const N: usize> Monoid for Greatest<K, N> {
    type Item = [K; N];
    const IDENTITY: [K; N] = [K::FIRST; N];
    const COMMUTATIVE: bool = true;

    #[inline(always)]
    fn combine(a: [K; N], b: [K; N]) -> [K; N] {
        core::array::from_fn(|slot| a[slot].max(b[slot]))
    }
}
