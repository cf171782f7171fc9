//! Cooperation among the blocks of one launch, which may start in any order.

pub mod chain;
pub mod column_look_back;
pub mod digit_look_back;
pub mod look_back;
pub mod source;

use core::sync::atomic::Ordering::AcqRel;

use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::grid_dim_x;
use crate::{Block, static_shared};

impl Block {
    /// Whether this block is the last of the grid to get here. If so, it sees what each other block
    /// wrote before its last barrier, and what thread 0 of each wrote before its call.
    ///
    /// # Safety
    /// Every thread of the grid calls this once, with one `arrivals` counter that is 0 at launch;
    /// it is 0 again afterwards.
    #[inline(always)]
    pub(crate) unsafe fn is_last(self, arrivals: Global<u32>) -> bool {
        let last = grid_dim_x() - 1;
        // Each block's release pairs with the last block's acquire.
        let arrive = || arrivals.atomic().place.fetch_inc(last, AcqRel);
        self.broadcast(static_shared!(arrival: u32), arrive) == last
    }
}
