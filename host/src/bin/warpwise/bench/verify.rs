//! Judging a sort's result, in passes that run side by side and read memory in order.

use rayon::prelude::*;
use warpwise::Element;

use super::keys::mix;
use super::race::Contestant;
use crate::values::{Dtype, Number};

/// Whether `keys` are in that contestant's order, equal ones by their `indices`, and are the input
/// with that [`fingerprint`]. Keys alone have no indices.
pub fn is_sorted_input<T: Number>(
    who: Contestant,
    keys: &[T],
    indices: &[u32],
    input: u64,
) -> bool {
    let is_in_order = keys.par_windows(2).enumerate().all(|(at, two)| {
        (rank(who, two[0]), indices.get(at)) <= (rank(who, two[1]), indices.get(at + 1))
    });
    is_in_order && fingerprint(keys, indices) == input
}

/// A hash of the keys, each with its value if there are any, that ignores their order.
pub fn fingerprint<T: Element>(keys: &[T], values: &[u32]) -> u64 {
    let hashes = keys.par_iter().enumerate().map(|(at, &key)| {
        let hash = mix(bits(key));
        values.get(at).map_or(hash, |&value| mix(hash ^ u64::from(value)))
    });
    hashes.reduce(|| 0, u64::wrapping_add)
}

/// The key's bits at the top of a word, so that every type has its sign in one place.
fn bits<T: Element>(key: T) -> u64 {
    let mut bytes = [0; size_of::<u64>()];
    bytes[size_of::<u64>() - size_of::<T>()..].copy_from_slice(bytemuck::bytes_of(&key));
    u64::from_le_bytes(bytes)
}

const SIGN: u64 = 1 << 63;

/// An integer that is in order where the keys are, and equal where they count as equal.
fn rank<T: Number>(who: Contestant, key: T) -> u64 {
    match T::DTYPE {
        Dtype::U32 | Dtype::U64 => bits(key),
        Dtype::I32 | Dtype::I64 => bits(key) ^ SIGN,
        Dtype::F16 => float_rank(who, bits(key), bits(warpwise::f16::NEG_INFINITY)),
        Dtype::F32 => float_rank(who, bits(key), bits(f32::NEG_INFINITY)),
        Dtype::F64 => float_rank(who, bits(key), bits(f64::NEG_INFINITY)),
    }
}

fn float_rank(who: Contestant, bits: u64, negative_infinity: u64) -> u64 {
    // The total order of IEEE 754: negative NaNs, -inf, -0.0, +0.0, +inf, positive NaNs.
    let total = |bits: u64| if bits & SIGN == 0 { bits | SIGN } else { !bits };
    match who {
        // The negative NaNs wrap round to the end.
        Contestant::Warpwise => total(bits).wrapping_sub(total(negative_infinity)),
        // -0.0 counts as +0.0.
        Contestant::Cub => total(if bits == SIGN { 0 } else { bits }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Contestant::{Cub, Warpwise};

    fn accepts_keys<T: Number>(who: Contestant, input: &[T], keys: &[T]) -> bool {
        is_sorted_input(who, keys, &[], fingerprint(input, &[]))
    }

    fn accepts_pairs<T: Number>(who: Contestant, input: &[T], keys: &[T], indices: &[u32]) -> bool {
        let unsorted: Vec<u32> = (0..input.len() as u32).collect();
        is_sorted_input(who, keys, indices, fingerprint(input, &unsorted))
    }

    fn accepts_order<T: Number>(who: Contestant, input: &[T], indices: &[u32]) -> bool {
        let keys: Vec<T> = indices.iter().map(|&index| input[index as usize]).collect();
        accepts_pairs(who, input, &keys, indices)
    }

    #[test]
    fn a_wrong_order_is_rejected() {
        for who in [Warpwise, Cub] {
            assert!(accepts_keys(who, &[5, -1, 0], &[-1, 0, 5]));
            assert!(!accepts_keys(who, &[5, -1, 0], &[0, 5, -1]));
            assert!(accepts_order(who, &[u64::MAX, 1], &[1, 0]));
            assert!(!accepts_order(who, &[u64::MAX, 1], &[0, 1]));
        }
    }

    #[test]
    fn an_unstable_order_is_rejected() {
        for who in [Warpwise, Cub] {
            assert!(accepts_order(who, &[7u32, 2, 7], &[1, 0, 2]));
            assert!(!accepts_order(who, &[7u32, 2, 7], &[1, 2, 0]));
        }
    }

    #[test]
    fn a_changed_key_or_value_is_rejected() {
        for who in [Warpwise, Cub] {
            assert!(!accepts_keys(who, &[3u64, 1, 2], &[1, 2, 4]));
            assert!(!accepts_keys(who, &[1u32, 2, 3], &[2, 2, 2]));
            assert!(!accepts_keys(who, &[-0.0f32], &[0.0]));
            assert!(!accepts_pairs(who, &[3u32, 1], &[1, 4], &[1, 0]));
            assert!(!accepts_pairs(who, &[3u32, 1], &[1, 3], &[0, 1]));
            assert!(!accepts_pairs(who, &[3u32, 3], &[3, 3], &[0, 0]));
        }
    }

    #[test]
    fn each_side_has_its_own_order_of_zeros_and_nans() {
        fn check<T: Number>(input: &[T]) {
            let (ours, cubs) = ([4, 5, 2, 1, 6, 0, 3], [3, 4, 5, 1, 2, 6, 0]);
            assert!(accepts_order(Warpwise, input, &ours) && !accepts_order(Cub, input, &ours));
            assert!(accepts_order(Cub, input, &cubs) && !accepts_order(Warpwise, input, &cubs));
            assert!(!accepts_order(Warpwise, input, &[4, 5, 1, 2, 6, 0, 3]));
            assert!(!accepts_order(Cub, input, &[3, 4, 5, 2, 1, 6, 0]));
        }
        check(&[f32::NAN, 0.0, -0.0, -f32::NAN, -f32::INFINITY, -1.0, f32::INFINITY]);
        check(&[f64::NAN, 0.0, -0.0, -f64::NAN, -f64::INFINITY, -1.0, f64::INFINITY]);
    }
}
