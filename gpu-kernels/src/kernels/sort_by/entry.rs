//! The entry points of a sort by comparison.

use core::marker::PhantomData;

use super::{Comparator, Params};
use crate::kernels::count::Count;
use crate::kernels::entry::Entry;

/// [`sort_tiles`](super::tiles::sort_tiles) with a comparator.
pub struct Tiles<C>(PhantomData<C>);

/// [`split`](super::passes::split) with a comparator.
pub struct Split<C>(PhantomData<C>);

/// [`merge`](super::passes::merge) with a comparator.
pub struct Merge<C>(PhantomData<C>);

impl<C: Comparator> Entry for Tiles<C> {
    type Arguments = (Params<C::Item>, C, Count);
}

impl<C: Comparator> Entry for Split<C> {
    type Arguments = (Params<C::Item>, C, Count);
}

impl<C: Comparator> Entry for Merge<C> {
    type Arguments = (Params<C::Item>, C, Count);
}

#[doc(hidden)]
#[macro_export]
macro_rules! __define_sort_by {
    ($name:expr, Tiles<$comparator:ty>) => {
        $crate::__define_sort_by!($name, Tiles<$comparator>, tiles::sort_tiles, max_threads);
    };
    ($name:expr, Split<$comparator:ty>) => {
        $crate::__define_sort_by!($name, Split<$comparator>, passes::split);
    };
    ($name:expr, Merge<$comparator:ty>) => {
        $crate::__define_sort_by!($name, Merge<$comparator>, passes::merge, merge_blocks);
    };
    ($name:expr, $entry:ident<$comparator:ty>, $module:ident::$method:ident $(, $bound:ident)?) => {
        const _: () = {
            use $crate::__private::count::Count;
            use $crate::__private::sort_by::$module::$method;
            use $crate::__private::sort_by::{Params, entry, tuning};

            type Item = <$comparator as $crate::Comparator>::Item;
            const BYTES: usize = size_of::<Item>();
            $crate::__entry_point!(
                $name,
                entry::$entry<$comparator>,
                |params: Params<Item>, comparator: $comparator, count: Count| {
                    $method::<_, $({ tuning::$bound(BYTES) },)? { tuning::run(BYTES) }>(
                        params, comparator, count,
                    )
                }
            );
        };
    };
}
pub use __define_sort_by as define;
