//! A stable counting sort by one digit, in which each warp has a stretch of the items.

use super::MAX_WARPS;
use crate::Block;
use crate::intrinsics::memory::Shared;
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
pub use crate::warp::Cursors;
use crate::warp::RADIX;
use crate::warp::Ranking;

/// For each warp and digit: first a count, then the next free rank.
///
/// Warps `clear` and `count`. Behind a barrier, one thread for each digit takes its `total` and
/// says where to `start_at`. Behind another, warps take their ranks from a `ranking`.
#[derive(Clone, Copy)]
pub struct DigitCursors {
    block: Block,
    all: Shared<Cursors>,
}

impl DigitCursors {
    /// # Safety
    /// `all` is aligned for vectors, and has room for each warp. The methods are called in the
    /// order above, with digits below [`RADIX`].
    #[inline(always)]
    pub unsafe fn new(block: Block, all: Shared<Cursors>) -> Self {
        Self { block, all }
    }

    /// The shared memory behind the cursors.
    #[inline(always)]
    pub fn end(self) -> Shared<u8> {
        self.all.at(self.block.warps()).cast()
    }

    #[inline(always)]
    pub fn clear(self) {
        for step in 0..RADIX as u32 / 4 / WARP_SIZE {
            // SAFETY: the warp's own cursors are in bounds.
            unsafe {
                self.own().cast::<[u32; 4]>().at(step * WARP_SIZE + lane_id()).write_vector([0; 4])
            };
        }
        self.block.warp().sync();
    }

    #[inline(always)]
    pub fn count(self, digit: u32) {
        // SAFETY: the warp's own cursors are in bounds.
        unsafe { self.own().item(digit).increment() }
    }

    #[inline(always)]
    pub fn total(self, digit: u32) -> u32 {
        let mut total = 0;
        // SAFETY: this thread alone has the digit.
        self.for_each_warp(digit, |count| total += unsafe { count.read() });
        total
    }

    #[inline(always)]
    pub fn start_at(self, digit: u32, mut next: u32) {
        // SAFETY: this thread alone has the digit.
        self.for_each_warp(digit, |cursor| unsafe {
            let count = cursor.read();
            cursor.write(next);
            next += count;
        });
    }

    #[inline(always)]
    pub fn ranking(self) -> Ranking {
        // SAFETY: the warp alone uses its cursors now.
        unsafe { Ranking::new(self.own()) }
    }

    #[inline(always)]
    fn own(self) -> Shared<Cursors> {
        self.all.at(warp_id())
    }

    #[inline(always)]
    fn for_each_warp(self, digit: u32, mut visit: impl FnMut(Shared<u32>)) {
        for warp in 0..MAX_WARPS as u32 {
            if warp < self.block.warps() {
                visit(self.all.at(warp).item(digit));
            }
        }
    }
}
