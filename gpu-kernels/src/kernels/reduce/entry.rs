//! The reduction's entry point.

use core::marker::PhantomData;

use super::Params;
use crate::Monoid;
use crate::kernels::conversion::Conversion;
use crate::kernels::count::Count;
use crate::kernels::entry::Entry;

/// [`reduce`](super::reduce) with a monoid and a conversion.
pub struct Reduce<M, C>(PhantomData<(M, C)>);

impl<M: Monoid, C: Conversion<M::Item>> Entry for Reduce<M, C> {
    type Arguments = (Params<C::Input, M::Item, C::Output>, C::Output, C, Count);
    const NEWER_ARGUMENTS: usize = 1;
}

#[doc(hidden)]
#[macro_export]
macro_rules! __define_reduce {
    ($name:expr, Reduce<$monoid:ty, $conversion:ty>) => {
        const _: () = {
            use $crate::__private::conversion::Conversion;
            use $crate::__private::count::Count;
            use $crate::__private::reduce::{Params, entry::Reduce, reduce, tuning};
            use $crate::__private::shape::Policy;

            type Item = <$monoid as $crate::Monoid>::Item;
            type Input = <$conversion as Conversion<Item>>::Input;
            type Output = <$conversion as Conversion<Item>>::Output;
            const POLICY: Policy = tuning::policy(size_of::<Input>(), size_of::<Item>());
            $crate::__entry_point!(
                $name,
                Reduce<$monoid, $conversion>,
                |params: Params<Input, Item, Output>, initial: Output, conversion: $conversion, count: Count| {
                    reduce::<
                        $monoid, _, _, _,
                        { POLICY.threads }, { POLICY.blocks },
                        { POLICY.shape.rows }, { POLICY.shape.run },
                    >(params, |input| input, initial, conversion, count)
                }
            );
        };
    };
}
pub use __define_reduce as define;
