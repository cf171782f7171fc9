//! The histogram's entry point.

use core::marker::PhantomData;

use super::Params;
use crate::kernels::entry::Entry;
use crate::kernels::key::Key;

/// [`histogram`](super::histogram) of items as wide as `K`.
pub struct Histogram<K>(PhantomData<K>);

impl<K: Key> Entry for Histogram<K> {
    type Arguments = (Params<K>,);
}

#[doc(hidden)]
#[macro_export]
macro_rules! __define_histogram {
    ($name:expr, Histogram<$key:ty>) => {
        const _: () = {
            use $crate::__private::Shape;
            use $crate::__private::histogram::{Params, entry::Histogram, histogram, tuning};

            $crate::__entry_point!($name, Histogram<$key>, |params: Params<$key>| {
                const SHAPE: Shape = tuning::shape(size_of::<$key>());
                histogram::<$key, { SHAPE.rows }, { SHAPE.run }>(params)
            });
        };
    };
}
pub use __define_histogram as define;
