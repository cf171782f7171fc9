//! Thin kernels around the building blocks for tiles. In most, one block walks over all the tiles
//! with no barrier of its own, to show that scratch is free again.

use bytemuck::Pod;
use warpwise_kernels::{
    Block, GlobalSlice, RadixKey, RadixOrder, RadixScratch, TileSource, kernel, shared,
};

/// Calls `visit` with the start of each tile of `len` items, and of an empty one behind them.
#[inline(always)]
fn for_each_tile<const N: usize>(block: Block, len: usize, mut visit: impl FnMut(usize)) {
    let mut start = 0;
    while start < len + block.threads() * N {
        visit(start);
        start += block.threads() * N;
    }
}

/// Loads the tile at `start` in both arrangements, and writes what each thread got.
#[inline(always)]
fn load<T: Pod, const N: usize>(
    block: Block,
    source: impl TileSource<T>,
    (start, padding): (usize, T),
    loaded: GlobalSlice<[[T; N]; 2]>,
) {
    let blocked = block.load_blocked(source, start, padding);
    loaded.write(block.thread(), [blocked, block.load_striped(source, start, padding)]);
}

/// Defines kernels that load a tile from either kind of slice, and that store one.
macro_rules! moves {
    ($load:ident, $store:ident, $item:ty, $n:literal) => {
        #[kernel]
        unsafe fn $load(
            block: Block,
            global: GlobalSlice<$item>,
            reference: &[$item],
            start: usize,
            padding: $item,
            from_global: GlobalSlice<[[$item; $n]; 2]>,
            from_reference: GlobalSlice<[[$item; $n]; 2]>,
        ) {
            load(block, global, (start, padding), from_global);
            load(block, reference, (start, padding), from_reference);
        }

        #[kernel]
        unsafe fn $store(
            block: Block,
            items: &[[$item; $n]],
            start: usize,
            blocked: GlobalSlice<$item>,
            striped: GlobalSlice<$item>,
        ) {
            block.store_blocked(blocked, start, items[block.thread()]);
            block.store_striped(striped, start, items[block.thread()]);
        }
    };
}

moves!(load_bytes, store_bytes, u8, 4);
moves!(load_words, store_words, u32, 8);
moves!(load_pairs, store_pairs, [u32; 2], 3);

/// A reference need not point into global memory.
#[kernel]
unsafe fn load_local(block: Block, start: usize, loaded: GlobalSlice<[u32; 2]>) {
    let own = [1, 2, 3, 4, 5].map(|factor| factor * start as u32);
    loaded.write(block.thread(), block.load_blocked(own.as_slice(), start, 0));
}

/// Writes each item's predecessor beside it, or `[0; 3]` if it has none.
#[kernel]
unsafe fn predecessors(block: Block, items: &[[u8; 3]], pairs: GlobalSlice<[[u8; 3]; 2]>) {
    for_each_tile::<2>(block, items.len(), |start| {
        let tile: [_; 2] = block.load_blocked(items, start, [0; 3]);
        let before = items.get(start.wrapping_sub(1)).copied();
        let pair = |before: Option<_>, item| [before.unwrap_or([0; 3]), item];
        block.store_blocked(pairs, start, block.adjacent_difference(tile, before, pair));
    });
}

/// Counts the items that are not `u16::MAX`, and writes the counts after each tile. It starts afresh
/// at every third.
#[kernel]
unsafe fn histograms(block: Block, items: &[u16], bins: usize, history: GlobalSlice<u32>) {
    shared!(block, room: [u32; 300]);
    let (counts, mut tiles) = (room.slice(0..bins), 0);
    for_each_tile::<4>(block, items.len(), |start| {
        let tile: [_; 4] = block.load_blocked(items, start, 0);
        let bin =
            |place, item| (start + place < items.len() && item != u16::MAX).then_some(item as _);
        if tiles % 3 == 0 {
            block.histogram(tile, counts, bin);
        } else {
            block.add_to_histogram(tile, counts, bin);
        }
        // Backwards, so that a thread reads other counts than it clears.
        for bin in block.share(bins).map(|index| bins - 1 - index) {
            history.write(tiles * bins + bin, counts.read(bin));
        }
        tiles += 1;
    });
}

