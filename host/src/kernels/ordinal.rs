//! An element's place in ascending order, for turning comparisons into ranges of keys.

use bytemuck::must_cast;
use warpwise_kernels::__private::key::{Interval, Key};

use super::element::{Bits, Element};

/// The element with this key.
pub fn item<T: Element>(key: u64) -> T {
    must_cast(Bits::<T>::narrow(key).decode(T::DESCRIPTION.ascending))
}

/// The keys below this are those of numbers, and any others those of NaNs.
pub fn numbers<T: Element>() -> u128 {
    let element = T::DESCRIPTION;
    u128::from(must_cast::<T, Bits<T>>(element.greatest).encode(element.ascending).widen()) + 1
}

/// How many numbers there are for which `is_below` holds. It holds for the least ones only.
pub fn count<T: Element>(is_below: impl Fn(T) -> bool) -> u128 {
    let (mut first, mut end) = (0, numbers::<T>());
    while first < end {
        let middle = first.midpoint(end);
        if is_below(item(middle as u64)) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    first
}

/// The elements with keys from `first` up to `end`, or with `is_inverted` all others.
pub fn interval<T: Element>(first: u128, end: u128, is_inverted: bool) -> Interval {
    let recoding = T::DESCRIPTION.ascending;
    match end.checked_sub(first + 1) {
        Some(width) => Interval {
            recoding,
            first: first as u64,
            width: width as u64,
            is_inverted: is_inverted.into(),
        },
        None => {
            Interval { recoding, first: 0, width: u64::MAX, is_inverted: (!is_inverted).into() }
        }
    }
}
