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
    /// What is combined: 4 to 64 bytes, aligned to at least 4.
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

/// The larger of two unsigned integers. A `Recoding` makes it the minimum or maximum of any type.
pub struct Max<T>(PhantomData<T>);

macro_rules! commutative {
    ($($operator:ident<$item:ty>: $identity:expr, $combine:path;)*) => {$(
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

commutative! {
    Sum<u32>: 0, u32::wrapping_add;
    Sum<u64>: 0, u64::wrapping_add;
    // Adding +0.0 would turn -0.0 into +0.0.
    Sum<f32>: -0.0, core::ops::Add::add;
    Sum<f64>: -0.0, core::ops::Add::add;
    Max<u32>: 0, Ord::max;
    Max<u64>: 0, Ord::max;
}
