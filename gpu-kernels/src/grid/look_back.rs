//! Single-pass scan across blocks: each tile looks back at what earlier tiles have published.
//!
//! Tiles are the leaves of a tree with 32 children to a node. A tile publishes its own total, and
//! the total of each node whose last leaf it is. Its prefix is then the earlier siblings of its
//! ancestors, combined: one warp-wide load for each level. No prefix waits for another prefix, and
//! the grouping does not depend on timing, so float sums repeat bit for bit.
//!
//! A node's total travels as 64-bit words, each holding 32 bits of it beside the launch's epoch.
//! A word vouches for itself, so it needs no fence, and nothing is cleared between launches.

use core::marker::PhantomData;
use core::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use crate::intrinsics::bits::{set_word, word, word_count};
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::grid_dim_x;
use crate::intrinsics::warp::{WARP_SIZE, lane_id, warp_id};
use crate::{Block, GlobalSlice, Monoid, static_shared};

/// Levels in the tree.
const LEVELS: u32 = 6;
const LEVEL_BITS: u32 = WARP_SIZE.ilog2();
/// The most tiles in one launch.
pub const MAX_TILES: u64 = 1 << (LEVELS * LEVEL_BITS);
/// Old words are retagged this often, so that none is still there when its epoch comes round again.
pub const RETAG_PERIOD: u32 = 1 << 30;

/// A cache line for each node: polling one next to another that is being written is slow.
type Slot = [u64; SLOT_WORDS];
pub(super) const SLOT_WORDS: usize = 16;

/// The `u64`s of scratch that a [`LookBack`] needs for this many blocks.
pub const fn look_back_words(blocks: usize) -> usize {
    // A slot for the ticket counter, and one for each node.
    (1 + blocks + blocks / (WARP_SIZE as usize - 1)) * SLOT_WORDS
}

/// A scan across the blocks of one launch, however many there are.
///
/// Each block takes a tile, works out its total, and learns what all earlier tiles add up to. The
/// grouping does not depend on timing, so float sums repeat bit for bit.
///
/// ```
/// use warpwise_kernels::{Block, GlobalSlice, LookBack, Sum, kernel};
///
/// #[kernel]
/// unsafe fn offsets(block: Block, counts: GlobalSlice<u32>, scratch: GlobalSlice<u64>) {
///     let look_back = LookBack::<Sum<u32>>::begin(block, scratch);
///     let index = look_back.tile() * block.threads() + block.thread();
///     let in_tile = block.scan::<Sum<u32>>(counts.get(index).unwrap_or(0));
///     let earlier_tiles = look_back.prefix(in_tile.total);
///     if index < counts.len() {
///         counts.write(index, earlier_tiles + in_tile.prefix);
///     }
/// }
/// ```
#[must_use = "later tiles wait until this one has called `prefix`"]
pub struct LookBack<M> {
    block: Block,
    tile: u32,
    epoch: Epoch,
    nodes: Global<Slot>,
    operator: PhantomData<M>,
}

impl<M: Monoid> LookBack<M> {
    /// Gives this block the next tile. Every earlier tile then belongs to a running block.
    ///
    /// Every thread of the grid calls this once, and then [`Self::prefix`]. `scratch` is zeroed
    /// before its first launch, and is ready for another as soon as one has ended. After a launch
    /// that was aborted, zero it again.
    ///
    /// # Panics
    /// If `scratch` is shorter than [`look_back_words`], or the grid has more than one axis or
    /// more than 2^30 blocks.
    #[inline(always)]
    pub fn begin(block: Block, scratch: GlobalSlice<u64>) -> Self {
        assert!(block.count() == grid_dim_x() as usize && u64::from(grid_dim_x()) <= MAX_TILES);
        assert!(scratch.len() >= look_back_words(block.count()));
        // SAFETY: that was just checked.
        unsafe { Self::begin_unchecked(block, scratch.pointer(0), scratch.len() as u64) }
    }

    /// # Safety
    /// [`Self::begin`] would not panic with the `words` at `scratch`.
    #[inline(always)]
    pub(crate) unsafe fn begin_unchecked(block: Block, scratch: Global<u64>, words: u64) -> Self {
        const { assert!(word_count::<M::Item>() <= SLOT_WORDS, "an item is at most 64 bytes") };
        // The counter holds the finished launches in its upper half, and the tickets below.
        let counter = scratch;
        let nodes = scratch.cast::<Slot>().at(1);
        let epoch_of = |ticket: u64| ((ticket >> 32) as u32).wrapping_add(1);
        let ticket = block.broadcast(static_shared!(ticket: u64), || {
            // A block that is alone needs no ticket, and publishes nothing.
            if grid_dim_x() == 1 {
                return 0;
            }
            let ticket = counter.atomic().fetch_add(1, Relaxed);
            if ticket as u32 == grid_dim_x() - 1 {
                let epoch = epoch_of(ticket);
                // The last ticket comes after all others.
                counter.write(tagged(epoch, 0));
                if epoch.is_multiple_of(RETAG_PERIOD) {
                    retag(nodes.cast(), scratch.at(words), epoch);
                }
            }
            ticket
        });
        let epoch = Epoch(epoch_of(ticket));
        Self { block, tile: ticket as u32, epoch, nodes, operator: PhantomData }
    }

