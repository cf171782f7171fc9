//! The sort's last launch: each block sorts windows of the items, wholly by itself.
//!
//! It tries `interpolation` first, which declines a window that is too long or too crowded. Then
//! it sorts `by_digits`, which takes anything.

use bytemuck::Pod;

use super::{Control, Items, Params, by_digits, interpolation};
use crate::Block;
use crate::intrinsics::memory::{Global, field};
use crate::intrinsics::thread::{block_idx_x, grid_dim_x, no_unroll};
use crate::key::Key;
use crate::tuning::{FINISH_BLOCKS, FINISH_THREADS};

/// The most items that a block with this much shared memory holds.
pub fn capacity(shared_bytes: usize, key_bytes: usize, value_bytes: usize) -> u32 {
    interpolation::capacity(shared_bytes, key_bytes, value_bytes)
}

/// The most shared memory that a block can use for a window of `len` items.
pub fn shared_bytes(len: u32, key_bytes: usize, value_bytes: usize) -> usize {
    interpolation::shared_bytes(len, key_bytes, value_bytes)
        .max(by_digits::shared_bytes(len, key_bytes + value_bytes))
}

/// A run of whole buckets. The pointers are those of its first item.
pub(super) struct Window<K, V> {
    pub keys: Global<K>,
    pub values: Global<V>,
    pub start: u64,
    pub len: u32,
    /// The keys are in order already, but for this many low bits.
    pub unsorted_bits: u32,
}

impl<K, V> Window<K, V> {
    /// The window's part of `items`.
    #[inline(always)]
    pub fn within(&self, items: Items) -> (Global<K>, Global<V>) {
        (items.keys.cast().at(self.start), items.values.cast().at(self.start))
    }
}

/// Sorts the windows of the plan.
///
/// # Safety
/// The passes have run with these `params`. Blocks have `FINISH_THREADS`, and shared memory for
/// their `window_capacity`.
#[inline(always)]
pub unsafe fn finish<K: Key, V: Pod>(params: Params) {
    let block = Block::of::<FINISH_THREADS, FINISH_BLOCKS>();
    let plan = field!(params.control, Control, plan).read();
    let (items, windows) = (plan.items_after(&params, plan.passes()), plan.windows);
    let unsorted_bits = 8 * plan.place(0);
    let start_of = |window: u32| plan.window_start(window, params.len);

    // A block's windows are neighbours, so it knows what to prefetch.
    let share = windows.div_ceil(grid_dim_x().max(1));
    for index in block_idx_x() * share..windows.min((block_idx_x() + 1) * share) {
        no_unroll();
        let start = start_of(index);
        let (keys, values) = (items.keys.cast().at(start), items.values.cast().at(start));
        let len = (start_of(index + 1) - start) as u32;
        let window = Window { keys, values, start, len, unsorted_bits };
        if len > 0 && !interpolation::try_sort::<K, V>(block, &params, &window) {
            by_digits::sort::<K, V>(block, &params, &window);
        }
    }
}
