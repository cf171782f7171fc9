//! The operators that a scan or a reduction can apply.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;
use warpwise_kernels::__private::conversion::{Conversion, Unchanged, Widen};
use warpwise_kernels::__private::key::Recoding;
use warpwise_kernels::__private::reduce::entry::Reduce;
use warpwise_kernels::__private::scan::entry::Scan;
use warpwise_kernels::{Monoid, OperatorKernels, SegmentedKernels};

use super::element::Element;
use super::table::{Builtin, SegmentKernels};
use super::typed::Typed;

/// An associative operator on items of type `T`: [`Sum`], [`WideningSum`], [`Min`], [`Max`] or a
/// [`Custom`] one.
pub trait Operator<T>: Sealed {
    /// The type of a scan's output items.
    type Output: Pod;
    /// The result of a reduction: `Output`, or an `Option` of it where no input has no result.
    type Reduced;

    #[doc(hidden)]
    type __Monoid: Monoid;
    #[doc(hidden)]
    type __Conversion: Conversion<<Self::__Monoid as Monoid>::Item>;
    #[doc(hidden)]
    fn recipe(&self) -> Recipe<Self::__Monoid, Self::__Conversion, Self::Output>;
    /// `result` is `None` if there was nothing to combine.
    #[doc(hidden)]
    fn reduced(result: Option<Self::Output>) -> Self::Reduced;
}

/// An [`Operator`] that also works on segments: any built-in one, or a [`Custom`] one that
/// [`warpwise_kernels::segmented_kernels!`] names.
pub trait SegmentedOperator<T>: Operator<T> {
    #[doc(hidden)]
    fn segment_kernels(&self) -> SegmentKernels<Self::__Monoid, Self::__Conversion>;
}

/// Not exported, which seals [`Operator`].
pub trait Sealed: Send + Sync + Unpin {}

/// How to run an operator as the monoid `M` with the conversion `C`. Its results have type `U`.
pub struct Recipe<M, C, U> {
    pub(crate) scan: Typed<Scan<M, C>>,
    pub(crate) reduce: Typed<Reduce<M, C>>,
    pub(crate) conversion: C,
    pub(crate) identity: U,
    /// What stands for no items in the output. It differs for float sums, whose identity is -0.0.
    pub(crate) nothing: U,
}

impl<M: Builtin<C>, C, U> Recipe<M, C, U> {
    fn shipped(conversion: C, identity: U, nothing: U) -> Self {
        Self { scan: M::kernel(), reduce: M::kernel(), conversion, identity, nothing }
    }
}

/// Addition. Integers wrap. Floats give the same bits on every run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum;

/// Addition of `u32` into `u64`, or of `i32` into `i64`.
#[derive(Clone, Copy, Debug, Default)]
pub struct WideningSum;

/// The least item. -0.0 is less than +0.0. If there are NaNs, the result is one of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Min;

/// The greatest item. -0.0 is less than +0.0. If there are NaNs, the result is one of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Max;

impl Sealed for Sum {}

impl<T: Element> Operator<T> for Sum {
    type Output = T;
    type Reduced = T;
    type __Monoid = T::__Sum;
    type __Conversion = Unchanged;

    fn recipe(&self) -> Recipe<T::__Sum, Unchanged, T> {
        Recipe::shipped(Unchanged, T::DESCRIPTION.sum_identity, T::zeroed())
    }

    fn reduced(result: Option<T>) -> T {
        result.unwrap_or(T::zeroed())
    }
}

impl<T: Element> SegmentedOperator<T> for Sum {
    fn segment_kernels(&self) -> SegmentKernels<Self::__Monoid, Self::__Conversion> {
        SegmentKernels::shipped()
    }
}

impl Sealed for WideningSum {}

