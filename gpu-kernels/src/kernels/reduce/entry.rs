//! The reduction's entry point.

use core::marker::PhantomData;

use super::Params;
use crate::Monoid;
use crate::kernels::conversion::Conversion;
use crate::kernels::entry::Entry;

/// [`reduce`](super::reduce) with a monoid and a conversion.
pub struct Reduce<M, C>(PhantomData<(M, C)>);

impl<M: Monoid, C: Conversion<M::Item>> Entry for Reduce<M, C> {
    type Arguments = (Params<C::Input, M::Item>, M::Item, C);
}

#[doc(hidden)]
#[macro_export]
macro_rules! __define_reduce {
    ($name:expr, Reduce<$monoid:ty, $conversion:ty>) => {
        const _: () = {
            use $crate::__private::Shape;
            use $crate::__private::reduce::{Params, entry::Reduce, reduce, tuning};

            type Item = <$monoid as $crate::Monoid>::Item;
            type Input = <$conversion as $crate::__private::conversion::Conversion<Item>>::Input;
            const SHAPE: Shape = tuning::shape(size_of::<Input>());
            $crate::__entry_point!(
                $name,
                Reduce<$monoid, $conversion>,
                |params: Params<Input, Item>, initial: Item, conversion: $conversion| {
                    reduce::<$monoid, _, { SHAPE.rows }, { SHAPE.run }>(params, initial, conversion)
                }
            );
        };
    };
}
pub use __define_reduce as define;
