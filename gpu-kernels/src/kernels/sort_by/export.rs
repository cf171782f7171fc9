//! The kernels of a user's comparator.

use super::Comparator;
use super::tuning::MAX_ITEM_BYTES;

/// A [`Comparator`] with sorting kernels of its own. [`comparator_kernels!`] implements it.
///
/// # Safety
/// The names are those of kernels that the macro made for this comparator.
///
/// [`comparator_kernels!`]: crate::comparator_kernels
pub unsafe trait ComparatorKernels: Comparator {
    #[doc(hidden)]
    const TILES: &'static str;
    #[doc(hidden)]
    const SPLIT: &'static str;
    #[doc(hidden)]
    const MERGE: &'static str;
}

/// Defines the kernels `sort_tiles_NAME`, `sort_split_NAME` and `sort_merge_NAME` for a
/// [`Comparator`].
///
/// Build the crate to PTX, and give that to `warpwise::CustomComparator::from_ptx`. Items of more
/// than 128 bytes do not compile:
///
/// ```compile_fail,E0080
/// #[repr(C)]
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// struct ByBytes;
///
/// impl warpwise_kernels::Comparator for ByBytes {
///     type Item = [u8; 129];
///
///     fn compare(&self, a: &[u8; 129], b: &[u8; 129]) -> core::cmp::Ordering {
///         a[0].cmp(&b[0])
///     }
/// }
///
/// warpwise_kernels::comparator_kernels!(by_bytes: ByBytes);
/// ```
#[macro_export]
macro_rules! comparator_kernels {
    ($name:ident: $comparator:ty) => {
        const _: () = {
            type WarpwiseComparator = $comparator;
            $crate::__private::sort_by::export::assert_items_fit::<$comparator>();

            // SAFETY: each name is that of the kernel that is defined with it.
            unsafe impl $crate::ComparatorKernels for $comparator {
                $crate::__export!(TILES = "sort_tiles_" $name: sort_by::Tiles<WarpwiseComparator>);
                $crate::__export!(SPLIT = "sort_split_" $name: sort_by::Split<WarpwiseComparator>);
                $crate::__export!(MERGE = "sort_merge_" $name: sort_by::Merge<WarpwiseComparator>);
            }
        };
    };
}

/// Stops the build if a comparator's items have no size, or too great a one.
pub const fn assert_items_fit<C: Comparator>() {
    assert!(
        matches!(size_of::<C::Item>(), 1..=MAX_ITEM_BYTES),
        "an item of a sort by comparison is 1 to 128 bytes; sort keys with indices, and gather",
    );
}
