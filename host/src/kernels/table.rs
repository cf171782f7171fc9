//! The shipped kernels, generated from the list in `warpwise-kernels`, and the sets of them that
//! generic code may count on. A type that lacks a kernel of its set does not compile.

use bytemuck::Pod;
use warpwise_kernels::__private::conversion::Conversion;
use warpwise_kernels::__private::histogram::entry::Histogram;
use warpwise_kernels::__private::key::{Interval, Key};
use warpwise_kernels::__private::select::entry::Select;
use warpwise_kernels::__private::select::{Flags, RunHeads};
use warpwise_kernels::__private::{reduce, scan, segments, sort};
use warpwise_kernels::Monoid;

use super::typed::Typed;

/// Says that the kernel `E` is shipped. Every type has it for each of those, so that it can be a
/// supertrait.
pub trait Ships<E> {
    fn kernel() -> Typed<E>;
}

/// A shipped kernel, for code that is not generic over it.
pub fn shipped<E>() -> Typed<E>
where
    (): Ships<E>,
{
    <()>::kernel()
}

macro_rules! table {
    ($($name:ident: $primitive:ident::$entry:ident $(<$($type:ty),+>)?;)*) => {$(
        table!($name, warpwise_kernels::__private::$primitive::entry::$entry $(<$($type),+>)?);
    )*};
    ($name:ident, $entry:ty) => {
        impl<T> Ships<$entry> for T {
            fn kernel() -> Typed<$entry> {
                // A device finds a loaded module by the address of its text, so it must have one.
                #[inline(never)]
                fn ptx() -> &'static str {
                    include_str!(concat!("../../ptx/", stringify!($name), ".ptx"))
                }
                // SAFETY: `cargo xtask build-ptx` made the file from the same row.
                unsafe { Typed::new(stringify!($name), ptx()) }.fitted()
            }
        }
    };
}

const _: () = warpwise_kernels::__shipped_kernels!(table);

/// Declares a trait that stands for a set of kernels, and that every type has if they are shipped.
macro_rules! kernel_set {
    ($(#[$doc:meta])* $name:ident<$parameter:ident>: $($entry:ty),+ $(,)?) => {
        $(#[$doc])*
        pub trait $name<$parameter>: Sized $(+ Ships<$entry>)+ {}
        impl<T, $parameter> $name<$parameter> for T where $(Self: Ships<$entry>,)+ {}
    };
}

kernel_set! {
    /// A monoid that has every kernel of an operator, with the conversion `C`.
    Builtin<C>:
        reduce::entry::Reduce<Self, C>,
        scan::entry::Scan<Self, C>,
        segments::entry::Reduce<Self, C>,
        segments::entry::Scan<Self, C>,
        segments::entry::ByKey<u32, Self, C>,
        segments::entry::ByKey<u64, Self, C>,
}

kernel_set! {
    /// Keys that can be sorted with values `V`.
    SortsWith<V>:
        sort::entry::Tiny<Self, V>,
        sort::entry::Short<Self, V>,
        sort::entry::Long<Self, V>,
        sort::entry::Finish<Self, V>,
}

/// The unsigned integer whose kernels serve all elements of its width.
pub trait Width:
    Key
    + Payload
    + Ships<Select<Self, Flags>>
    + Ships<Select<Self, Interval>>
    + Ships<Select<Self, RunHeads>>
    + Ships<Histogram<Self>>
    + Ships<sort::entry::Histogram<Self>>
    + SortsWith<()>
    + SortsWith<u32>
    + SortsWith<u64>
{
    /// The operator's kernel for keys of this width.
    fn by_key<M: Monoid, C: Conversion<M::Item>>(
        kernels: SegmentKernels<M, C>,
    ) -> Typed<segments::entry::ByKey<Self, M, C>>;
}

macro_rules! widths {
    ($($width:ty: $by_key:ident;)*) => {$(
        impl Width for $width {
            fn by_key<M: Monoid, C: Conversion<M::Item>>(
                kernels: SegmentKernels<M, C>,
            ) -> Typed<segments::entry::ByKey<Self, M, C>> {
                kernels.$by_key
            }
        }
    )*};
}

widths! {
    u32: by_u32;
    u64: by_u64;
}

/// The kernels of an operator for segments.
pub struct SegmentKernels<M, C> {
    pub(crate) scan: Typed<segments::entry::Scan<M, C>>,
    pub(crate) reduce: Typed<segments::entry::Reduce<M, C>>,
    pub(crate) by_u32: Typed<segments::entry::ByKey<u32, M, C>>,
    pub(crate) by_u64: Typed<segments::entry::ByKey<u64, M, C>>,
}

impl<M: Builtin<C>, C> SegmentKernels<M, C> {
    pub(crate) fn shipped() -> Self {
        Self { scan: M::kernel(), reduce: M::kernel(), by_u32: M::kernel(), by_u64: M::kernel() }
    }
}

/// What a sort can move along with each key: a [`Width`], or `()`.
pub trait Payload: Pod {
    fn sort_kernels<K: Width>() -> SortKernels<K, Self>;
}

/// The kernels that sort keys `K` with values `V`.
pub struct SortKernels<K, V> {
    pub(crate) histogram: Typed<sort::entry::Histogram<K>>,
    pub(crate) tiny: Typed<sort::entry::Tiny<K, V>>,
    pub(crate) short: Typed<sort::entry::Short<K, V>>,
    pub(crate) long: Typed<sort::entry::Long<K, V>>,
    pub(crate) finish: Typed<sort::entry::Finish<K, V>>,
}

macro_rules! payloads {
    ($($value:ty),*) => {$(
        impl Payload for $value {
            fn sort_kernels<K: Width>() -> SortKernels<K, Self> {
                SortKernels {
                    histogram: K::kernel(),
                    tiny: K::kernel(),
                    short: K::kernel(),
                    long: K::kernel(),
                    finish: K::kernel(),
                }
            }
        }
    )*};
}

payloads!((), u32, u64);
