//! The entry points of the kernels for an axis.

use core::marker::PhantomData;

use super::fold::{Combine, Greatest};
use super::{Params, reduce, scan};
pub use crate::__define_method as define;
use crate::Monoid;
use crate::kernels::conversion::Conversion;
use crate::kernels::entry::Method;
use crate::kernels::key::Key;

/// [`scan::scan`] with a monoid and a conversion.
pub struct Scan<M, C>(PhantomData<(M, C)>);

impl<M: Monoid, C: Conversion<M::Item>> Method for Scan<M, C> {
    type Params = Params;
    type With = C;

    #[inline(always)]
    unsafe fn run(params: Params, conversion: C) {
        scan::scan::<M, C>(params, conversion);
    }
}

/// [`reduce::reduce`] with a monoid and a conversion.
pub struct Reduce<M, C>(PhantomData<(M, C)>);

impl<M: Monoid, C: Conversion<M::Item>> Method for Reduce<M, C> {
    type Params = Params;
    type With = C;

    #[inline(always)]
    unsafe fn run(params: Params, conversion: C) {
        reduce::reduce(params, Combine::<M, C>::new(conversion));
    }
}

/// [`reduce::reduce`] to the index of the greatest key, which is as wide as `K`.
pub struct Best<K>(PhantomData<K>);

impl<K: Key> Method for Best<K> {
    type Params = Params;
    type With = Greatest<K>;

    #[inline(always)]
    unsafe fn run(params: Params, greatest: Greatest<K>) {
        reduce::reduce(params, greatest);
    }
}
