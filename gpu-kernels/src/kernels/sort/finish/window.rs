//! A window, and the choice of how to sort it.

use bytemuck::{Pod, Zeroable};

use super::interpolation::{self, BINS, between, within_buckets};
use super::survey::{self, Survey};
use super::{Method, check, merge};
use crate::Block;
use crate::intrinsics::bits::opaque;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::kernels::key::{Key, Recoding};
use crate::kernels::sort::Params;
use crate::kernels::sort::tuning::{FINISH_FEW_DESCENTS, FINISH_THREADS as THREADS, finish_batch};

/// Items that one block sorts. No key before it is greater than one of its own, and none after it
/// is less.
#[repr(C, align(16))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Window {
    pub start: u64,
    pub len: u32,
    /// 1 if the items are in the output, and 0 if they are in the alternate buffer.
    is_in_output: u16,
    /// 1 if they are known to be in order.
    is_sorted: u16,
}

/// What the plan knows of a window.
#[repr(C, align(4))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Hints {
    /// The keys are in order already, but for this many low bits.
    unsorted_bits: u16,
    /// An [`Expectation`].
    expectation: u16,
}

/// What the keys of a window are likely to be.
#[derive(Clone, Copy)]
pub(super) enum Expectation {
    Any,
    Even,
    Sorted,
    /// In order. They are a *stretch* of a long bucket, which cannot be sorted by itself.
    FirstStretch,
    /// Such a stretch, which must also follow the key before it.
    LaterStretch,
}

impl Hints {
    pub const NONE: Self = Self::new(u64::BITS, Expectation::Any);

    #[inline(always)]
    pub const fn new(unsorted_bits: u32, expectation: Expectation) -> Self {
        Self { unsorted_bits: unsorted_bits as u16, expectation: expectation as u16 }
    }

    #[inline(always)]
    fn is_stretch(self) -> bool {
        self.expectation >= Expectation::FirstStretch as u16
    }

    #[inline(always)]
    fn expects(self, expectation: Expectation) -> bool {
        self.expectation == expectation as u16
    }
}

impl Window {
    #[inline(always)]
    pub fn new(start: u64, len: u32, is_in_output: bool, is_sorted: bool) -> Self {
        Self { start, len, is_in_output: is_in_output.into(), is_sorted: is_sorted.into() }
    }

    /// The first key and the first value.
    #[inline(always)]
    pub(super) fn items<K, V>(self, params: &Params) -> (Global<K>, Global<V>) {
        params.buffer(self.is_in_output != 0).at(self.start)
    }

    /// The first key, and the length.
    #[inline(always)]
    fn keys<K>(self, params: &Params) -> (Global<K>, u32) {
        (self.items::<K, ()>(params).0, self.len)
    }
}

/// Sorts a window into the output, unless it is a stretch that is out of order. Each step reads the
/// window and the hints anew, which leaves it the registers.
///
/// # Safety
/// The whole block calls this with one window that it alone uses. Its dynamic shared memory is
/// free, and is so again after the next barrier.
#[inline(always)]
pub(super) unsafe fn sort<K: Key, V: Pod, const RUN: usize>(
    block: Block,
    params: &Params,
    window: impl Fn() -> Window,
    hints: impl Fn() -> Hints,
) -> Method {
    if window().len == 0 {
        return Method::Skipped;
    }

    // Prefetching the next window instead is 20% slower: L2 does not hold both for every block.
    let (keys, len) = window().keys::<K>(params);
    block.prefetch(keys, len.into(), 0, len);
    let survey = look_at::<K, V>(block, params, &window, &hints);
    if matches!(survey, Survey::Sorted) {
        let Window { start, len, is_in_output, .. } = window();
        if is_in_output == 0 {
            copy_to_output::<K, V>(params, start, len);
        }
        return if hints().is_stretch() { Method::SortedStretch } else { Method::Sorted };
    } else if hints().is_stretch() {
        return Method::DisorderedStretch;
    }

    let len = window().len;
    block.prefetch(window().items::<K, V>(params).1, len.into(), 0, len);
    match survey {
        Survey::Between(extremes)
            if interpolation::try_sort::<K, V>(block, params, &window, between(extremes)) =>
        {
            Method::Interpolated
        }
        Survey::Buckets { shared_bits }
            if len <= BINS && {
                let bin_of = within_buckets(interpolation::heads::<K, V>(len), len, shared_bits);
                interpolation::try_sort::<K, V>(block, params, &window, bin_of)
            } =>
        {
            Method::InterpolatedByBucket
        }
        _ => {
            merge::sort::<K, V, RUN>(block, params, &window);
            Method::Merged
        }
    }
}