macro_rules! widening_sum {
    ($narrow:ty => $wide:ty, $widen:expr) => {
        impl Operator<$narrow> for WideningSum {
            type Output = $wide;
            type Reduced = $wide;
            type __Monoid = warpwise_kernels::Sum<u64>;
            type __Conversion = Widen;

            fn recipe(&self) -> Recipe<Self::__Monoid, Widen, $wide> {
                Recipe::shipped($widen, 0, 0)
            }

            fn reduced(result: Option<$wide>) -> $wide {
                result.unwrap_or(0)
            }
        }

        impl SegmentedOperator<$narrow> for WideningSum {
            fn segment_kernels(&self) -> SegmentKernels<Self::__Monoid, Self::__Conversion> {
                SegmentKernels::shipped()
            }
        }
    };
}

widening_sum!(u32 => u64, Widen::UNSIGNED);
widening_sum!(i32 => i64, Widen::SIGNED);

/// Both extremes are the greatest key, under an order that puts NaNs last.
macro_rules! extreme {
    ($operator:ty, $identity:ident $(, $reverse:ident)?) => {
        impl Sealed for $operator {}

        impl<T: Element> Operator<T> for $operator {
            type Output = T;
            type Reduced = Option<T>;
            type __Monoid = T::__Max;
            type __Conversion = Recoding;

            fn recipe(&self) -> Recipe<T::__Max, Recoding, T> {
                let element = T::DESCRIPTION;
                let identity = element.$identity;
                Recipe::shipped(element.ascending$(.$reverse())?, identity, identity)
            }

            fn reduced(result: Option<T>) -> Option<T> {
                result
            }
        }

        impl<T: Element> SegmentedOperator<T> for $operator {
            fn segment_kernels(&self) -> SegmentKernels<Self::__Monoid, Self::__Conversion> {
                SegmentKernels::shipped()
            }
        }
    };
}

extreme!(Max, least);
extreme!(Min, greatest, reversed_numbers);

/// An operator of your own: a [`warpwise_kernels::Monoid`], compiled to PTX.
pub struct Custom<M> {
    ptx: &'static str,
    monoid: PhantomData<fn() -> M>,
}

impl<M: OperatorKernels> Custom<M> {
    /// The operator whose kernels [`warpwise_kernels::operator_kernels!`] put in `ptx`.
    ///
    /// # Safety
    /// `ptx` is a build of the crate that defines `M`, as that is now. Any release of
    /// `warpwise-kernels` may have built it: a plan refuses one that is too new.
    pub const unsafe fn from_ptx(ptx: &'static str) -> Self {
        Self { ptx, monoid: PhantomData }
    }
}

impl<M> Sealed for Custom<M> {}

impl<M: OperatorKernels> Operator<M::Item> for Custom<M> {
    type Output = M::Item;
    type Reduced = M::Item;
    type __Monoid = M;
    type __Conversion = Unchanged;

    fn recipe(&self) -> Recipe<M, Unchanged, M::Item> {
        // SAFETY: `OperatorKernels` vouches for the names, and `from_ptx` for the text.
        let (scan, reduce) =
            unsafe { (Typed::new(M::SCAN, self.ptx), Typed::new(M::REDUCE, self.ptx)) };
        Recipe { scan, reduce, conversion: Unchanged, identity: M::IDENTITY, nothing: M::IDENTITY }
    }

    fn reduced(result: Option<M::Item>) -> M::Item {
        result.unwrap_or(M::IDENTITY)
    }
}

impl<M: SegmentedKernels> SegmentedOperator<M::Item> for Custom<M> {
    fn segment_kernels(&self) -> SegmentKernels<M, Unchanged> {
        // SAFETY: `SegmentedKernels` vouches for the names, and `from_ptx` for the text.
        unsafe {
            SegmentKernels {
                scan: Typed::new(M::SEGMENTED_SCAN, self.ptx),
                reduce: Typed::new(M::SEGMENTED_REDUCE, self.ptx),
                by_u32: Typed::new(M::BY_U32, self.ptx),
                by_u64: Typed::new(M::BY_U64, self.ptx),
            }
        }
    }
}

impl<M> Clone for Custom<M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Custom<M> {}

impl<M> fmt::Debug for Custom<M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Custom<{}>", std::any::type_name::<M>())
    }
}
