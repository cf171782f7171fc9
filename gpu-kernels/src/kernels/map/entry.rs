//! The entry points of the kernels with a map.

use core::marker::PhantomData;

use super::Others;
use crate::Monoid;
use crate::kernels::count::Count;
use crate::kernels::entry::Entry;
use crate::kernels::{reduce, scan, select};

/// [`reduce::reduce`] of what the map `F` gives, with a monoid.
pub struct Reduce<F, M>(PhantomData<(F, M)>);

impl<F, M: Monoid> Entry for Reduce<F, M> {
    type Arguments = (reduce::Params<(), M::Item, M::Item>, M::Item, Others, F, Count);
}

/// [`scan::scan`] of the same.
pub struct Scan<F, M>(PhantomData<(F, M)>);

impl<F, M: Monoid> Entry for Scan<F, M> {
    type Arguments = (scan::Params<(), M::Item>, M::Item, Others, F, Count);
}

/// [`filter_map`](super::filter_map) with a map `F` that keeps items `T`.
pub struct Select<F, T>(PhantomData<(F, T)>);

impl<F, T> Entry for Select<F, T> {
    type Arguments = (select::Params<T>, Others, F, Count);
}

#[doc(hidden)]
#[macro_export]
macro_rules! __define_map {
    ($name:expr, Reduce<$map:ty, $monoid:ty>) => {
        $crate::__define_map!($name, Reduce<$map, $monoid>, reduce, Params<(), Item, Item>);
    };
    ($name:expr, Scan<$map:ty, $monoid:ty>) => {
        $crate::__define_map!($name, Scan<$map, $monoid>, scan, Params<(), Item>);
    };
    ($name:expr, $entry:ident<$map:ty, $monoid:ty>, $engine:ident, $params:ty) => {
        const _: () = {
            use $crate::__private::conversion::Unchanged;
            use $crate::__private::count::Count;
            use $crate::__private::map::{Mapped, Others, entry, tuning};
            use $crate::__private::shape::Policy;
            use $crate::__private::$engine::{Params, $engine};

            type Item = <$monoid as $crate::Monoid>::Item;
            const POLICY: Policy = tuning::$engine::<<$map as $crate::Map>::Input, Item>();
            $crate::__entry_point!(
                $name,
                entry::$entry<$map, $monoid>,
                |params: $params, initial: Item, others: Others, map: $map, count: Count| {
                    $engine::<
                        $monoid, _, _, _,
                        { POLICY.threads }, { POLICY.blocks },
                        { POLICY.shape.rows }, { POLICY.shape.run },
                    >(params, |first| Mapped::new(first, others, map), initial, Unchanged, count)
                }
            );
        };
    };
    ($name:expr, Select<$map:ty, $item:ty>) => {
        const _: () = {
            use $crate::__private::count::Count;
            use $crate::__private::map::{Others, entry::Select, filter_map, tuning};
            use $crate::__private::select::Params;
            use $crate::__private::shape::Policy;

            const POLICY: Policy = tuning::select::<<$map as $crate::Map>::Input, $item>();
            $crate::__entry_point!(
                $name,
                Select<$map, $item>,
                |params: Params<$item>, others: Others, map: $map, count: Count| {
                    filter_map::<_, _, { POLICY.blocks }, { POLICY.shape.rows }, { POLICY.shape.run }>(
                        params, others, map, count,
                    )
                }
            );
        };
    };
}
pub use __define_map as define;
