//! An exclusive sum across blocks, in two ways. Neither needs all blocks to run at once.

use warpwise_kernels::{Block, GlobalSlice, LookBack, Sum, kernel, shared};

/// The threads of a block.
pub const THREADS: usize = 128;
/// The items of a block in the three launches.
pub const TILE: usize = 2 * THREADS;

/// In one launch, with an item for each thread.
#[kernel(max_threads = THREADS)]
unsafe fn scan_by_look_back(block: Block, items: GlobalSlice<u32>, scratch: GlobalSlice<u64>) {
    let look_back = LookBack::<Sum<u32>>::begin(block, scratch);
    let index = look_back.tile() * block.threads() + block.thread();
    let in_tile = block.scan::<Sum<u32>>(items.get(index).unwrap_or(0));
    let earlier_tiles = look_back.prefix(in_tile.total);
    if index < items.len() {
        items.write(index, earlier_tiles + in_tile.prefix);
    }
}

/// The first of three launches: each block scans its tile, with about two additions an item.
#[kernel(max_threads = THREADS)]
unsafe fn scan_tiles(block: Block, items: GlobalSlice<u32>, totals: GlobalSlice<u32>) {
    shared!(block, tree: [u32; TILE]);
    let start = block.index() * TILE;
    for index in block.share(TILE) {
        tree.write(index, items.get(start + index).unwrap_or(0));
    }
    // The last places of the two halves of this thread's subtree, if it has one at this level.
    let halves = |level: u32| {
        let right = ((block.thread() + 1) << (level + 1)) - 1;
        (right < TILE).then(|| (right - (1 << level), right))
    };

    // Up-sweep: each subtree's last place gets its total.
    for level in 0..TILE.ilog2() {
        block.sync();
        if let Some((left, right)) = halves(level) {
            tree.write(right, tree.read(left) + tree.read(right));
        }
    }
    if block.thread() == 0 {
        totals.write(block.index(), tree.read(TILE - 1));
        tree.write(TILE - 1, 0);
    }
    // Down-sweep: each subtree's last place gets what comes before the subtree.
    for level in (0..TILE.ilog2()).rev() {
        if let Some((left, right)) = halves(level) {
            let (left_total, before) = (tree.read(left), tree.read(right));
            tree.write(left, before);
            tree.write(right, before + left_total);
        }
        block.sync();
    }
    for index in block.share(TILE.min(items.len() - start)) {
        items.write(start + index, tree.read(index));
    }
}

/// The second: one block scans the totals.
#[kernel(max_threads = THREADS)]
unsafe fn scan_totals(block: Block, totals: GlobalSlice<u32>) {
    let mut earlier_rounds = 0;
    for start in (0..totals.len()).step_by(THREADS) {
        let index = start + block.thread();
        let scanned = block.scan::<Sum<u32>>(totals.get(index).unwrap_or(0));
        if index < totals.len() {
            totals.write(index, earlier_rounds + scanned.prefix);
        }
        earlier_rounds += scanned.total;
    }
}

/// The third: each block adds what comes before its tile.
#[kernel(max_threads = THREADS)]
unsafe fn add_prefixes(block: Block, items: GlobalSlice<u32>, prefixes: &[u32]) {
    let tile = items.slice(block.index() * TILE..items.len().min((block.index() + 1) * TILE));
    for index in block.share(tile.len()) {
        tile.write(index, prefixes[block.index()] + tile.read(index));
    }
}
