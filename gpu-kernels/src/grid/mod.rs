//! Cooperation among the blocks of one launch, which may start in any order.

pub mod digit_look_back;
pub mod look_back;

use crate::block;
use crate::intrinsics::memory::{Global, Shared};
use crate::intrinsics::thread::grid_dim_x;

/// Whether this block is the last of the grid to get here. If so, it sees what each other block
/// wrote before its last barrier, and what thread 0 of each wrote before its call.
///
/// # Safety
/// Every thread of the grid calls this once, with one `arrivals` counter that is 0 at launch; it is
/// 0 again afterwards. `scratch` is free again after the next barrier.
#[inline(always)]
pub unsafe fn is_last_block(arrivals: Global<u32>, scratch: Shared<u32>) -> bool {
    let last = grid_dim_x() - 1;
    // Each block's release pairs with the last block's acquire.
    block::broadcast(scratch, || arrivals.fetch_inc_acqrel(last)) == last
}

/// This block's number in order of arrival. A block may wait for lower numbers, since they have
/// all started; CUDA promises no such thing of lower block indices.
///
/// # Safety
/// As for [`is_last_block`].
#[inline(always)]
pub unsafe fn take_ticket(tickets: Global<u32>, scratch: Shared<u32>) -> u32 {
    block::broadcast(scratch, || tickets.fetch_inc(grid_dim_x() - 1))
}
