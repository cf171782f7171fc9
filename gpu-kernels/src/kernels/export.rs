//! Turning a generic kernel into a named entry point.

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
        $crate::scan_and_reduce!($name: $monoid, $crate::conversion::Unchanged);

        // SAFETY: the names are those just defined.
        unsafe impl $crate::OperatorKernels for $monoid {
            const SCAN: &'static str = concat!("scan_", stringify!($name));
            const REDUCE: &'static str = concat!("reduce_", stringify!($name));
        }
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
