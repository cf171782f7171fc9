//! Bad input that only a kernel can see. One word holds the fault with the lowest index, or 0.

use core::sync::atomic::Ordering::Relaxed;

use crate::intrinsics::memory::Global;

const KIND_BITS: u32 = 2;

/// What is wrong with an entry of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It is less than the offset before it.
    OffsetFalls,
    /// It is greater than the number of items.
    OffsetPastEnd,
    /// It names a cell that there is not.
    NoSuchCell,
    /// It is an index past the last item.
    IndexPastEnd,
}

/// # Safety
/// `word` is in bounds, and accessed only atomically during the launch.
#[inline(always)]
pub(super) unsafe fn report(word: Global<u64>, fault: Fault, index: u64) {
    word.atomic().fetch_max(!(index << KIND_BITS | fault as u64), Relaxed);
}

/// Reports the offset at `index` if it is less than the `earlier` one or greater than `len`, and
/// returns whether it is.
///
/// # Safety
/// As for [`report`].
#[inline(always)]
pub(super) unsafe fn report_offset(
    word: Global<u64>,
    index: u64,
    (earlier, offset): (u64, u64),
    len: u64,
) -> bool {
    let is_bad = offset > len || offset < earlier;
    if is_bad {
        report(word, if offset > len { Fault::OffsetPastEnd } else { Fault::OffsetFalls }, index);
    }
    is_bad
}

/// The fault that a word holds, with the index of its entry.
pub fn decode(word: u64) -> Option<(Fault, u64)> {
    let kinds = [Fault::OffsetFalls, Fault::OffsetPastEnd, Fault::NoSuchCell, Fault::IndexPastEnd];
    (word != 0).then(|| (kinds[!word as usize % (1 << KIND_BITS)], !word >> KIND_BITS))
}
