//! The entry points of the kernels for segments.

use core::marker::PhantomData;

use super::tuning::{BLOCKS, REDUCE_BLOCKS, bounds};
use super::{by_key, reduce, scan, split};
use crate::Monoid;
use crate::kernels::bounds::{Bounds, SharedLimit};
use crate::kernels::conversion::Conversion;
use crate::kernels::count::Count;
use crate::kernels::entry::Entry;
use crate::kernels::key::Key;
use crate::kernels::select::RunHeads;

/// [`split::split`].
pub struct Split;

impl Entry for Split {
    type Arguments = (split::Params,);
}

/// [`scan::scan_segments`] with a monoid and a conversion.
pub struct Scan<M, C>(PhantomData<(M, C)>);

impl<M: Monoid, C: Conversion<M::Item>> Entry for Scan<M, C> {
    type Arguments = (scan::Params<C::Input, C::Output>, C::Output, C);

    fn bounds(limit: SharedLimit) -> Option<Bounds> {
        Some(bounds(limit, BLOCKS))
    }
}

/// [`scan_tiny`](super::tiny::scan_tiny) with the same.
pub struct TinyScan<M, C>(PhantomData<(M, C)>);

impl<M: Monoid, C: Conversion<M::Item>> Entry for TinyScan<M, C> {
    type Arguments = <Scan<M, C> as Entry>::Arguments;
}

/// [`reduce::reduce_segments`] with a monoid and a conversion.
pub struct Reduce<M, C>(PhantomData<(M, C)>);

impl<M: Monoid, C: Conversion<M::Item>> Entry for Reduce<M, C> {
    type Arguments = (reduce::Params<C::Input, C::Output>, C::Output, C);

    fn bounds(limit: SharedLimit) -> Option<Bounds> {
        Some(bounds(limit, REDUCE_BLOCKS))
    }
}

/// [`by_key::reduce_by_key`] with keys as wide as `K`, a monoid and a conversion.
pub struct ByKey<K, M, C>(PhantomData<(K, M, C)>);

impl<K: Key, M: Monoid, C: Conversion<M::Item>> Entry for ByKey<K, M, C> {
    type Arguments = (by_key::Params<K, C::Input, C::Output>, RunHeads, C::Output, C, Count);
    const NEWER_ARGUMENTS: usize = 1;

    fn bounds(limit: SharedLimit) -> Option<Bounds> {
        Some(bounds(limit, BLOCKS))
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! __define_segments {
    ($name:expr, Split) => {
        const _: () = {
            use $crate::__private::segments::entry::Split;
            use $crate::__private::segments::split::{Params, split};

            $crate::__entry_point!($name, Split, |params: Params| { split(params) });
        };
    };
    ($name:expr, Scan<$monoid:ty, $conversion:ty>) => {
        $crate::__define_segments!($name, Scan<$monoid, $conversion>, scan::scan_segments, BLOCKS);
    };
    ($name:expr, TinyScan<$monoid:ty, $conversion:ty>) => {
        const _: () = {
            use $crate::__private::conversion::Conversion;
            use $crate::__private::segments::{entry::TinyScan, scan::Params, tiny::scan_tiny};

            type Item = <$monoid as $crate::Monoid>::Item;
            type Input = <$conversion as Conversion<Item>>::Input;
            type Output = <$conversion as Conversion<Item>>::Output;
            $crate::__entry_point!(
                $name,
                TinyScan<$monoid, $conversion>,
                |params: Params<Input, Output>, nothing: Output, conversion: $conversion| {
                    scan_tiny::<$monoid, _>(params, nothing, conversion)
                }
            );
        };
    };
    ($name:expr, Reduce<$monoid:ty, $conversion:ty>) => {
        $crate::__define_segments!($name, Reduce<$monoid, $conversion>, reduce::reduce_segments, REDUCE_BLOCKS);
    };
    ($name:expr, $entry:ident<$monoid:ty, $conversion:ty>, $module:ident::$method:ident, $most:ident) => {
        const _: () = {
            use $crate::__private::Shape;
            use $crate::__private::conversion::Conversion;
            use $crate::__private::segments::$module::{Params, $method};
            use $crate::__private::segments::{entry, tuning};

            type Item = <$monoid as $crate::Monoid>::Item;
            type Input = <$conversion as Conversion<Item>>::Input;
            type Output = <$conversion as Conversion<Item>>::Output;
            const SHAPE: Shape = tuning::shape(size_of::<Item>());
            const BLOCKS: u32 = tuning::blocks(tuning::$most, size_of::<Item>());
            $crate::__entry_point!(
                $name,
                entry::$entry<$monoid, $conversion>,
                |params: Params<Input, Output>, nothing: Output, conversion: $conversion| {
                    $method::<$monoid, _, BLOCKS, { SHAPE.rows }, { SHAPE.run }>(
                        params, nothing, conversion,
                    )
                }
            );
        };
    };
    ($name:expr, ByKey<$key:ty, $monoid:ty, $conversion:ty>) => {
        const _: () = {
            use $crate::__private::Shape;
            use $crate::__private::conversion::Conversion;
            use $crate::__private::segments::by_key::{Params, reduce_by_key};
            use $crate::__private::segments::{entry::ByKey, tuning};
            use $crate::__private::select::RunHeads;

            type Item = <$monoid as $crate::Monoid>::Item;
            type Input = <$conversion as Conversion<Item>>::Input;
            type Output = <$conversion as Conversion<Item>>::Output;
            const SHAPE: Shape = tuning::by_key_shape(size_of::<$key>(), size_of::<Item>());
            const BLOCKS: u32 = tuning::blocks(tuning::BLOCKS, size_of::<Item>());
            $crate::__entry_point!(
                $name,
                ByKey<$key, $monoid, $conversion>,
                |params: Params<$key, Input, Output>,
                 heads: RunHeads,
                 filler: Output,
                 conversion: $conversion,
                 count: $crate::__private::count::Count| {
                    reduce_by_key::<$key, $monoid, _, BLOCKS, { SHAPE.rows }, { SHAPE.run }>(
                        params, heads, filler, conversion, count,
                    )
                }
            );
        };
    };
}
pub use __define_segments as define;
