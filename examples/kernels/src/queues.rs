//! Many threads pushing to few queues.

use warpwise_kernels::{Block, GlobalSlice, Queue, Queues, Warp, kernel, shared};

/// The items that one queue holds.
pub const CAPACITY: usize = 8;

/// Each thread pushes its index to its lane's queue, or notes that it was refused. The first warp
/// then empties the queues into `drained`.
#[kernel]
unsafe fn fill_and_drain(block: Block, drained: GlobalSlice<u32>, refused: GlobalSlice<u8>) {
    shared!(block, memory: [Queue<u32, CAPACITY>; Warp::LANES]);
    let (queues, lane) = (Queues::new(block, memory), block.warp().lane());
    let outcome = queues.push(lane, block.thread() as u32);
    refused.write(block.thread(), outcome.is_err().into());
    block.sync();

    if block.warp().index() == 0 {
        let mut place = lane * CAPACITY;
        while let Some(item) = queues.pop(lane) {
            drained.write(place, item);
            place += 1;
        }
    }
}
