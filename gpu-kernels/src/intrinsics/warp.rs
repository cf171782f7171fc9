//! Exchanges among the lanes of a warp. Shuffles and votes do not order memory.

use bytemuck::Pod;

use super::{bits, thread::thread_rank};

/// Lanes in a warp.
pub const WARP_SIZE: u32 = 32;
/// The mask that names every lane.
pub const FULL_MASK: u32 = u32::MAX;

#[cfg(target_arch = "nvptx64")]
unsafe extern "unadjusted" {
    #[link_name = "llvm.nvvm.shfl.sync.up.i32"]
    fn shfl_up(mask: u32, value: u32, delta: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.idx.i32"]
    fn shfl_idx(mask: u32, value: u32, lane: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.bfly.i32"]
    fn shfl_bfly(mask: u32, value: u32, lane_bits: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    fn vote_ballot(mask: u32, predicate: bool) -> u32;
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    fn bar_warp_sync(mask: u32);
}

/// This thread's index in its warp.
#[inline(always)]
pub fn lane_id() -> u32 {
    thread_rank() % WARP_SIZE
}

/// This warp's index in its block.
#[inline(always)]
pub fn warp_id() -> u32 {
    thread_rank() / WARP_SIZE
}

/// Waits for the lanes of `mask`, and orders their earlier memory accesses before their later ones.
///
/// # Safety
/// Exactly the lanes of `mask` call this.
#[inline(always)]
pub unsafe fn sync_warp(mask: u32) {
    gpu_only!(bar_warp_sync(mask))
}

/// The `value` of the lane `delta` below this one, or this lane's own if there is none.
///
/// # Safety
/// Exactly the lanes of `mask` call this, and the lane read is among them.
#[inline(always)]
pub unsafe fn warp_shuffle_up<T: Pod>(mask: u32, value: T, delta: u32) -> T {
    bits::map_words(value, |word| gpu_only!(shfl_up(mask, word, delta, 0)))
}

/// The `value` of `lane`.
///
/// # Safety
/// Exactly the lanes of `mask` call this, and the lane read is among them.
#[inline(always)]
pub unsafe fn warp_shuffle_idx<T: Pod>(mask: u32, value: T, lane: u32) -> T {
    bits::map_words(value, |word| gpu_only!(shfl_idx(mask, word, lane, WARP_SIZE - 1)))
}

/// The `value` of the lane whose index differs from this one's in `lane_bits`.
///
/// # Safety
/// Exactly the lanes of `mask` call this, and the lane read is among them.
#[inline(always)]
pub unsafe fn warp_shuffle_xor<T: Pod>(mask: u32, value: T, lane_bits: u32) -> T {
    bits::map_words(value, |word| gpu_only!(shfl_bfly(mask, word, lane_bits, WARP_SIZE - 1)))
}

/// The lanes whose `predicate` holds.
///
/// # Safety
/// Exactly the lanes of `mask` call this.
#[inline(always)]
pub unsafe fn warp_vote_ballot(mask: u32, predicate: bool) -> u32 {
    gpu_only!(vote_ballot(mask, predicate))
}
