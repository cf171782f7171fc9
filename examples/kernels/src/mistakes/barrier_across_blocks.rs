//! A block barrier used as a grid barrier.

use warpwise_kernels::{Block, GlobalSlice, Sum, kernel};

#[kernel]
unsafe fn mistake_barrier_across_blocks(
    block: Block,
    items: GlobalSlice<u32>,
    totals: GlobalSlice<u32>,
) {
    let index = block.index() * block.threads() + block.thread();
    let in_tile = block.scan::<Sum<u32>>(items.read(index));
    if block.thread() == 0 {
        totals.write(block.index(), in_tile.total);
    }
    block.sync();
    let earlier_tiles = block.reduce_range::<Sum<u32>>(0..block.index(), |tile| totals.read(tile));
    items.write(index, earlier_tiles + in_tile.prefix);
}
