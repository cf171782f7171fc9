//! What a selection can ask of each item.

use std::fmt;

use warpwise_kernels::__private::key::Interval;
use warpwise_kernels::__private::select::Passing;
use warpwise_kernels::__private::select::entry::Select;
use warpwise_kernels::PredicateKernel;

use super::pipeline::{Kernel, kernel};
use crate::kernels::{Element, Typed, ordinal};

/// A test of items of type `T`: a [`Comparison`], or a [`CustomCondition`].
pub trait Condition<T>: Sealed {
    #[doc(hidden)]
    fn recipe(&self) -> Kernel<T>;
}

/// Not exported, which seals [`Condition`].
pub trait Sealed {}

/// A comparison of each item with a value, as Rust's operators make it: the two zeros are equal,
/// and only `NotEqual` holds of a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Comparison<T> {
    /// `item < value`
    Less(T),
    /// `item <= value`
    LessOrEqual(T),
    /// `item == value`
    Equal(T),
    /// `item != value`
    NotEqual(T),
    /// `item >= value`
    GreaterOrEqual(T),
    /// `item > value`
    Greater(T),
}

impl<T> Sealed for Comparison<T> {}

impl<T: Element> Condition<T> for Comparison<T> {
    fn recipe(&self) -> Kernel<T> {
        let first_where = |holds: &dyn Fn(T) -> bool| ordinal::count(|item: T| !holds(item));
        let (first, end) = match *self {
            Self::Less(value) => (0, ordinal::count(|item: T| item < value)),
            Self::LessOrEqual(value) => (0, ordinal::count(|item: T| item <= value)),
            Self::Equal(value) | Self::NotEqual(value) => {
                (first_where(&|item| item >= value), ordinal::count(|item: T| item <= value))
            }
            Self::GreaterOrEqual(value) => {
                (first_where(&|item| item >= value), ordinal::numbers::<T>())
            }
            Self::Greater(value) => (first_where(&|item| item > value), ordinal::numbers::<T>()),
        };
        let interval = ordinal::interval::<T>(first, end, matches!(self, Self::NotEqual(_)));
        kernel::<T, Interval>().bind_counted(interval)
    }
}

/// A condition of your own: a [`warpwise_kernels::Predicate`], compiled to PTX.
#[derive(Clone, Copy)]
pub struct CustomCondition<P> {
    ptx: &'static str,
    predicate: P,
}

impl<P: PredicateKernel> CustomCondition<P> {
    /// The condition whose kernel [`warpwise_kernels::predicate_kernel!`] put in `ptx`.
    ///
    /// # Safety
    /// `ptx` is a build of the crate that defines `P`, as that is now. Any release of
    /// `warpwise-kernels` may have built it: a plan refuses one that is too new.
    pub const unsafe fn from_ptx(ptx: &'static str, predicate: P) -> Self {
        Self { ptx, predicate }
    }
}

impl<P> Sealed for CustomCondition<P> {}

impl<P: PredicateKernel> Condition<P::Item> for CustomCondition<P> {
    fn recipe(&self) -> Kernel<P::Item> {
        // SAFETY: `PredicateKernel` vouches for the name, and `from_ptx` for the text.
        let kernel: Typed<Select<P::Item, Passing<P>>> = unsafe { Typed::new(P::SELECT, self.ptx) };
        kernel.bind_counted(Passing(self.predicate))
    }
}

impl<P> fmt::Debug for CustomCondition<P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "CustomCondition<{}>", std::any::type_name::<P>())
    }
}
