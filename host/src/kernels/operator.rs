//! The operators that a scan or a reduction can apply.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use half::{bf16, f16};
use warpwise_kernels::__private::conversion::{Conversion, FromHalf, Unchanged, Widen};
use warpwise_kernels::__private::half::Half;
use warpwise_kernels::__private::reduce::entry::Reduce;
use warpwise_kernels::__private::scan::entry::Scan;
use warpwise_kernels::{Monoid, OperatorKernels, SegmentedKernels};

use super::element::Element;
use super::table::{AxisKernels, Builtin, SegmentKernels};
use super::typed::Typed;

/// An associative operator on items of type `T`: [`Sum`], [`WideningSum`], [`Min`], [`Max`] or a
/// [`Custom`] one.
pub trait Operator<T>: Sealed {
    /// The type of a scan's output items.
    type Output: Pod;
    /// The result of a reduction: `Output`, or an `Option` of it where no input has no result.
    type Reduced;

    /// The half float, if any, whose results are combined in `f32`, and rounded to it.
    #[doc(hidden)]
    const __ROUNDS_TO: Half = Half::NO_FLOAT;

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

/// An [`Operator`] that also works along an axis: any built-in one.
pub trait AxisOperator<T>: Operator<T> {
    #[doc(hidden)]
    fn axis_kernels(&self) -> AxisKernels;
}

/// What the kernels of an operator combine.
pub type Item<T, O> = <<O as Operator<T>>::__Monoid as Monoid>::Item;

/// Gives a built-in operator its kernels for segments and for an axis.
macro_rules! builtin {
    ([$($generics:tt)*] $operator:ty, $item:ty) => {
        impl<$($generics)*> SegmentedOperator<$item> for $operator {
            fn segment_kernels(&self) -> SegmentKernels<Self::__Monoid, Self::__Conversion> {
                SegmentKernels::shipped()
            }
        }

        impl<$($generics)*> AxisOperator<$item> for $operator {
            fn axis_kernels(&self) -> AxisKernels {
                AxisKernels::shipped::<Self::__Monoid, _>(Operator::<$item>::recipe(self).conversion)
            }
        }
    };
}

/// Not exported, which seals [`Operator`].
pub trait Sealed: Copy + Send + Sync + Unpin {}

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

/// Addition. Integers wrap. Floats give the same bits on every run. Half floats are summed in `f32`,
/// and each result is rounded once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum;

/// Addition of narrower integers into `u64` or `i64`, or of half floats into `f32`.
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
    type __Conversion = T::__ToSum;
    const __ROUNDS_TO: Half = if size_of::<T>() == size_of::<f16>() {
        T::DESCRIPTION.format.float
    } else {
        Half::NO_FLOAT
    };

    fn recipe(&self) -> Recipe<T::__Sum, T::__ToSum, T> {
        Recipe::shipped(T::DESCRIPTION.to_sum, T::DESCRIPTION.sum_identity, T::zeroed())
    }

    fn reduced(result: Option<T>) -> T {
        result.unwrap_or(T::zeroed())
    }
}

builtin!([T: Element] Sum, T);

impl Sealed for WideningSum {}

macro_rules! widening_sums {
    ($($narrow:ty => $wide:ty as $summand:ty, $zero:literal: $conversion:ty = $widen:expr;)*) => {$(
        impl Operator<$narrow> for WideningSum {
            type Output = $wide;
            type Reduced = $wide;
            type __Monoid = warpwise_kernels::Sum<$summand>;
            type __Conversion = $conversion;

            fn recipe(&self) -> Recipe<Self::__Monoid, $conversion, $wide> {
                Recipe::shipped($widen, $zero, Zeroable::zeroed())
            }

            fn reduced(result: Option<$wide>) -> $wide {
                result.unwrap_or_default()
            }
        }

        builtin!([] WideningSum, $narrow);
    )*};
}

widening_sums! {
    u8 => u64 as u64, 0: Widen<u8> = Widen::UNSIGNED;
    i8 => i64 as u64, 0: Widen<u8> = Widen::SIGNED;
    u16 => u64 as u64, 0: Widen<u16> = Widen::UNSIGNED;
    i16 => i64 as u64, 0: Widen<u16> = Widen::SIGNED;
    u32 => u64 as u64, 0: Widen<u32> = Widen::UNSIGNED;
    i32 => i64 as u64, 0: Widen<u32> = Widen::SIGNED;
    f16 => f32 as f32, -0.0: FromHalf<f32> = FromHalf::new(Half::F16);
    bf16 => f32 as f32, -0.0: FromHalf<f32> = FromHalf::new(Half::BF16);
}

/// Both extremes are the greatest key, under an order that puts NaNs last.
macro_rules! extreme {
    ($operator:ty, $identity:ident $(, $reverse:ident)?) => {
        impl Sealed for $operator {}

        impl<T: Element> Operator<T> for $operator {
            type Output = T;
            type Reduced = Option<T>;
            type __Monoid = T::__Max;
            type __Conversion = T::__ToMax;

            fn recipe(&self) -> Recipe<T::__Max, T::__ToMax, T> {
                let element = T::DESCRIPTION;
                let identity = element.$identity;
                Recipe::shipped((element.to_max)(element.ascending$(.$reverse())?), identity, identity)
            }

            fn reduced(result: Option<T>) -> Option<T> {
                result
            }
        }

        builtin!([T: Element] $operator, T);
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
                tiny_scan: None,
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
