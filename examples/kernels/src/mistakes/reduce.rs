//! Two ways to break a tree reduction in shared memory.

use warpwise_kernels::{Block, GlobalSlice, kernel, shared};

#[kernel]
unsafe fn mistake_read_during_reduce(
    block: Block,
    items: GlobalSlice<u32>,
    sums: GlobalSlice<u32>,
) {
    shared!(block, tree: [u32; 128]);
    let thread = block.thread();
    tree.write(thread, items.read(thread));
    for distance in [64, 32, 16, 8, 4, 2, 1] {
        block.sync();
        if thread < distance {
            tree.write(thread, tree.read(thread) + tree.read(thread + distance));
        }
    }
    sums.write(thread, tree.read(0));
}

#[kernel]
unsafe fn mistake_continue_skips_barrier(block: Block, items: GlobalSlice<u32>) {
    shared!(block, sums: [u32; 128]);
    let thread = block.thread();
    sums.write(thread, items.read(thread));
    block.sync();
    for level in 1..=block.threads().ilog2() {
        let distance = block.threads() >> level;
        if thread >= distance {
            continue;
        }
        sums.write(thread, sums.read(thread) + sums.read(thread + distance));
        block.sync();
    }
    items.write(thread, sums.read(thread));
}
