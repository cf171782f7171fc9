//! What a run learns of the part of its first line that lies above it.

use super::run::Run;
use super::tile::Tiling;
use super::tuning::THREADS;
use crate::grid::column_look_back::ColumnLookBack;
use crate::intrinsics::memory::{Shared, dynamic_shared_mem};
use crate::intrinsics::thread::{no_unroll, thread_idx_x};
use crate::intrinsics::warp::WARP_SIZE;
use crate::{Block, Monoid};

/// The shared memory for what runs pass on, by the size of the largest item of that. It comes first.
pub const fn carry_bytes(item_bytes: usize) -> usize {
    2 * THREADS as usize * item_bytes
}

/// The shared memory that follows that of `M`.
#[inline(always)]
pub(super) fn after<M: Monoid>() -> Shared<u8> {
    dynamic_shared_mem::<u8>().at(carry_bytes(size_of::<M::Item>()) as u32)
}

/// For each run of a tile, its last line from where that enters the tile.
pub(super) struct Carries<T> {
    /// An item for each thread.
    opens: Shared<T>,
    /// As much room again, which is free.
    spare: Shared<u8>,
}

impl<T: bytemuck::Pod> Carries<T> {
    /// `open` is the thread's own part of its last line, of which the tile has `above` more rows, and
    /// at `most` so many. A group has `run` of them. `Room` has the largest items that pass on.
    ///
    /// # Safety
    /// The whole block calls this.
    #[inline(always)]
    pub unsafe fn scan<M: Monoid<Item = T>, Room: Monoid>(
        block: Block,
        tiling: &Tiling,
        [above, most, run]: [u32; 3],
        mut open: T,
    ) -> Self {
        let half = THREADS * size_of::<Room::Item>() as u32;
        let (mut written, mut spare) =
            (dynamic_shared_mem::<u8>(), dynamic_shared_mem::<u8>().at(half));
        let mut distance = 1;
        loop {
            no_unroll();
            written.cast().at(thread_idx_x()).write(open);
            block.sync();
            if distance * run >= most {
                return Self { opens: written.cast(), spare };
            } else if distance * run <= above {
                open = M::combine(
                    written.cast().at(thread_idx_x() - distance * tiling.width).read(),
                    open,
                );
            }
            (written, spare, distance) = (spare, written, 2 * distance);
        }
    }

    /// What the tile has of a thread's last line, as far as that thread's run.
    ///
    /// # Safety
    /// No other use of the carries has followed a barrier.
    #[inline(always)]
    pub unsafe fn of(&self, thread: u32) -> T {
        self.opens.at(thread).read()
    }

    /// What the tile has of the run's first line above it.
    ///
    /// # Safety
    /// As for [`Self::of`].
    #[inline(always)]
    pub unsafe fn above<M: Monoid<Item = T>>(&self, tiling: &Tiling, own: &Run) -> T {
        if own.behind > 0 { self.of(thread_idx_x() - tiling.width) } else { M::IDENTITY }
    }

    /// All that a full tile has of its last line in a column.
    ///
    /// # Safety
    /// As for [`Self::of`].
    #[inline(always)]
    pub unsafe fn total(&self, tiling: &Tiling, column: u32) -> T {
        self.of((THREADS / tiling.width.max(1) - 1) * tiling.width + column)
    }

    /// Publishes the `total` of each column, whose line so many earlier tiles have `shared`. Returns
    /// what so many `wanted` ones have in the thread's `own_column`.
    ///
    /// # Safety
    /// The whole block calls this, with the look-back of its tile.
    #[inline(always)]
    pub unsafe fn look_back<M: Monoid>(
        &self,
        block: Block,
        (tiling, own_column): (&Tiling, u32),
        (look_back, [shared, wanted]): (&ColumnLookBack<M>, [u32; 2]),
        total: impl Fn(u32) -> M::Item,
    ) -> M::Item {
        // Levels are shared out among teams of whole warps, so none holds up the publishing.
        let team_len = tiling.width.min(THREADS).next_multiple_of(WARP_SIZE).max(WARP_SIZE);
        let (team, column, teams) =
            (thread_idx_x() / team_len, thread_idx_x() % team_len, THREADS / team_len);
        let (is_member, shares) =
            (team < teams && column < tiling.width, self.spare.cast::<M::Item>());
        if is_member && team == 0 {
            look_back.publish(column, total(column), shared);
        }
        let mut prefix = M::IDENTITY;
        if wanted > 0 {
            if is_member {
                shares.at(thread_idx_x()).write(look_back.prefix_at(column, wanted, [team, teams]));
            }
            block.sync();
            for team in 0..teams.min(look_back.levels(wanted)) {
                no_unroll();
                prefix = M::combine(shares.at(team * team_len + own_column).read(), prefix);
            }
        }
        prefix
    }
}
