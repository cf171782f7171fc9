//! The operators that a scan or a reduction can apply.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, bytes_of};
use warpwise_kernels::conversion::Widen;
use warpwise_kernels::{OperatorKernels, SegmentedKernels};

use crate::Element;
use crate::ptx::{self, Kernel, Kernels, SegmentKernels};

/// An associative operator on items of type `T`: [`Sum`], [`WideningSum`], [`Min`], [`Max`] or a
/// [`Custom`] one.
pub trait Operator<T>: Sealed {
    /// The type of a scan's output items.
    type Output: Pod;
    /// The result of a reduction: `Output`, or an `Option` of it where no input has no result.
    type Reduced;

    #[doc(hidden)]
    fn recipe(&self) -> Recipe<Self::Output>;
    /// `result` is `None` if there was nothing to combine.
    #[doc(hidden)]
    fn reduced(result: Option<Self::Output>) -> Self::Reduced;
}

/// An [`Operator`] that also works on segments: any built-in one, or a [`Custom`] one that
/// [`warpwise_kernels::segmented_kernels!`] names.
pub trait SegmentedOperator<T>: Operator<T> {
    #[doc(hidden)]
    fn segment_kernels(&self) -> SegmentKernels;
}

/// Not exported, which seals [`Operator`].
pub trait Sealed {}

/// How to run an operator whose results have type `U`.
pub struct Recipe<U> {
    pub(crate) kernels: Kernels,
    /// The bytes of the kernels' last argument.
    pub(crate) conversion: Vec<u8>,
    pub(crate) identity: U,
    /// What stands for no items in the output. It differs for float sums, whose identity is -0.0.
    pub(crate) nothing: U,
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

    fn recipe(&self) -> Recipe<T> {
        let element = T::DESCRIPTION;
        Recipe {
            kernels: element.sum.whole,
            conversion: Vec::new(),
            identity: element.sum_identity,
            nothing: T::zeroed(),
        }
    }

    fn reduced(result: Option<T>) -> T {
        result.unwrap_or(T::zeroed())
    }
}

impl<T: Element> SegmentedOperator<T> for Sum {
    fn segment_kernels(&self) -> SegmentKernels {
        T::DESCRIPTION.sum.segments
    }
}

impl Sealed for WideningSum {}

macro_rules! widening_sum {
    ($narrow:ty => $wide:ty, $widen:expr) => {
        impl Operator<$narrow> for WideningSum {
            type Output = $wide;
            type Reduced = $wide;

            fn recipe(&self) -> Recipe<$wide> {
                let conversion = bytes_of(&$widen).to_vec();
                Recipe { kernels: ptx::SUM_WIDENING.whole, conversion, identity: 0, nothing: 0 }
            }

            fn reduced(result: Option<$wide>) -> $wide {
                result.unwrap_or(0)
            }
        }

        impl SegmentedOperator<$narrow> for WideningSum {
            fn segment_kernels(&self) -> SegmentKernels {
                ptx::SUM_WIDENING.segments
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

            fn recipe(&self) -> Recipe<T> {
                let element = T::DESCRIPTION;
                let conversion = bytes_of(&element.ascending$(.$reverse())?).to_vec();
                let identity = element.$identity;
                Recipe { kernels: element.max.whole, conversion, identity, nothing: identity }
            }

            fn reduced(result: Option<T>) -> Option<T> {
                result
            }
        }

        impl<T: Element> SegmentedOperator<T> for $operator {
            fn segment_kernels(&self) -> SegmentKernels {
                T::DESCRIPTION.max.segments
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
    /// `ptx` is the current build of the crate that defines `M`, made with this program's version
    /// of `warpwise-kernels`.
    pub const unsafe fn from_ptx(ptx: &'static str) -> Self {
        Self { ptx, monoid: PhantomData }
    }
}

impl<M> Sealed for Custom<M> {}

impl<M: OperatorKernels> Operator<M::Item> for Custom<M> {
    type Output = M::Item;
    type Reduced = M::Item;

    fn recipe(&self) -> Recipe<M::Item> {
        let kernel = |name| Kernel { name, ptx: self.ptx };
        let kernels = Kernels { scan: kernel(M::SCAN), reduce: kernel(M::REDUCE) };
        Recipe { kernels, conversion: Vec::new(), identity: M::IDENTITY, nothing: M::IDENTITY }
    }

    fn reduced(result: Option<M::Item>) -> M::Item {
        result.unwrap_or(M::IDENTITY)
    }
}

impl<M: SegmentedKernels> SegmentedOperator<M::Item> for Custom<M> {
    fn segment_kernels(&self) -> SegmentKernels {
        let kernel = |name| Kernel { name, ptx: self.ptx };
        SegmentKernels {
            scan: kernel(M::SEGMENTED_SCAN),
            reduce: kernel(M::SEGMENTED_REDUCE),
            by_key: M::BY_KEY.map(kernel),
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
