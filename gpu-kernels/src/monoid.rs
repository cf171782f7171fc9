//! Associative operators.

use core::marker::PhantomData;

use bytemuck::Pod;

/// An associative operator with an identity.
///
/// Kernels pass the earlier item on the left, and pass only input items, the identity and results
/// of `combine`.
///
/// ```
/// use warpwise_kernels::Monoid;
///
/// /// Composes the steps `x -> a * x + b`, which solves a linear recurrence.
/// struct Recurrence;
///
/// impl Monoid for Recurrence {
///     type Item = [f32; 2];
///     const IDENTITY: [f32; 2] = [1.0, 0.0];
///
///     fn combine([a, b]: [f32; 2], [c, d]: [f32; 2]) -> [f32; 2] {
///         [a * c, b * c + d]
///     }
/// }
///
/// assert_eq!(Recurrence::combine([2.0, 1.0], [3.0, 4.0]), [6.0, 7.0]);
/// ```
pub trait Monoid {
    /// What is combined. For a whole device, it is 4 to 64 bytes and aligned to at least 4.
    type Item: Pod;
    /// The item that leaves any other unchanged, on either side.
    const IDENTITY: Self::Item;
    /// Whether the operands may be swapped. Saying so makes a reduction a little faster.
    const COMMUTATIVE: bool = false;

    /// Joins two neighbouring results.
    fn combine(earlier: Self::Item, later: Self::Item) -> Self::Item;
}

/// Addition. Integers wrap.
pub struct Sum<T>(PhantomData<T>);

/// The least item. -0.0 is less than +0.0, and a NaN spreads.
pub struct Min<T>(PhantomData<T>);

/// The greatest item. -0.0 is less than +0.0, and a NaN spreads.
pub struct Max<T>(PhantomData<T>);

macro_rules! commutative {
    ($($operator:ident<$item:ty>: $identity:expr, $combine:expr;)*) => {$(
        impl Monoid for $operator<$item> {
            type Item = $item;
            const IDENTITY: $item = $identity;
            const COMMUTATIVE: bool = true;

            #[inline(always)]
            fn combine(earlier: $item, later: $item) -> $item {
                $combine(earlier, later)
            }
        }
    )*};
}

macro_rules! integers {
    ($($item:ty)*) => {$(
        commutative! {
            Sum<$item>: 0, <$item>::wrapping_add;
            Min<$item>: <$item>::MAX, Ord::min;
            Max<$item>: <$item>::MIN, Ord::max;
        }
    )*};
}

macro_rules! floats {
    ($($item:ident)*) => {$(
        commutative! {
            // Adding +0.0 would turn -0.0 into +0.0.
            Sum<$item>: -0.0, core::ops::Add::add;
            Min<$item>: $item::INFINITY, |a: $item, b: $item| {
                if a.is_nan() || !b.is_nan() && a.total_cmp(&b).is_lt() { a } else { b }
            };
            Max<$item>: $item::NEG_INFINITY, |a: $item, b: $item| {
                if a.is_nan() || !b.is_nan() && a.total_cmp(&b).is_gt() { a } else { b }
            };
        }
    )*};
}

integers!(u32 i32 u64 i64);
floats!(f32 f64);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn float_extremes_order_the_zeros_and_spread_nans_from_either_side() {
        for [a, b] in [[-0.0, 0.0], [0.0, -0.0]] {
            assert!(Min::<f32>::combine(a, b).is_sign_negative());
            assert!(Max::<f32>::combine(a, b).is_sign_positive());
        }
        for [a, b] in [[f64::NAN, 1.0], [1.0, f64::NAN], [-f64::NAN, 1.0], [1.0, -f64::NAN]] {
            assert!(Min::<f64>::combine(a, b).is_nan() && Max::<f64>::combine(a, b).is_nan());
        }
    }
}
