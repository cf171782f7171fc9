//! The kernels of a user's map.

use bytemuck::Pod;

use super::{Map, Sizes};
use crate::Monoid;

/// A [`Map`] with reduce and scan kernels of its own. [`map_kernels!`] implements it.
///
/// # Safety
/// The names are those of kernels that the macro made for this map and this monoid.
///
/// [`map_kernels!`]: crate::map_kernels
pub unsafe trait MapKernels: Map<Output: Pod> {
    /// What combines the map's results.
    type Monoid: Monoid<Item = Self::Output>;
    #[doc(hidden)]
    const REDUCE: &'static str;
    #[doc(hidden)]
    const SCAN: &'static str;
}

/// Defines the kernels `map_reduce_NAME` and `map_scan_NAME`, which combine the results of a [`Map`]
/// with any [`Monoid`]: `map_kernels!(dot: Dot => Sum<f32>)`.
///
/// Build the crate to PTX, and give that to `warpwise::CustomMap::from_ptx`.
#[macro_export]
macro_rules! map_kernels {
    ($name:ident: $map:ty => $monoid:ty) => {
        const _: () = {
            type WarpwiseMap = $map;
            type WarpwiseMonoid = $monoid;
            $crate::__private::map::export::assert_inputs_fit::<$map>();
            $crate::__private::export::assert_is_item::<<$monoid as $crate::Monoid>::Item>();

            // SAFETY: each name is that of the kernel that is defined with it.
            unsafe impl $crate::MapKernels for $map {
                type Monoid = $monoid;
                $crate::__export!(REDUCE = "map_reduce_" $name: map::Reduce<WarpwiseMap, WarpwiseMonoid>);
                $crate::__export!(SCAN = "map_scan_" $name: map::Scan<WarpwiseMap, WarpwiseMonoid>);
            }
        };
    };
}

/// A [`Map`] that gives an `Option`, with a kernel of its own. [`filter_map_kernel!`] implements it.
///
/// # Safety
/// The name is that of a kernel that the macro made for this map.
///
/// [`filter_map_kernel!`]: crate::filter_map_kernel
pub unsafe trait FilterMapKernel: Map {
    /// What is inside the `Option`: 4 to 64 bytes, aligned to at least 4.
    type Kept: Pod;
    #[doc(hidden)]
    const SELECT: &'static str;
}

/// Defines the kernel `filter_map_NAME` for a [`Map`] whose output is an `Option`.
///
/// Build the crate to PTX, and give that to `warpwise::CustomMap::from_ptx`.
#[macro_export]
macro_rules! filter_map_kernel {
    ($name:ident: $map:ty) => {
        const _: () = {
            type WarpwiseMap = $map;
            type WarpwiseItem =
                <<$map as $crate::Map>::Output as $crate::__private::map::export::Optional>::Some;
            $crate::__private::map::export::assert_inputs_fit::<$map>();
            $crate::__private::export::assert_is_item::<WarpwiseItem>();

            // SAFETY: the name is that of the kernel that is defined with it.
            unsafe impl $crate::FilterMapKernel for $map {
                type Kept = WarpwiseItem;
                $crate::__export!(SELECT = "filter_map_" $name: map::Select<WarpwiseMap, WarpwiseItem>);
            }
        };
    };
}

/// Names what an `Option` holds.
#[diagnostic::on_unimplemented(message = "the output of a filter-map is an `Option`, not `{Self}`")]
pub trait Optional {
    /// That type.
    type Some;
}

impl<T> Optional for Option<T> {
    type Some = T;
}

/// Stops the build if the items of a map's input have no size, or too great a one.
pub const fn assert_inputs_fit<F: Map>() {
    let sizes = Sizes::of::<F::Input>();
    assert!(sizes.narrowest > 0 && sizes.widest <= 64, "an item of a map's input is 1 to 64 bytes");
}
