//! Look-back for many scans side by side: a thread to a column, in each of many chains of tiles.
//!
//! It is the tree of [`super::look_back`], with the same tickets and epochs. A thread reads all the
//! siblings of its own column, so a node has fewer children. A chain may hold several lines, and
//! a node's total is of the last that it has any of.

use core::marker::PhantomData;

use super::look_back::{Epoch, SLOT_WORDS};
use crate::intrinsics::bits::word_count;
use crate::intrinsics::memory::Global;
use crate::intrinsics::thread::no_unroll;
use crate::{LookBack, Monoid};

const LEVEL_BITS: u32 = 3;
const CHILDREN: u32 = 1 << LEVEL_BITS;
/// The most words of siblings that a thread polls at once. Each takes two registers.
const POLLED_WORDS: u32 = 14;

/// The words of a node, which are whole cache lines.
const fn node_words(columns: u32, item_bytes: usize) -> u64 {
    (columns as usize * item_bytes.div_ceil(4)).next_multiple_of(SLOT_WORDS) as u64
}

/// The nodes of a chain, or a few more.
const fn chain_nodes(parts: u32) -> u64 {
    parts as u64 + (parts / (CHILDREN - 1)) as u64
}

/// The `u64`s of scratch for so many chains of `parts` tiles.
pub const fn column_look_back_words(
    chains: u64,
    parts: u32,
    columns: u32,
    item_bytes: usize,
) -> u64 {
    SLOT_WORDS as u64 + chains * chain_nodes(parts) * node_words(columns, item_bytes)
}

/// One tile's part in the look-back of its chain. `M` is commutative.
pub struct ColumnLookBack<M> {
    epoch: Epoch,
    /// The first node of the chain.
    nodes: Global<u64>,
    part: u32,
    parts: u32,
    columns: u32,
    operator: PhantomData<M>,
}

impl<M: Monoid> ColumnLookBack<M> {
    /// For tile `part` of the `parts` of a `chain`. Earlier ones have earlier tickets.
    #[inline(always)]
    pub fn new(ticket: LookBack<M>, chain: u32, [part, parts]: [u32; 2], columns: u32) -> Self {
        const { assert!(M::COMMUTATIVE && word_count::<M::Item>() > 0) };
        let (epoch, nodes) = ticket.into_nodes();
        let words = chain_nodes(parts) * node_words(columns, size_of::<M::Item>());
        Self {
            epoch,
            nodes: nodes.at(u64::from(chain) * words),
            part,
            parts,
            columns,
            operator: PhantomData,
        }
    }

    /// Publishes every node that ends with this tile. `total` is what its `column` has of its last
    /// line, which so many `earlier` tiles have too.
    ///
    /// # Safety
    /// The scratch covers the chains, and one thread calls this for each column.
    #[inline(always)]
    pub unsafe fn publish(&self, column: u32, mut total: M::Item, earlier: u32) {
        if self.part + 1 >= self.parts {
            return;
        }
        let mut level = 0;
        loop {
            no_unroll();
            self.epoch.publish(self.node(level, self.ancestor(level), column), total);
            if self.ancestor(level) % CHILDREN != CHILDREN - 1 {
                return;
            }
            total = M::combine(self.earlier_siblings(level, column, earlier), total);
            level += 1;
        }
    }

    /// What so many `earlier` tiles have of a line, as far as every `step`th level from `level` up
    /// holds that.
    ///
    /// # Safety
    /// The scratch covers the chains, and this tile's publishing does not wait for the call.
    #[inline(always)]
    pub unsafe fn prefix_at(
        &self,
        column: u32,
        earlier: u32,
        [mut level, step]: [u32; 2],
    ) -> M::Item {
        let mut prefix = M::IDENTITY;
        while level < self.levels(earlier) {
            no_unroll();
            prefix = M::combine(self.earlier_siblings(level, column, earlier), prefix);
            level += step;
        }
        prefix
    }

    /// The levels that hold so many earlier tiles.
    #[inline(always)]
    pub fn levels(&self, earlier: u32) -> u32 {
        (u32::BITS - (self.part ^ self.part.saturating_sub(earlier)).leading_zeros())
            .div_ceil(LEVEL_BITS)
    }

    /// Waits for those of an ancestor that have any of so many `earlier` tiles, and combines them.
    ///
    /// # Safety
    /// The scratch covers the chains.
    #[inline(always)]
    unsafe fn earlier_siblings(&self, level: u32, column: u32, earlier: u32) -> M::Item {
        let (ancestor, words) =
            (self.ancestor(level), node_words(self.columns, size_of::<M::Item>()));
        let eldest = (self.part.saturating_sub(earlier) >> (level * LEVEL_BITS))
            .max(ancestor - ancestor % CHILDREN);
        let batch = (POLLED_WORDS / word_count::<M::Item>() as u32).clamp(1, CHILDREN - 1);
        let (mut first, mut left) = (self.node(level, eldest, column), (ancestor - eldest) as i32);
        let mut total = M::IDENTITY;
        while left > 0 {
            no_unroll();
            let (mut node, mut longer, mut are_published) = (first, total, true);
            for sibling in 0..batch as i32 {
                let mut item = M::IDENTITY;
                if sibling < left {
                    are_published &= self.epoch.poll(node, &mut item);
                }
                (node, longer) = (node.opaque().at(words), M::combine(longer, item));
            }
            if are_published {
                (first, total, left) = (node, longer, left - batch as i32);
            }
        }
        total
    }

    #[inline(always)]
    fn ancestor(&self, level: u32) -> u32 {
        self.part >> (level * LEVEL_BITS)
    }

    /// The first word of a column in a node. Levels lie one after another.
    #[inline(always)]
    fn node(&self, level: u32, index: u32, column: u32) -> Global<u64> {
        let (mut slot, mut lower) = (index, 0);
        while lower < level {
            no_unroll();
            (slot, lower) = (slot + (self.parts >> (lower * LEVEL_BITS)), lower + 1);
        }
        self.nodes.at(u64::from(slot) * node_words(self.columns, size_of::<M::Item>())
            + u64::from(column) * word_count::<M::Item>() as u64)
    }
}
