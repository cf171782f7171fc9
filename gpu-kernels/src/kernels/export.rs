//! The kernels of a user's operator or predicate.

use super::select::Predicate;
use crate::Monoid;

/// A [`Monoid`] with scan and reduce kernels of its own. [`operator_kernels!`] implements it.
///
/// # Safety
/// The names are those of kernels that the macro made for this operator.
///
/// [`operator_kernels!`]: crate::operator_kernels
pub unsafe trait OperatorKernels: Monoid {
    #[doc(hidden)]
    const SCAN: &'static str;
    #[doc(hidden)]
    const REDUCE: &'static str;
}

/// Defines the kernels `scan_NAME` and `reduce_NAME` for a [`Monoid`].
///
/// Build the crate to PTX, and give that to `warpwise::Custom::from_ptx`.
///
/// ```
/// struct Xor;
///
/// impl warpwise_kernels::Monoid for Xor {
///     type Item = u32;
///     const IDENTITY: u32 = 0;
///
///     fn combine(earlier: u32, later: u32) -> u32 {
///         earlier ^ later
///     }
/// }
///
/// warpwise_kernels::operator_kernels!(xor: Xor);
/// ```
#[macro_export]
macro_rules! operator_kernels {
    ($name:ident: $monoid:ty) => {
        const _: () = {
            // The definitions import names, which could hide those in the user's type.
            type WarpwiseMonoid = $monoid;
            type WarpwiseConversion = $crate::__private::conversion::Unchanged;
            $crate::__private::export::assert_is_item::<<$monoid as $crate::Monoid>::Item>();

            // SAFETY: each name is that of the kernel that is defined with it.
            unsafe impl $crate::OperatorKernels for $monoid {
                $crate::__export!(SCAN = "scan_" $name: scan::Scan<WarpwiseMonoid, WarpwiseConversion>);
                $crate::__export!(REDUCE = "reduce_" $name: reduce::Reduce<WarpwiseMonoid, WarpwiseConversion>);
            }
        };
    };
}

/// An operator that also has segmented kernels. [`segmented_kernels!`] implements it.
///
/// # Safety
/// The names are those of kernels that the macro made for this operator.
///
/// [`segmented_kernels!`]: crate::segmented_kernels
pub unsafe trait SegmentedKernels: OperatorKernels {
    #[doc(hidden)]
    const SEGMENTED_SCAN: &'static str;
    #[doc(hidden)]
    const SEGMENTED_REDUCE: &'static str;
    #[doc(hidden)]
    const BY_U32: &'static str;
    #[doc(hidden)]
    const BY_U64: &'static str;
}

/// Beside [`operator_kernels!`], defines the kernels for segmented scans and reductions and for
/// reduce by key. The operator's items are at most 56 bytes.
///
/// [`operator_kernels!`]: crate::operator_kernels
#[macro_export]
macro_rules! segmented_kernels {
    ($name:ident: $monoid:ty) => {
        const _: () = {
            type WarpwiseMonoid = $monoid;
            type WarpwiseConversion = $crate::__private::conversion::Unchanged;
            assert!(
                size_of::<<$monoid as $crate::Monoid>::Item>() <= 56,
                "an item of segments is at most 56 bytes",
            );

            // SAFETY: each name is that of the kernel that is defined with it.
            unsafe impl $crate::SegmentedKernels for $monoid {
                $crate::__export!(SEGMENTED_SCAN = "segmented_scan_" $name: segments::Scan<WarpwiseMonoid, WarpwiseConversion>);
                $crate::__export!(SEGMENTED_REDUCE = "segmented_reduce_" $name: segments::Reduce<WarpwiseMonoid, WarpwiseConversion>);
                $crate::__export!(BY_U32 = "by_u32_" $name: segments::ByKey<u32, WarpwiseMonoid, WarpwiseConversion>);
                $crate::__export!(BY_U64 = "by_u64_" $name: segments::ByKey<u64, WarpwiseMonoid, WarpwiseConversion>);
            }
        };
    };
}

/// A [`Predicate`] with a kernel of its own. [`predicate_kernel!`] implements it.
///
/// # Safety
/// The name is that of a kernel that the macro made for this predicate.
///
/// [`predicate_kernel!`]: crate::predicate_kernel
pub unsafe trait PredicateKernel: Predicate {
    #[doc(hidden)]
    const SELECT: &'static str;
}

/// Defines the kernel `select_NAME` for a [`Predicate`].
///
/// Build the crate to PTX, and give that to `warpwise::CustomCondition::from_ptx`.
#[macro_export]
macro_rules! predicate_kernel {
    ($name:ident: $predicate:ty) => {
        const _: () = {
            type WarpwiseItem = <$predicate as $crate::Predicate>::Item;
            type WarpwiseChooser = $crate::__private::select::Passing<$predicate>;
            $crate::__private::export::assert_is_item::<WarpwiseItem>();

            // SAFETY: the name is that of the kernel that is defined with it.
            unsafe impl $crate::PredicateKernel for $predicate {
                $crate::__export!(SELECT = "select_" $name: select::Select<WarpwiseItem, WarpwiseChooser>);
            }
        };
    };
}

/// Stops the build if a type cannot be the item of a whole device's kernels.
#[doc(hidden)]
pub const fn assert_is_item<T>() {
    assert!(
        align_of::<T>() >= 4 && matches!(size_of::<T>(), 4..=64),
        "an item is 4 to 64 bytes, aligned to at least 4",
    );
}

/// Defines and stamps a user's kernel, and gives its name to the constant `$constant`.
#[doc(hidden)]
#[macro_export]
macro_rules! __export {
    ($constant:ident = $prefix:literal $name:ident: $primitive:ident::$entry:ident<$($type:ty),+>) => {
        const $constant: &'static str = {
            $crate::__private::$primitive::entry::define!(
                concat!($prefix, stringify!($name)),
                $entry<$($type),+>
            );
            $crate::__stamp!(concat!($prefix, stringify!($name)));
            concat!($prefix, stringify!($name))
        };
    };
}
