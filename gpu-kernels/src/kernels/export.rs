//! Turning a generic kernel into a named entry point.

use crate::{Monoid, Predicate};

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
        $crate::scan_and_reduce!($name: $monoid, $crate::conversion::Unchanged);

        // SAFETY: the names are those just defined.
        unsafe impl $crate::OperatorKernels for $monoid {
            const SCAN: &'static str = concat!("scan_", stringify!($name));
            const REDUCE: &'static str = concat!("reduce_", stringify!($name));
        }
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
    const BY_KEY: [&'static str; 2];
}

/// Beside [`operator_kernels!`], defines the kernels for segmented scans and reductions and for
/// reduce by key. The operator's items are at most 56 bytes.
///
/// [`operator_kernels!`]: crate::operator_kernels
#[macro_export]
macro_rules! segmented_kernels {
    ($name:ident: $monoid:ty) => {
        $crate::segmented_and_by_key!($name: $monoid, $crate::conversion::Unchanged);

        // SAFETY: the names are those just defined.
        unsafe impl $crate::SegmentedKernels for $monoid {
            const SEGMENTED_SCAN: &'static str = concat!("segmented_scan_", stringify!($name));
            const SEGMENTED_REDUCE: &'static str = concat!("segmented_reduce_", stringify!($name));
            const BY_KEY: [&'static str; 2] =
                [concat!("by_u32_", stringify!($name)), concat!("by_u64_", stringify!($name))];
        }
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
        $crate::select_kernel!(
            $name: <$predicate as $crate::Predicate>::Item,
            $crate::kernels::select::Passing<$predicate>
        );

        // SAFETY: the name is that just defined.
        unsafe impl $crate::PredicateKernel for $predicate {
            const SELECT: &'static str = concat!("select_", stringify!($name));
        }
    };
}

/// Defines `select_NAME` for an item and a chooser.
#[doc(hidden)]
#[macro_export]
macro_rules! select_kernel {
    ($name:ident: $item:ty, $chooser:ty) => {
        const _: () = {
            use $crate::kernels::select;
            use $crate::tuning::Shape;

            assert!(
                align_of::<$item>() >= 4 && matches!(size_of::<$item>(), 4..=64),
                "an item is 4 to 64 bytes, aligned to at least 4",
            );
            $crate::entry!(
                concat!("select_", stringify!($name)),
                |params: select::Params, chooser: $chooser| {
                    const SHAPE: Shape = Shape::scan(size_of::<$item>());
                    select::select::<$item, _, { SHAPE.rows }, { SHAPE.run }>(params, chooser)
                }
            );
        };
    };
}

/// Defines `segmented_scan_NAME`, `segmented_reduce_NAME`, `by_u32_NAME` and `by_u64_NAME` for a
/// monoid and a conversion.
#[doc(hidden)]
#[macro_export]
macro_rules! segmented_and_by_key {
    ($name:ident: $monoid:ty, $conversion:ty) => {
        const _: () = {
            use $crate::kernels::segments::{by_key, reduce, scan};
            use $crate::kernels::select::RunHeads;
            use $crate::tuning::Shape;

            type WarpwiseItem = <$monoid as $crate::Monoid>::Item;
            assert!(size_of::<WarpwiseItem>() <= 56, "an item of segments is at most 56 bytes");

            const WARPWISE_SHAPE: Shape = Shape::scan(size_of::<WarpwiseItem>());
            $crate::entry!(
                concat!("segmented_scan_", stringify!($name)),
                |params: scan::Params, nothing: WarpwiseItem, conversion: $conversion| {
                    scan::scan_segments::<$monoid, _, { WARPWISE_SHAPE.rows }, { WARPWISE_SHAPE.run }>(
                        params, nothing, conversion,
                    )
                }
            );
            $crate::entry!(
                concat!("segmented_reduce_", stringify!($name)),
                |params: reduce::Params, nothing: WarpwiseItem, conversion: $conversion| {
                    reduce::reduce_segments::<$monoid, _, { WARPWISE_SHAPE.rows }, { WARPWISE_SHAPE.run }>(
                        params, nothing, conversion,
                    )
                }
            );
            $crate::segmented_and_by_key!($name: $monoid, $conversion, u32);
            $crate::segmented_and_by_key!($name: $monoid, $conversion, u64);
        };
    };
    ($name:ident: $monoid:ty, $conversion:ty, $key:ident) => {
        $crate::entry!(
            concat!("by_", stringify!($key), "_", stringify!($name)),
            |params: by_key::Params,
             heads: RunHeads,
             filler: WarpwiseItem,
             conversion: $conversion| {
                const SHAPE: Shape = Shape::by_key(size_of::<$key>(), size_of::<WarpwiseItem>());
                by_key::reduce_by_key::<$key, $monoid, _, { SHAPE.rows }, { SHAPE.run }>(
                    params, heads, filler, conversion,
                )
            }
        );
    };
}

/// Defines `scan_NAME` and `reduce_NAME` for a monoid and a conversion.
#[doc(hidden)]
#[macro_export]
macro_rules! scan_and_reduce {
    ($name:ident: $monoid:ty, $conversion:ty) => {
        const _: () = {
            use $crate::kernels::{reduce, scan};
            use $crate::tuning::Shape;

            type WarpwiseItem = <$monoid as $crate::Monoid>::Item;
            type WarpwiseInput =
                <$conversion as $crate::conversion::Conversion<WarpwiseItem>>::Input;
            assert!(
                align_of::<WarpwiseItem>() >= 4 && matches!(size_of::<WarpwiseItem>(), 4..=64),
                "an item is 4 to 64 bytes, aligned to at least 4",
            );

            $crate::entry!(
                concat!("scan_", stringify!($name)),
                |params: scan::Params, initial: WarpwiseItem, conversion: $conversion| {
                    const SHAPE: Shape = Shape::scan(size_of::<WarpwiseItem>());
                    scan::scan::<$monoid, _, { SHAPE.rows }, { SHAPE.run }>(
                        params, initial, conversion,
                    )
                }
            );
            $crate::entry!(
                concat!("reduce_", stringify!($name)),
                |params: reduce::Params, initial: WarpwiseItem, conversion: $conversion| {
                    const SHAPE: Shape = Shape::reduce(size_of::<WarpwiseInput>());
                    reduce::reduce::<$monoid, _, { SHAPE.rows }, { SHAPE.run }>(
                        params, initial, conversion,
                    )
                }
            );
        };
    };
}

/// Defines a kernel. On the host it is an ordinary function, so that it is type-checked.
#[doc(hidden)]
#[macro_export]
#[cfg_attr(target_arch = "nvptx64", allow_internal_unstable(abi_ptx))]
macro_rules! entry {
    // What `#[kernel]` expands to.
    ($(#[$attribute:meta])* $visibility:vis fn $function:ident[$name:expr] $parameters:tt $body:block) => {
        $(#[$attribute])*
        #[cfg(target_arch = "nvptx64")]
        #[unsafe(export_name = $name)]
        // A zero-sized argument takes no parameter slot, and a slice takes one of 16 bytes.
        #[allow(improper_ctypes_definitions, clippy::missing_safety_doc)]
        $visibility unsafe extern "ptx-kernel" fn $function $parameters $body

        $(#[$attribute])*
        #[cfg(not(target_arch = "nvptx64"))]
        #[allow(dead_code, clippy::missing_safety_doc)]
        $visibility unsafe fn $function $parameters $body
    };
    // A kernel with a computed name, whose contract is that of the function that its body calls.
    ($name:expr, |$($argument:ident: $type:ty),*| $body:block) => {
        const _: () = {
            $crate::entry! {
                fn kernel[$name]($($argument: $type),*) {
                    // SAFETY: whoever launches the kernel keeps its contract.
                    unsafe { $body }
                }
            }
        };
    };
}
