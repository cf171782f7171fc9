//! A block scan in a loop whose trip count differs between threads.

use warpwise_kernels::{Block, GlobalSlice, Sum, kernel, shared};

#[kernel]
unsafe fn mistake_scan_in_uneven_loop(block: Block, totals: GlobalSlice<u32>) {
    shared!(block, counts: [u32; 64]);
    for index in block.share(totals.len()) {
        counts.write(block.thread(), index as u32);
        totals.write(index, block.exclusive_scan_slice::<Sum<u32>>(counts));
    }
}