/// Learns as much of a window as the hints leave open.
///
/// # Safety
/// As for [`sort`], and the window is not empty.
#[inline(always)]
unsafe fn look_at<K: Key, V: Pod>(
    block: Block,
    params: &Params,
    window: impl Fn() -> Window,
    hints: impl Fn() -> Hints,
) -> Survey<K> {
    if window().is_sorted != 0 {
        return Survey::Sorted;
    }
    if hints().is_stretch() || hints().expects(Expectation::Sorted) {
        let follows = hints().expects(Expectation::LaterStretch);
        if check::is_ascending::<K>(params, window().keys(params), follows) {
            return Survey::Sorted;
        } else if hints().is_stretch() {
            return Survey::NearlySorted;
        }
    }
    let (hints, (keys, len)) = (hints(), window().keys::<K>(params));
    let unsorted = K::narrow(!u64::MAX.unbounded_shl(hints.unsorted_bits.into()));
    if hints.expects(Expectation::Even) {
        let key_at = |index: u32| keys.at(index.into()).read().encode(params.recoding);
        return Survey::Between([key_at(0) & !unsorted, key_at(len - 1) | unsorted]);
    }
    survey::take(block, params, (keys, len), unsorted, interpolation::heads::<K, V>(len))
}

/// Whether a window with so few keys below their predecessors is quicker to merge.
#[inline(always)]
pub(super) fn is_nearly_sorted(descents: u32, len: u32) -> bool {
    descents * FINISH_FEW_DESCENTS < len
}

/// Copies `len` items from the alternate buffer.
///
/// # Safety
/// The whole block calls this, and alone uses the items.
#[inline(always)]
pub unsafe fn copy_to_output<K: Key, V: Pod>(params: &Params, start: u64, len: u32) {
    let (keys, values) = params.output.at::<K, V>(start);
    for_each_item(params.alternate.at(start), len, Recoding::UNSIGNED, |index, key, value| {
        keys.at(index.into()).write(key);
        values.at(index.into()).write(value);
    });
}

/// Visits this thread's share of the items, with their indices and their keys encoded.
///
/// # Safety
/// `len` items may be read.
#[inline(always)]
pub(super) unsafe fn for_each_item<K: Key, V: Pod>(
    (keys, values): (Global<K>, Global<V>),
    len: u32,
    recoding: Recoding,
    mut visit: impl FnMut(u32, K, V),
) {
    let rows = finish_batch(size_of::<K::Word>() + size_of::<V>());
    let mut first = thread_idx_x();
    while first < len {
        no_unroll();
        let (keys, values) = (keys.at(first.into()), values.at(first.into()));
        let (offset, left) = (|row: usize| row as u32 * THREADS, opaque(len - first));
        let mut batch = [(K::FIRST, V::zeroed()); finish_batch(0)];
        for row in 0..rows {
            if offset(row) < left {
                batch[row].0 = keys.at(offset(row).into()).read();
                batch[row].1 = values.at(offset(row).into()).read();
            }
        }
        if recoding != Recoding::UNSIGNED {
            for row in 0..rows {
                batch[row].0 = batch[row].0.encode(recoding);
            }
        }
        for row in 0..rows {
            if offset(row) < left {
                visit(first + offset(row), batch[row].0, batch[row].1);
            }
        }
        first += offset(rows);
    }
}