#[inline(always)]
fn order<K: RadixKey>([is_descending, start, end]: [u32; 3]) -> RadixOrder<K> {
    if is_descending == 0 { RadixOrder::ASCENDING } else { RadixOrder::DESCENDING }
        .with_bits(start..end)
}

/// Sorts each tile, in scratch that the launch asks for.
#[inline(always)]
fn sort_pairs<K: RadixKey, V: Pod, const N: usize>(
    block: Block,
    (keys, values): (GlobalSlice<K>, GlobalSlice<V>),
    order: RadixOrder<K>,
) {
    for_each_tile::<N>(block, keys.len(), |start| {
        let own_keys: [K; N] = block.load_blocked(keys, start, order.last());
        let own_values = block.load_blocked(values, start, V::zeroed());
        let sorted = block.radix_sort_pairs(own_keys, own_values, order, block.dynamic_shared());
        block.store_blocked(keys, start, sorted.0);
        block.store_blocked(values, start, sorted.1);
    });
}

#[kernel(max_threads = 1024)]
unsafe fn sort_f32(block: Block, keys: GlobalSlice<f32>, how: [u32; 3]) {
    shared!(block, scratch: [RadixScratch<f32, 4>; 32]);
    for_each_tile::<4>(block, keys.len(), |start| {
        let tile = block.load_blocked(keys, start, order(how).last());
        block.store_blocked(keys, start, block.radix_sort(tile, order(how), scratch));
    });
}

#[kernel(max_threads = 1024)]
unsafe fn sort_halves(block: Block, keys: GlobalSlice<u16>, how: [u32; 3], is_bf16: u32) {
    let order = if is_bf16 == 0 { order(how).as_f16() } else { order(how).as_bf16() };
    for_each_tile::<1>(block, keys.len(), |start| {
        let tile: [_; 1] = block.load_blocked(keys, start, order.last());
        block.store_blocked(keys, start, block.radix_sort(tile, order, block.dynamic_shared()));
    });
}

/// A warp's values are larger than its cursors.
#[kernel(max_threads = 1024)]
unsafe fn sort_i8_pairs(
    block: Block,
    keys: GlobalSlice<i8>,
    how: [u32; 3],
    values: GlobalSlice<[u32; 3]>,
) {
    sort_pairs::<_, _, 3>(block, (keys, values), order(how));
}

/// Sorts each block's tile by its low bits and then by the rest, which takes a stable sort, and marks
/// the heads of runs. A warp's keys are larger than its cursors.
#[kernel(max_threads = 256, min_blocks = 4)]
unsafe fn sort_twice(block: Block, keys: GlobalSlice<u32>, heads: GlobalSlice<u8>) {
    shared!(block, scratch: [RadixScratch<u32, 16>; 8]);
    let (start, order) = (block.index() * block.threads() * 16, RadixOrder::ASCENDING);
    let tile = block.load_blocked(keys, start, order.last());
    let tile = block.radix_sort(tile, order.with_bits(0..5), scratch);
    let tile = block.radix_sort(tile, order.with_bits(5..32), scratch);
    let is_head = block.adjacent_difference(tile, None, |before, key| before != Some(key));
    block.store_blocked(keys, start, tile);
    block.store_blocked(heads, start, is_head.map(u8::from));
}

/// Its values straddle words.
#[kernel(max_threads = 1024)]
unsafe fn sort_f64_pairs(
    block: Block,
    keys: GlobalSlice<f64>,
    how: [u32; 3],
    values: GlobalSlice<[u16; 3]>,
) {
    sort_pairs::<_, _, 2>(block, (keys, values), order(how));
}
