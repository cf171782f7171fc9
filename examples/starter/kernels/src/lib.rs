#![no_std]

use warpwise_kernels::*;

/// Counts the steps from the origin to each point.
#[kernel]
fn count_steps(step: f32, point: &[f32; 2], count: &mut u32) {
    let [x, y] = *point;
    *count = ((x * x + y * y).sqrt() / step).ceil() as u32;
}

/// Turns up to 2,048 counts into offsets, with one block.
#[kernel]
unsafe fn offsets(block: Block, counts: GlobalSlice<u32>) {
    shared!(block, room: [u32; 2048]);
    let staged = room.slice(0..counts.len());
    for index in block.share(counts.len()) {
        staged.write(index, counts.read(index));
    }
    block.exclusive_scan_slice::<Sum<u32>>(staged);
    for index in block.share(counts.len()) {
        counts.write(index, staged.read(index));
    }
}
