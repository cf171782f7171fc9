//! The shipped kernels, generated from the list in `warpwise-kernels`, and the sets of them that
//! generic code may count on. A type that lacks a kernel of its set does not compile.

use warpwise_kernels::__private::conversion::Conversion;
use warpwise_kernels::__private::histogram::entry::Histogram;
use warpwise_kernels::__private::key::{Interval, Key};
use warpwise_kernels::__private::select::entry::Select;
use warpwise_kernels::__private::select::{Flags, RunHeads};
use warpwise_kernels::__private::{
    arrays, axis, merge, nth, permute, positions, reduce, scan, search, segments, short_lines,
    sort, top,
};
use warpwise_kernels::Monoid;

use super::typed::{Bound, Typed};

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
                unsafe { Typed::new(stringify!($name), ptx()) }.shipped()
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
        segments::entry::TinyScan<Self, C>,
        segments::entry::ByKey<u32, Self, C>,
        segments::entry::ByKey<u64, Self, C>,
        axis::entry::Scan<Self, C>,
        axis::entry::Reduce<Self, C>,
}

kernel_set! {
    /// Keys that can be sorted with values `V`.
    SortsWith<V>:
        sort::entry::Tiny<Self, V>,
        sort::entry::Short<Self, V>,
        sort::entry::Long<Self, V>,
        sort::entry::Finish<Self, V>,
}

kernel_set! {
    /// Keys whose best can be found as candidates `E`.
    TopsWith<E>:
        top::entry::Sample<Self, E>,
        top::entry::Filter<Self, E>,
        top::entry::Pick<Self, E>,
        top::entry::PickSegments<Self, E>,
}

/// The unsigned integer whose kernels serve all elements of its width.
pub trait Width:
    Key
    + Ships<Select<Self, Flags>>
    + Ships<Select<Self, Interval>>
    + Ships<Select<Self, RunHeads>>
    + Ships<Histogram<Self>>
    + Ships<arrays::entry::Strided<Self>>
    + Ships<axis::entry::Best<Self>>
    + Ships<merge::entry::Split<Self>>
    + Ships<merge::entry::Merge<Self>>
    + Ships<nth::entry::Pass<Self>>
    + Ships<permute::entry::Transpose<Self>>
    + Ships<positions::entry::Positions<Self>>
    + Ships<search::entry::Index<Self>>
    + Ships<search::entry::Search<Self>>
    + Ships<short_lines::entry::Sort<Self>>
    + Ships<sort::entry::Histogram<Self>>
    + Ships<top::entry::Take<Self>>
    + SortsWith<()>
    + SortsWith<u32>
    + SortsWith<u64>
{
    /// As what keys of this width are reduced by key.
    type RunKey: RunKey;

    /// The kernels for the best of lines of up to `len` such keys.
    fn top_kernels(len: usize) -> TopKernels;

    /// Those for very many of the best, if the candidates of such a line are keys that the sort takes.
    fn bulk_kernels(len: usize) -> Option<BulkKernels>;
}

macro_rules! widths {
    ($($width:ty: $run_key:ty, $candidate:ty, $giant:ty, $bulk:expr;)*) => {$(
        impl Width for $width {
            type RunKey = $run_key;

            fn top_kernels(len: usize) -> TopKernels {
                match len as u64 <= top::candidate::max_short_len(size_of::<Self>()) {
                    true => TopKernels::new::<Self, $candidate>(),
                    false => TopKernels::new::<Self, $giant>(),
                }
            }

            fn bulk_kernels(len: usize) -> Option<BulkKernels> {
                $bulk.filter(|_| len as u64 <= top::candidate::max_short_len(size_of::<Self>()))
            }
        }
    )*};
}

// The width; its keys of runs; its candidates, for most lines and for the longest; and its bulk kernels.
widths! {
    u8: u32, u64, u64, Some(BulkKernels::new::<u8>());
    u16: u32, u64, u64, Some(BulkKernels::new::<u16>());
    u32: u32, u64, u128, Some(BulkKernels::new::<u32>());
    u64: u64, u128, u128, None;
}

/// A key that every operator for segments has a kernel for.
pub trait RunKey: Key {
    fn by_key<M: Monoid, C: Conversion<M::Item>>(
        kernels: SegmentKernels<M, C>,
    ) -> Typed<segments::entry::ByKey<Self, M, C>>;
}

