//! The scan's entry point.

use core::marker::PhantomData;

use super::Params;
use crate::Monoid;
use crate::kernels::conversion::Conversion;
use crate::kernels::count::Count;
use crate::kernels::entry::Entry;

/// [`scan`](super::scan) with a monoid and a conversion.
pub struct Scan<M, C>(PhantomData<(M, C)>);

impl<M: Monoid, C: Conversion<M::Item>> Entry for Scan<M, C> {
    type Arguments = (Params<C::Input, C::Output>, C::Output, C, Count);
    const NEWER_ARGUMENTS: usize = 1;
}

#[doc(hidden)]
#[macro_export]
macro_rules! __define_scan {
    ($name:expr, Scan<$monoid:ty, $conversion:ty>) => {
        const _: () = {
            use $crate::__private::conversion::Conversion;
            use $crate::__private::count::Count;
            use $crate::__private::scan::{Params, entry::Scan, scan, tuning};
            use $crate::__private::shape::Policy;

            type Item = <$monoid as $crate::Monoid>::Item;
            type Input = <$conversion as Conversion<Item>>::Input;
            type Output = <$conversion as Conversion<Item>>::Output;
            const POLICY: Policy = tuning::policy(size_of::<Item>());
            $crate::__entry_point!(
                $name,
                Scan<$monoid, $conversion>,
                |params: Params<Input, Output>, initial: Output, conversion: $conversion, count: Count| {
                    scan::<
                        $monoid, _, _, _,
                        { POLICY.threads }, { POLICY.blocks },
                        { POLICY.shape.rows }, { POLICY.shape.run },
                    >(params, |input| input, initial, conversion, count)
                }
            );
        };
    };
}
pub use __define_scan as define;
