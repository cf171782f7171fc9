//! Stable ranking by an 8-bit digit.

use crate::intrinsics::bits::{and3, complement_if_zero, opaque};
use crate::intrinsics::memory::Shared;
use crate::intrinsics::warp::{FULL_MASK, lane_id, sync_warp, warp_vote_ballot};

/// The most bits in a digit.
pub const RADIX_BITS: u32 = 8;
/// Values of a digit.
pub const RADIX: usize = 1 << RADIX_BITS;

/// For each digit, the next free rank.
pub type Cursors = [u32; RADIX];

/// Hands out ranks to a warp's items: by digit, and within a digit in the order they come.
pub struct Ranking {
    cursors: Shared<Cursors>,
    /// All ones, in a form that ptxas cannot fold away.
    all_lanes: u32,
}

impl Ranking {
    /// # Safety
    /// The whole warp calls this with `cursors` that it alone uses.
    #[inline(always)]
    pub unsafe fn new(cursors: Shared<Cursors>) -> Self {
        Self { cursors, all_lanes: warp_vote_ballot(FULL_MASK, true) }
    }

    /// Takes the next rank for each lane's `digit`. Lanes with one digit take theirs in lane order.
    ///
    /// # Safety
    /// The whole warp calls this, and `digit < RADIX`. The compiler knows none of its bits: `ptxas` 13
    /// would merge their votes, and it miscompiles a `lop3` with one register twice.
    #[inline(always)]
    pub unsafe fn next_rank(&self, digit: u32) -> u32 {
        self.next_rank_with(digit, and3)
    }

    /// [`Self::next_rank`], for a digit of which the compiler may know some bits.
    ///
    /// # Safety
    /// The whole warp calls this, and `digit < RADIX`.
    #[inline(always)]
    pub unsafe fn next_rank_of_any_digit(&self, digit: u32) -> u32 {
        self.next_rank_with(digit, |a, b, c| a & b & c)
    }

    /// # Safety
    /// As for its callers.
    #[inline(always)]
    unsafe fn next_rank_with(&self, digit: u32, and3: impl Fn(u32, u32, u32) -> u32) -> u32 {
        // Eight votes beat `match.any` unless the warp holds very few digits.
        let agree = |bit: u32| {
            let tested = opaque(digit & (1 << bit));
            complement_if_zero(warp_vote_ballot(FULL_MASK, tested != 0), tested, self.all_lanes)
        };
        let peers = and3(agree(0), agree(1), agree(2));
        let peers = and3(peers, agree(3), agree(4));
        let peers = and3(peers, agree(5), agree(6)) & agree(7);

        let cursor = self.cursors.item(digit);
        let rank = cursor.read() + (peers & !(FULL_MASK << lane_id())).count_ones();
        sync_warp(FULL_MASK);
        let is_last_peer = peers & (FULL_MASK << 1 << lane_id()) == 0;
        if is_last_peer {
            cursor.write(rank + 1);
        }
        sync_warp(FULL_MASK);
        rank
    }
}
