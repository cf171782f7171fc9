//! The look-back of a sort pass: a scan across tiles for each digit, one thread to a digit.
//!
//! A tile publishes how many keys it has with the digit, walks back over earlier tiles until it
//! meets one that knows where its own keys end, and publishes that in turn. The tree of
//! [`super::look_back`] would read several times as many words for 256 digits.
//!
//! A state is one 64-bit word with its stage in the top byte, so it needs no fence. Stages rise
//! from pass to pass, so states are cleared only once for a whole sort.

use core::sync::atomic::Ordering::Relaxed;

use crate::Atomic;
use crate::intrinsics::memory::Global;
use crate::warp::RADIX;

const STAGE_SHIFT: u32 = 56;

/// The states of one tile. All are 0 before the first pass.
pub type States = [u64; RADIX];

/// One thread's part in the look-back for its digit.
pub struct DigitLookBack {
    /// The digit's state in tile 0.
    column: Global<States>,
    tile: u32,
    /// The lowest state that holds a count of this pass.
    counted: u64,
}

impl DigitLookBack {
    /// The look-back for `digit` in `tile`, during `pass`.
    #[inline(always)]
    pub fn new(states: Global<States>, pass: u32, tile: u32, digit: u32) -> Self {
        let column = states.cast::<u64>().at(digit.into()).cast();
        Self { column, tile, counted: u64::from(2 * pass + 1) << STAGE_SHIFT }
    }

    /// Publishes how many keys of this tile have the digit.
    ///
    /// # Safety
    /// The states of all tiles are in bounds, and no other thread has this tile and digit.
    #[inline(always)]
    pub unsafe fn publish_count(&self, count: u32) {
        self.state(self.tile).store(self.counted | u64::from(count), Relaxed);
    }

    /// How many keys of earlier tiles have the digit. This tile has `count` more.
    ///
    /// # Safety
    /// As for [`Self::publish_count`], which every earlier tile calls without waiting for this one.
    #[inline(always)]
    pub unsafe fn earlier_count<const BATCH: usize>(&self, count: u32) -> u64 {
        let summed = self.counted + (1 << STAGE_SHIFT);
        let mut earlier = 0;
        let mut unread = self.tile;
        while unread > 0 {
            // A batch of loads takes hardly longer than one.
            let mut batch = [summed; BATCH];
            for step in 0..BATCH {
                if (step as u32) < unread {
                    batch[step] = self.state(unread - 1 - step as u32).load(Relaxed);
                }
            }
            for step in 0..BATCH {
                if batch[step] < self.counted {
                    break;
                }
                earlier += batch[step] % (1 << STAGE_SHIFT);
                if batch[step] >= summed {
                    unread = 0;
                    break;
                }
                unread -= 1;
            }
        }
        self.state(self.tile).store(summed | (earlier + u64::from(count)), Relaxed);
        earlier
    }

    /// # Safety
    /// The tile's states are in bounds.
    #[inline(always)]
    unsafe fn state(&self, tile: u32) -> Atomic<u64> {
        self.column.at(tile.into()).cast().atomic()
    }
}