macro_rules! run_keys {
    ($($key:ty: $by_key:ident;)*) => {$(
        impl RunKey for $key {
            fn by_key<M: Monoid, C: Conversion<M::Item>>(
                kernels: SegmentKernels<M, C>,
            ) -> Typed<segments::entry::ByKey<Self, M, C>> {
                kernels.$by_key
            }
        }
    )*};
}

run_keys! {
    u32: by_u32;
    u64: by_u64;
}

/// The kernels of an operator for segments.
pub struct SegmentKernels<M, C> {
    pub(crate) scan: Typed<segments::entry::Scan<M, C>>,
    /// Only the built-in operators have it.
    pub(crate) tiny_scan: Option<Typed<segments::entry::TinyScan<M, C>>>,
    pub(crate) reduce: Typed<segments::entry::Reduce<M, C>>,
    pub(crate) by_u32: Typed<segments::entry::ByKey<u32, M, C>>,
    pub(crate) by_u64: Typed<segments::entry::ByKey<u64, M, C>>,
}

impl<M: Builtin<C>, C> SegmentKernels<M, C> {
    pub(crate) fn shipped() -> Self {
        Self {
            scan: M::kernel(),
            tiny_scan: Some(M::kernel()),
            reduce: M::kernel(),
            by_u32: M::kernel(),
            by_u64: M::kernel(),
        }
    }
}

/// The kernels of an operator for an axis.
pub struct AxisKernels {
    pub(crate) scan: Bound<axis::Params>,
    pub(crate) reduce: Bound<axis::Params>,
}

impl AxisKernels {
    pub(crate) fn shipped<M: Monoid + Builtin<C>, C: Conversion<M::Item>>(conversion: C) -> Self {
        Self {
            scan: <M as Ships<axis::entry::Scan<M, C>>>::kernel().bind(conversion),
            reduce: <M as Ships<axis::entry::Reduce<M, C>>>::kernel().bind(conversion),
        }
    }
}

/// The kernels of a sort.
pub struct SortKernels {
    pub histogram: Bound<sort::Params>,
    pub tiny: Bound<sort::Params>,
    pub short: Bound<sort::Params>,
    pub long: Bound<sort::Params>,
    pub finish: Bound<sort::Params>,
}

impl SortKernels {
    /// For keys `K` with values of 0, 4 or 8 bytes.
    pub fn new<K: Width>(value_bytes: usize) -> Self {
        match value_bytes {
            0 => Self::with::<K, ()>(),
            4 => Self::with::<K, u32>(),
            _ => Self::with::<K, u64>(),
        }
    }

    fn with<K: Width + SortsWith<V>, V>() -> Self {
        Self {
            histogram: <K as Ships<sort::entry::Histogram<K>>>::kernel().erased(),
            tiny: <K as Ships<sort::entry::Tiny<K, V>>>::kernel().erased(),
            short: <K as Ships<sort::entry::Short<K, V>>>::kernel().erased(),
            long: <K as Ships<sort::entry::Long<K, V>>>::kernel().erased(),
            finish: <K as Ships<sort::entry::Finish<K, V>>>::kernel().erased(),
        }
    }
}

/// The kernels that find the best items of long lines.
pub struct TopKernels {
    pub(crate) sample: Bound<top::Params>,
    pub(crate) filter: Bound<top::Params>,
    pub(crate) pick: Bound<top::Params>,
    pub(crate) pick_segments: Bound<top::Params>,
    pub(crate) candidate_bytes: usize,
}

impl TopKernels {
    fn new<K: Key + TopsWith<E>, E: top::candidate::Candidate>() -> Self {
        Self {
            sample: <K as Ships<top::entry::Sample<K, E>>>::kernel().bind(()),
            filter: <K as Ships<top::entry::Filter<K, E>>>::kernel().bind(()),
            pick: <K as Ships<top::entry::Pick<K, E>>>::kernel().bind(()),
            pick_segments: <K as Ships<top::entry::PickSegments<K, E>>>::kernel().bind(()),
            candidate_bytes: size_of::<E>(),
        }
    }
}

/// The kernels around a sort of all the candidates of a line.
pub struct BulkKernels {
    pub(crate) confirm: Bound<top::Params>,
    pub(crate) unpack: Bound<top::Params>,
}

impl BulkKernels {
    fn new<K: Key + Ships<top::entry::Confirm<K>> + Ships<top::entry::Unpack<K>>>() -> Self {
        Self {
            confirm: <K as Ships<top::entry::Confirm<K>>>::kernel().bind(()),
            unpack: <K as Ships<top::entry::Unpack<K>>>::kernel().bind(()),
        }
    }
}
