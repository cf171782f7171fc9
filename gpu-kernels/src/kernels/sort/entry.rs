//! The sort's entry points, for keys as wide as `K` and values as wide as `V`, which is `()` if
//! there are none.

use core::marker::PhantomData;

use super::{Params, fit};
use crate::kernels::bounds::{Bounds, SharedLimit};
use crate::kernels::entry::{Entry, Method};
use crate::kernels::lines::Lines;

/// [`histogram`](super::histogram::histogram).
pub struct Histogram<K>(PhantomData<K>);
/// [`tiny`](super::tiny::tiny).
pub struct Tiny<K, V>(PhantomData<(K, V)>);
/// [`passes`](super::passes::passes) with small tiles.
pub struct Short<K, V>(PhantomData<(K, V)>);
/// [`passes`](super::passes::passes) with large tiles.
pub struct Long<K, V>(PhantomData<(K, V)>);
/// [`finish`](super::finish::finish).
pub struct Finish<K, V>(PhantomData<(K, V)>);

/// [`seed`](super::seed::seed).
pub struct Seed;

impl Method for Seed {
    type Params = Params;
    type With = Lines;

    #[inline(always)]
    unsafe fn run(params: Params, lines: Lines) {
        super::seed::seed(params, lines);
    }
}

impl<K> Entry for Histogram<K> {
    type Arguments = (Params,);
}

impl<K, V> Entry for Tiny<K, V> {
    type Arguments = (Params,);
}

impl<K, V> Entry for Short<K, V> {
    type Arguments = (Params,);

    fn bounds(limit: SharedLimit) -> Option<Bounds> {
        Some(fit::short(limit, size_of::<K>(), size_of::<V>()))
    }
}

impl<K, V> Entry for Long<K, V> {
    type Arguments = (Params,);

    fn bounds(limit: SharedLimit) -> Option<Bounds> {
        Some(fit::long(limit, size_of::<K>(), size_of::<V>()))
    }
}

impl<K, V> Entry for Finish<K, V> {
    type Arguments = (Params,);

    fn bounds(limit: SharedLimit) -> Option<Bounds> {
        Some(fit::finish(limit))
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! __define_sort {
    ($name:expr, Seed) => {
        $crate::__define_method!($name, Seed);
    };
    ($name:expr, Histogram<$key:ty>) => {
        $crate::__define_sort!($name, Histogram<$key>, |sort, params| {
            const SHAPE: $crate::__private::Shape = sort::tuning::histogram_shape(size_of::<$key>());
            sort::histogram::histogram::<$key, { SHAPE.rows }, { SHAPE.run }>(params)
        });
    };
    ($name:expr, Tiny<$key:ty, $value:ty>) => {
        $crate::__define_sort!($name, Tiny<$key, $value>, |sort, params| {
            sort::tiny::tiny::<$key, $value>(params)
        });
    };
    ($name:expr, Short<$key:ty, $value:ty>) => {
        $crate::__define_sort!($name, Short<$key, $value>, |sort, params| {
            use sort::tuning::{SHORT_SWEEP_MAX_THREADS, SHORT_SWEEP_ROWS};
            sort::passes::passes::<$key, $value, SHORT_SWEEP_ROWS, SHORT_SWEEP_MAX_THREADS>(params)
        });
    };
    ($name:expr, Long<$key:ty, $value:ty>) => {
        $crate::__define_sort!($name, Long<$key, $value>, |sort, params| {
            use sort::tuning::{SWEEP_MAX_THREADS, sweep_rows};
            const ROWS: usize = sweep_rows(size_of::<$key>(), size_of::<$value>());
            sort::passes::passes::<$key, $value, ROWS, SWEEP_MAX_THREADS>(params)
        });
    };
    ($name:expr, Finish<$key:ty, $value:ty>) => {
        $crate::__define_sort!($name, Finish<$key, $value>, |sort, params| {
            use sort::tuning::{merge_run, partition_rows};
            const RUN: usize = merge_run(size_of::<$key>(), size_of::<$value>());
            const ROWS: usize = partition_rows(size_of::<$key>(), size_of::<$value>());
            sort::finish::finish::<$key, $value, RUN, ROWS>(params)
        });
    };
    ($name:expr, $entry:ident<$($type:ty),+>, |$sort:ident, $params:ident| $body:block) => {
        const _: () = {
            use $crate::__private::sort as $sort;

            $crate::__entry_point!($name, $sort::entry::$entry<$($type),+>, |$params: $sort::Params| $body);
        };
    };
}
pub use __define_sort as define;
