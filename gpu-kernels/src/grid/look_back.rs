//! Single-pass scan across blocks: each tile looks back at what earlier tiles have published.
//!
//! Tiles are the leaves of a tree with 32 children to a node. A tile publishes its own total, and
//! the total of each node whose last leaf it is. Its prefix is then the earlier siblings of its
//! ancestors, combined: one warp-wide load for each level. No prefix waits for another prefix, and
//! the grouping does not depend on timing, so float sums repeat bit for bit.
//!
//! A node's total travels as 64-bit words, each holding 32 bits of it beside the launch's epoch.
//! A word vouches for itself, so it needs no fence, and nothing is cleared between launches.

use bytemuck::Pod;

use crate::intrinsics::bits::{set_word, word, word_count};
use crate::intrinsics::memory::{Global, Shared, field};
use crate::intrinsics::thread::{grid_dim_x, sync_threads};
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::{Monoid, block, warp};

/// Levels in the tree, and so the warps that a block needs.
const LEVELS: u32 = 6;
const LEVEL_BITS: u32 = WARP_SIZE.ilog2();
/// The most tiles in one launch.
pub const MAX_TILES: u64 = 1 << (LEVELS * LEVEL_BITS);
/// Old words are retagged this often, so that none is still there when its epoch comes round again.
pub const RETAG_PERIOD: u32 = 1 << 30;

/// A cache line for each node: polling one next to another that is being written is slow.
pub type Slot = [u64; 16];

/// The slots that `tiles` tiles need: one for the ticket counter, and one for each node.
pub const fn slot_count(tiles: u64) -> u64 {
    1 + tiles + tiles / (WARP_SIZE as u64 - 1)
}

/// The shared memory of a look-back.
#[repr(C)]
pub struct Scratch<T> {
    ticket: u64,
    levels: [T; LEVELS as usize],
}

/// One block's part in a look-back.
pub struct LookBack<T> {
    /// The tile that this block must process.
    pub tile: u32,
    epoch: u32,
    nodes: Global<Slot>,
    scratch: Shared<Scratch<T>>,
}

impl<T: Pod> LookBack<T> {
    /// Gives this block the next tile. Every earlier tile then belongs to a running block.
    ///
    /// # Safety
    /// Every thread of the grid calls this once, then [`Self::prefix`]. Blocks have at least
    /// `LEVELS` warps, and leave `scratch` alone. `slots` holds `capacity` slots, at least
    /// `slot_count` of the grid, which were zeroed once and since used only by finished look-backs.
    #[inline(always)]
    pub unsafe fn begin(slots: Global<Slot>, capacity: u64, scratch: Shared<Scratch<T>>) -> Self {
        const { assert!(2 * size_of::<T>() <= size_of::<Slot>(), "an item is at most 64 bytes") };
        // The counter holds the finished launches in its upper half, and the tickets below.
        let counter = slots.cast::<u64>();
        let nodes = slots.at(1);
        let epoch_of = |ticket: u64| ((ticket >> 32) as u32).wrapping_add(1);
        let ticket = block::broadcast(field!(scratch, Scratch<T>, ticket), || {
            let ticket = counter.fetch_add(1);
            if ticket as u32 == grid_dim_x() - 1 {
                let epoch = epoch_of(ticket);
                // The last ticket comes after all others.
                counter.write(tagged(epoch, 0));
                if epoch.is_multiple_of(RETAG_PERIOD) {
                    retag(nodes, capacity - 1, epoch);
                }
            }
            ticket
        });
        Self { tile: ticket as u32, epoch: epoch_of(ticket), nodes, scratch }
    }

    /// Publishes this tile's `total`, and returns the totals of all earlier tiles, combined.
    ///
    /// # Safety
    /// The whole block calls this once, with the same `total`.
    #[inline(always)]
    pub unsafe fn prefix<M: Monoid<Item = T>>(&self, total: T) -> T {
        let levels = field!(self.scratch, Scratch<T>, levels);
        if warp_id() < LEVELS {
            let siblings = match warp_id() {
                0 => self.publish_upward::<M>(total),
                level => self.earlier_siblings::<M>(level),
            };
            if lane_id() == 0 {
                levels.item(warp_id()).write(siblings);
            }
        }
        sync_threads();
        let mut prefix = levels.item(0).read();
        for level in 1..LEVELS {
            prefix = M::combine(levels.item(level).read(), prefix);
        }
        prefix
    }

    /// Publishes every node that ends with this tile, and returns the tile's earlier siblings.
    ///
    /// # Safety
    /// One whole warp of the block calls this.
    #[inline(always)]
    unsafe fn publish_upward<M: Monoid<Item = T>>(&self, mut total: T) -> T {
        let mut leaf_siblings = M::IDENTITY;
        let mut level = 0;
        loop {
            if lane_id() == 0 {
                let words = self.node(level, self.ancestor(level));
                for index in 0..word_count::<T>() {
                    words.at(index as u64).store_relaxed(tagged(self.epoch, word(&total, index)));
                }
            }
            let ends_parent = self.ancestor(level) % WARP_SIZE == WARP_SIZE - 1;
            if level > 0 && !ends_parent {
                return leaf_siblings;
            }
            let siblings = self.earlier_siblings::<M>(level);
            if level == 0 {
                leaf_siblings = siblings;
            }
            if !ends_parent {
                return leaf_siblings;
            }
            total = M::combine(siblings, total);
            level += 1;
        }
    }

    /// Waits for the earlier siblings of this tile's ancestor at `level`, and combines them.
    ///
    /// # Safety
    /// The whole warp calls this.
    #[inline(always)]
    unsafe fn earlier_siblings<M: Monoid<Item = T>>(&self, level: u32) -> T {
        let ancestor = self.ancestor(level);
        let sibling = ancestor - ancestor % WARP_SIZE + lane_id();
        let mut total = M::IDENTITY;
        if sibling < ancestor {
            let words = self.node(level, sibling);
            loop {
                let mut is_published = true;
                for index in 0..word_count::<T>() {
                    let seen = words.at(index as u64).load_relaxed();
                    is_published &= (seen >> 32) as u32 == self.epoch;
                    set_word(&mut total, index, seen as u32);
                }
                if is_published {
                    break;
                }
            }
        }
        warp::reduce::<M>(total)
    }

    /// The index, within `level`, of the node above this tile.
    #[inline(always)]
    fn ancestor(&self, level: u32) -> u32 {
        self.tile >> (level * LEVEL_BITS)
    }

    /// The words of a node. Levels lie one after another, and hold complete nodes only.
    #[inline(always)]
    fn node(&self, level: u32, index: u32) -> Global<u64> {
        let mut slot = index;
        for lower in 0..LEVELS {
            if lower < level {
                slot += grid_dim_x() >> (lower * LEVEL_BITS);
            }
        }
        self.nodes.at(slot.into()).cast()
    }
}

#[inline(always)]
fn tagged(epoch: u32, payload: u32) -> u64 {
    u64::from(epoch) << 32 | u64::from(payload)
}

/// Moves every word of an older launch to the epoch before this one.
///
/// # Safety
/// `count` slots at `nodes` are in bounds, and accessed only atomically.
#[inline(always)]
unsafe fn retag(nodes: Global<Slot>, count: u64, epoch: u32) {
    let mut word = nodes.cast::<u64>();
    while word.address() < nodes.at(count).address() {
        let seen = word.load_relaxed();
        if (seen >> 32) as u32 != epoch {
            // Fails, as it should, if a tile has just published here.
            word.compare_and_swap(seen, tagged(epoch.wrapping_sub(1), 0));
        }
        word = word.at(1);
    }
}
