//! What results mean, as plain loops that share nothing with the kernels.

use std::cmp::Ordering;

use bytemuck::Pod;
use rand::RngExt;
use rand::rngs::SmallRng;
use warpwise::{Element, Order, bf16, f16};

pub trait Item: Element {
    const LEAST: Self;
    const GREATEST: Self;

    fn plus(self, other: Self) -> Self;
    fn is_nan(self) -> bool;
    /// Ascending order. NaNs that differ are in no promised order, and compare equal here.
    fn order(self, other: Self) -> Ordering;
    /// A value whose sums are exact in any grouping: any integer, or a small whole float.
    fn summand(rng: &mut SmallRng) -> Self;
    /// Any bits, with the edge cases common. NaNs only if asked for.
    fn any(rng: &mut SmallRng, nans: bool) -> Self;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Item for $type {
            const LEAST: Self = Self::MIN;
            const GREATEST: Self = Self::MAX;

            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            fn is_nan(self) -> bool {
                false
            }
            fn order(self, other: Self) -> Ordering {
                self.cmp(&other)
            }
            fn summand(rng: &mut SmallRng) -> Self {
                rng.random()
            }
            fn any(rng: &mut SmallRng, _: bool) -> Self {
                let edges = [Self::MIN, Self::MAX, 0, 1, !0];
                edges.get(rng.random_range(0..64)).copied().unwrap_or_else(|| rng.random())
            }
        }
    )*};
}

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl Item for $type {
            const LEAST: Self = Self::NEG_INFINITY;
            const GREATEST: Self = Self::INFINITY;

            fn plus(self, other: Self) -> Self {
                self + other
            }
            fn is_nan(self) -> bool {
                self.is_nan()
            }
            fn order(self, other: Self) -> Ordering {
                match (self.is_nan(), other.is_nan()) {
                    (false, false) => self.total_cmp(&other),
                    (first, second) => first.cmp(&second),
                }
            }
            fn summand(rng: &mut SmallRng) -> Self {
                rng.random_range(-8i8..=8).into()
            }
            fn any(rng: &mut SmallRng, nans: bool) -> Self {
                let edges = [Self::LEAST, Self::GREATEST, 0i8.into(), -Self::from(0i8), Self::NAN, -Self::NAN];
                let edge = edges.get(rng.random_range(0..64)).copied();
                let item = edge.unwrap_or_else(|| Self::from_bits(rng.random()));
                if item.is_nan() && !nans { 1i8.into() } else { item }
            }
        }
    )*};
}

integers!(u8, i8, u16, i16, u32, i32, u64, i64);
floats!(f16, bf16, f32, f64);

pub fn min<T: Item>(earlier: T, later: T) -> T {
    if later.is_nan() || (!earlier.is_nan() && later.order(earlier).is_lt()) {
        later
    } else {
        earlier
    }
}

pub fn max<T: Item>(earlier: T, later: T) -> T {
    if later.order(earlier).is_gt() { later } else { earlier }
}

/// `initial`, then its fold with each prefix: the exclusive scan, and from index 1 the inclusive.
pub fn folds<T: Copy, U: Copy>(items: &[T], initial: U, combine: impl Fn(U, T) -> U) -> Vec<U> {
    let mut folds = vec![initial];
    for &item in items {
        folds.push(combine(folds[folds.len() - 1], item));
    }
    folds
}

pub fn compare<T: Item>(a: T, b: T, order: Order) -> Ordering {
    match order {
        Order::Ascending => a.order(b),
        Order::Descending => b.order(a),
    }
}

pub fn argsort<T: Item>(keys: &[T], order: Order) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..keys.len()).collect();
    indices.sort_by(|&a, &b| compare(keys[a], keys[b], order));
    indices
}

pub fn gather<T: Copy>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index]).collect()
}

/// The flat indices of each line of an array of this `outer × len × inner` shape.
pub fn lines([outer, len, inner]: [usize; 3]) -> Vec<Vec<usize>> {
    let line =
        |line: usize| (0..len).map(move |at| (line / inner * len + at) * inner + line % inner);
    (0..outer * inner).map(|number| line(number).collect()).collect()
}

/// The array of what `work` makes of each line. It gives `results` of each.
pub fn along<T: Copy, U: Pod>(
    items: &[T],
    shape @ [outer, _, inner]: [usize; 3],
    results: usize,
    work: impl Fn(&[T]) -> Vec<U>,
) -> Vec<U> {
    let mut output = vec![U::zeroed(); outer * results * inner];
    for (line, places) in lines(shape).iter().zip(lines([outer, results, inner])) {
        places
            .into_iter()
            .zip(work(&gather(items, line)))
            .for_each(|(place, result)| output[place] = result);
    }
    output
}

/// Keys with many ties, both zeros and one kind of NaN, whose stable order is fully promised.
pub fn keys<T: Item>(len: usize, distinct: usize) -> Vec<T> {
    let mut pool = crate::support::random(distinct, |rng| T::any(rng, true));
    if let Some(&nan) = pool.iter().find(|key| key.is_nan()) {
        pool.iter_mut().filter(|key| key.is_nan()).for_each(|key| *key = nan);
    }
    crate::support::random(len, |rng| pool[rng.random_range(0..distinct)])
}

/// Offsets for segments of these lengths, after `before` items.
pub fn offsets(before: usize, lens: &[usize]) -> Vec<usize> {
    folds(lens, before, |end, len| end + len)
}
