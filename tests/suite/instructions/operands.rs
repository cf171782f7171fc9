//! The values that instructions are tried on.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

const CASES: usize = 4096;
const COUNTS: [u64; 22] = [
    0,
    1,
    2,
    5,
    7,
    8,
    15,
    16,
    17,
    24,
    31,
    32,
    33,
    63,
    64,
    65,
    255,
    256,
    257,
    288,
    1 << 31,
    0xffff_ffff,
];

pub fn width(ty: &str) -> u32 {
    match ty {
        "pred" => 1,
        "count" | "f16x2" | "bf16x2" => 32,
        _ => ty.trim_start_matches(char::is_alphabetic).parse().unwrap(),
    }
}

/// Every combination of edge values if there is room, and else a choice of them; then edge values
/// mixed with random ones.
pub fn cases(types: &[String]) -> Vec<[u64; 4]> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let edges: Vec<_> = types.iter().map(|ty| edges(ty)).collect();
    let combinations: usize = edges.iter().map(Vec::len).product();
    let edge_cases = combinations.min(CASES * 3 / 4);
    let case = |index: usize| {
        let (mut operands, mut rest) = ([0; 4], index);
        for ((operand, ty), edges) in operands.iter_mut().zip(types).zip(&edges) {
            let [choice, bits] = [(); 2].map(|()| random.next_u64());
            *operand = if index < edge_cases && combinations == edge_cases {
                edges[rest % edges.len()]
            } else if index < edge_cases || choice % 4 == 0 {
                edges[bits as usize % edges.len()]
            } else {
                any(ty, bits, choice >> 2)
            };
            rest /= edges.len();
        }
        operands
    };
    (0..CASES).map(case).collect()
}

/// The bits of a float's fraction.
fn fraction(ty: &str) -> Option<u32> {
    let formats = [("bf16", 7), ("f16", 10), ("f32", 23), ("f64", 52)];
    formats.iter().find(|(name, _)| *name == ty).map(|&(_, bits)| bits)
}

fn any(ty: &str, bits: u64, choice: u64) -> u64 {
    let width = width(ty);
    let bits = bits >> (64 - width);
    match (ty, fraction(ty)) {
        ("count", _) => bits % 70,
        ("pred", _) => bits,
        // Exponents near 0, so that sums cancel and round.
        (_, Some(fraction)) if choice.is_multiple_of(2) => {
            let bias = (1 << (width - fraction - 2)) - 1;
            bits & (1 << (width - 1) | ((1 << fraction) - 1))
                | (bias - 2 + choice / 2 % 14) << fraction
        }
        (_, None) if choice.is_multiple_of(2) => bits >> (choice / 2 % u64::from(width)),
        _ => bits,
    }
}

fn edges(ty: &str) -> Vec<u64> {
    let width = width(ty);
    let positive = match (ty, fraction(ty)) {
        ("pred", _) => return vec![0, 1],
        ("count", _) => return COUNTS.to_vec(),
        ("f16x2" | "bf16x2", _) => {
            let halves = edges(ty.trim_end_matches("x2"));
            return halves
                .iter()
                .zip(halves.iter().rev())
                .map(|(low, high)| high << 16 | low)
                .collect();
        }
        (_, Some(fraction)) => float_edges(width, fraction),
        (_, None) => {
            let powers =
                [7, 8, 15, 16, 23, 24, 31, 32, 53, 63].into_iter().filter(|&bit| bit < width);
            let near = powers.flat_map(|bit| [(1 << bit) - 1, 1 << bit]);
            let positive = [0, 1, 2, 3, 10, (1 << 24) + 1, (1 << 53) + 1].into_iter().chain(near);
            let both = positive.flat_map(|value: u64| [value, value.wrapping_neg()]);
            return both.map(|value| value << (64 - width) >> (64 - width)).collect();
        }
    };
    positive.into_iter().flat_map(|bits| [bits, bits | 1 << (width - 1)]).collect()
}

fn float_edges(width: u32, fraction: u32) -> Vec<u64> {
    let (unit, infinity) = (1_u64 << fraction, (1_u64 << (width - 1)) - (1 << fraction));
    let (one, half) = (infinity >> 1 & infinity, unit / 2);
    let power = |exponent: i64| one.saturating_add_signed(exponent * unit as i64).min(infinity);
    let subnormal = [0, 1, half, unit - 1, unit];
    let ties = [power(-1), one - 1, one, one + 1, one + half, power(1) + half / 2];
    let ends_of_narrower_types = [-149, -126, -24, 8, 16, 31, 32, 63, 64].map(power);
    let largest = [power(-126).max(1) - 1, power(31) - 1, infinity - 1, infinity];
    let nans = [infinity + 1, infinity + half, infinity + unit - 3];
    [&subnormal[..], &ties, &ends_of_narrower_types, &largest, &nans].concat()
}
