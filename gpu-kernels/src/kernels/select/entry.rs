//! A selection's entry point.

use core::marker::PhantomData;

use super::Params;
use super::tuning::{BLOCKS, bounds};
use crate::kernels::bounds::{Bounds, SharedLimit};
use crate::kernels::count::Count;
use crate::kernels::entry::Entry;

/// [`select`](super::select) of items `T`, with a [`Chooser`](super::Chooser).
pub struct Select<T, C>(PhantomData<(T, C)>);

impl<T, C> Entry for Select<T, C> {
    type Arguments = (Params<T>, C, Count);
    const NEWER_ARGUMENTS: usize = 1;

    fn bounds(limit: SharedLimit) -> Option<Bounds> {
        Some(bounds(limit, BLOCKS))
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! __define_select {
    ($name:expr, Select<$item:ty, $chooser:ty>) => {
        const _: () = {
            use $crate::__private::Shape;
            use $crate::__private::select::{Params, entry::Select, select, tuning};

            const SHAPE: Shape = tuning::shape(size_of::<$item>());
            $crate::__entry_point!(
                $name,
                Select<$item, $chooser>,
                |params: Params<$item>, chooser: $chooser, count: $crate::__private::count::Count| {
                    select::<$item, _, { SHAPE.rows }, { SHAPE.run }>(params, chooser, count)
                }
            );
        };
    };
}
pub use __define_select as define;
