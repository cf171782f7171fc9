//! A counting sort within a block: count items into cells, scan the counts, place the items.

use core::sync::atomic::Ordering::Relaxed;

use warpwise_kernels::{Block, GlobalSlice, Sum, kernel, shared};

/// An item's cell is its value modulo this.
pub const CELLS: usize = 100;

/// Groups each batch of `batch_len` items by cell. One block takes the batches in rounds.
#[kernel]
unsafe fn group_by_cell(block: Block, items: &[u32], batch_len: usize, grouped: GlobalSlice<u32>) {
    shared!(block, places: [u32; CELLS]);
    let mut placed = 0;
    for batch in items.chunks(batch_len) {
        let place_of = |item: u32| places.atomic(item as usize % CELLS);
        for cell in block.share(CELLS) {
            places.write(cell, 0);
        }
        block.sync();
        for index in block.share(batch.len()) {
            place_of(batch[index]).fetch_add(1, Relaxed);
        }
        let total = block.exclusive_scan_slice::<Sum<u32>>(places);
        for index in block.share(batch.len()) {
            let place = place_of(batch[index]).fetch_add(1, Relaxed);
            grouped.write(placed + place as usize, batch[index]);
        }
        placed += total as usize;
        block.sync();
    }
}
