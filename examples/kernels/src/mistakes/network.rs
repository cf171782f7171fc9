//! A sorting network that trusts a warp to run in lockstep.

use warpwise_kernels::{Block, GlobalSlice, kernel, shared};

#[kernel]
unsafe fn mistake_network_in_lockstep(block: Block, items: GlobalSlice<u32>) {
    shared!(block, staged: [u32; 64]);
    let warp = block.warp();
    block.share(64).for_each(|index| staged.write(index, items.read(index)));
    warp.sync();
    for step in 0..items.len() {
        let low = 2 * warp.lane() + step % 2;
        if low < 63 {
            let pair = [low, low + 1].map(|index| staged.read(index));
            staged.write(low, pair[0].min(pair[1]));
            staged.write(low + 1, pair[0].max(pair[1]));
        }
    }
    warp.sync();
    block.share(64).for_each(|index| items.write(index, staged.read(index)));
}
