//! Finishing lines that are sorted by their top digit alone.
//!
//! Keys that share it are mostly few, so threads order them by the bits below: first within their
//! own runs, and then across the seams between those. That costs a third of a pass.

use super::Slots;
use super::network::{Run, padded, sort_own};
use super::tuning::{CLOSE_NEIGHBOURS, MAX_THREADS, RUN, RUN_BITS, SEAM};
use crate::intrinsics::bits::opaque;
use crate::intrinsics::thread::{sync_threads_or, thread_idx_x};
use crate::kernels::key::Key;
use crate::unrolled;

/// A word has the number of its tie within the run, then a digit, and then its origin.
const ORIGIN_BITS: u32 = padded(MAX_THREADS << RUN_BITS).ilog2() + 1;
const DIGIT_BITS: u32 = u32::BITS - RUN_BITS - ORIGIN_BITS;

/// The top digit is the bits of a key from `top_shift` up.
#[allow(clippy::missing_safety_doc, reason = "`sort` states the contract")]
impl<K: Key> Slots<K> {
    /// Whether the unsorted keys suggest ties that are too long to settle. It is a barrier.
    #[inline(always)]
    pub(super) unsafe fn are_crowded(self, top_shift: u32) -> bool {
        let (keys, below) = (self.keys.at(padded(first_slot())), below::<K>(top_shift));
        let (mut previous, mut close) = (keys.read(), 0);
        for item in 1..RUN {
            let key = keys.at(item as u32).read();
            close += u32::from((key ^ previous).minus(K::narrow(1)) < below);
            previous = key;
        }
        sync_threads_or(close >= CLOSE_NEIGHBOURS)
    }

    /// Whether two of the first `wanted` items of a line have the same digit. Lines fit a warp.
    #[inline(always)]
    pub(super) fn has_tie(self, run: &Run, slot_mask: u32, wanted: u32) -> bool {
        let (first, columns) = (first_slot(), !(!0 << self.bits));
        let (mut previous, mut closest) = (self.block.warp().shuffle_up(run[RUN - 1], 1), u32::MAX);
        for item in 0..RUN {
            if ((first + item as u32) & columns).wrapping_sub(1) < wanted - 1 {
                closest = opaque(closest.min(run[item] ^ previous));
            }
            previous = run[item];
        }
        closest <= slot_mask
    }

    /// Orders the ties of each warp that `is_tied`, and returns whether that has sorted its lines.
    /// Lines are whole runs, and this thread has written the origins of its own. It ends with a barrier.
    #[inline(always)]
    pub(super) unsafe fn settle(self, top_shift: u32, is_tied: bool) -> bool {
        let goes_on = first_slot() & !(!0 << self.bits) != 0;
        if is_tied {
            let first = padded(first_slot());
            self.order_ties::<RUN>(top_shift, |item| first + item as u32);
        }
        self.block.sync();
        if is_tied && goes_on {
            let first = padded(first_slot() - SEAM as u32 / 2);
            self.order_ties::<SEAM>(top_shift, |item| first + (item + item / (SEAM / 2)) as u32);
        }
        self.block.sync();
        let mut falls = false;
        if is_tied {
            let (first, key) = (first_slot(), |place: u32| self.keys.at(self.origin(place)).read());
            let mut previous = key(padded(first - u32::from(goes_on)));
            for item in 0..RUN {
                let next = key(padded(first) + item as u32);
                (falls, previous) = (falls | (next < previous), next);
            }
        }
        !sync_threads_or(falls)
    }

    /// Orders the ties among `N` consecutive slots of a line, whose padded `place`s only this thread uses.
    #[inline(always)]
    unsafe fn order_ties<const N: usize>(self, top_shift: u32, place: impl Fn(usize) -> u32) {
        let (shift, below) = (top_shift.saturating_sub(DIGIT_BITS), below::<K>(top_shift));
        let (mut previous, mut tie) = (K::FIRST, 0);
        let mut words: [u32; N] = unrolled::array(|item| {
            let origin = self.origin(place(item));
            let key = self.keys.at(origin).read();
            if item > 0 && key ^ previous > below {
                tie += 1 << (DIGIT_BITS + ORIGIN_BITS);
            }
            previous = key;
            let digit = (key.word() >> shift).widen() as u32 % (1 << DIGIT_BITS);
            opaque(tie + (digit << ORIGIN_BITS) + origin)
        });
        sort_own(&mut words, RUN_BITS);
        for item in 0..N {
            self.origins.at(place(item)).write((words[item] % (1 << ORIGIN_BITS)) as u16);
        }
    }
}

/// The first slot of this thread's run. Each use takes it anew, or LLVM would keep what it has worked
/// out for every slot.
#[inline(always)]
pub(super) fn first_slot() -> u32 {
    opaque(thread_idx_x() << RUN_BITS)
}

/// The bits below the top digit.
#[inline(always)]
fn below<K: Key>(top_shift: u32) -> K {
    K::narrow(!(!0 << top_shift))
}