    /// The epoch and the words of the nodes, for a look-back of another shape.
    #[inline(always)]
    pub(super) fn into_nodes(self) -> (Epoch, Global<u64>) {
        (self.epoch, self.nodes.cast())
    }

    /// The tile that this block must process, in place of the one with its own index.
    #[inline(always)]
    pub fn tile(&self) -> usize {
        self.tile as usize
    }

    /// Publishes this tile's `total`, and returns the totals of all earlier tiles, combined.
    ///
    /// The whole block calls this, with the same `total`.
    #[inline(always)]
    pub fn prefix(self, total: M::Item) -> M::Item {
        let levels = static_shared!(levels: [M::Item; LEVELS as usize]);
        // SAFETY: the scratch covers the grid, and a barrier parts the writes from the reads.
        unsafe {
            // A warp for each level, as far as there are warps.
            let mut level = warp_id();
            while level < LEVELS {
                let siblings = match level {
                    0 => self.publish_upward(total),
                    _ => self.earlier_siblings(level),
                };
                if lane_id() == 0 {
                    levels.item(level).write(siblings);
                }
                if self.block.warps() >= LEVELS {
                    break;
                }
                level += self.block.warps();
            }
            self.block.sync();
            let mut prefix = levels.item(0).read();
            for level in 1..LEVELS {
                prefix = M::combine(levels.item(level).read(), prefix);
            }
            prefix
        }
    }

    /// Publishes every node that ends with this tile, and returns the tile's earlier siblings.
    ///
    /// # Safety
    /// One whole warp of the block calls this.
    #[inline(always)]
    unsafe fn publish_upward(&self, mut total: M::Item) -> M::Item {
        let mut leaf_siblings = M::IDENTITY;
        let mut level = 0;
        loop {
            if lane_id() == 0 && grid_dim_x() > 1 {
                self.epoch.publish(self.node(level, self.ancestor(level)), total);
            }
            let ends_parent = self.ancestor(level) % WARP_SIZE == WARP_SIZE - 1;
            if level > 0 && !ends_parent {
                return leaf_siblings;
            }
            let siblings = self.earlier_siblings(level);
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
    unsafe fn earlier_siblings(&self, level: u32) -> M::Item {
        let ancestor = self.ancestor(level);
        let sibling = ancestor - ancestor % WARP_SIZE + lane_id();
        let mut total = M::IDENTITY;
        if sibling < ancestor {
            let words = self.node(level, sibling);
            while !self.epoch.poll(words, &mut total) {}
        }
        self.block.warp().reduce::<M>(total)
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

/// The number of a launch, which tags the words that it publishes.
#[derive(Clone, Copy)]
pub(super) struct Epoch(u32);

impl Epoch {
    /// Publishes `item` in the `words`.
    ///
    /// # Safety
    /// Those are in bounds, and accessed only atomically.
    #[inline(always)]
    pub unsafe fn publish<T: Pod>(self, words: Global<u64>, item: T) {
        for index in 0..word_count::<T>() {
            words.at(index as u64).atomic().store(tagged(self.0, word(&item, index)), Relaxed);
        }
    }

    /// Reads such an item, and returns whether this launch has published all of it.
    ///
    /// # Safety
    /// As for [`Self::publish`].
    #[inline(always)]
    pub unsafe fn poll<T: Pod>(self, words: Global<u64>, item: &mut T) -> bool {
        let mut is_published = true;
        for index in 0..word_count::<T>() {
            let seen = words.at(index as u64).atomic().load(Relaxed);
            is_published &= (seen >> 32) as u32 == self.0;
            set_word(item, index, seen as u32);
        }
        is_published
    }
}

#[inline(always)]
fn tagged(epoch: u32, payload: u32) -> u64 {
    u64::from(epoch) << 32 | u64::from(payload)
}

/// Moves every word of an older launch to the epoch before this one.
///
/// # Safety
/// The words from `word` up to `end` are in bounds, and accessed only atomically.
#[inline(always)]
unsafe fn retag(mut word: Global<u64>, end: Global<u64>, epoch: u32) {
    while word.address() < end.address() {
        let seen = word.atomic().load(Relaxed);
        if (seen >> 32) as u32 != epoch {
            // Fails, as it should, if a tile has just published here.
            word.atomic().compare_and_swap(seen, tagged(epoch.wrapping_sub(1), 0), Relaxed);
        }
        word = word.at(1);
    }
}
