//! Bounded first-in, first-out queues in shared memory.

use bytemuck::Pod;

use crate::intrinsics::memory::field;
use crate::{Block, Lock, SharedSlice};

/// The memory of one queue of up to `CAPACITY` items. Declare an array of them with
/// [`shared!`](crate::shared), and hand it to [`Queues::new`].
#[repr(C)]
pub struct Queue<T, const CAPACITY: usize> {
    lock: Lock,
    /// The place of the oldest item, and the number of items.
    extent: [u32; 2],
    items: [T; CAPACITY],
}

/// Queues that any thread of a block may push to and pop from, at any time.
///
/// Each has its own [`Lock`], so whoever pops an item sees all that its pusher wrote before.
///
/// ```
/// use warpwise_kernels::{Block, Queue, Queues, shared};
///
/// fn pass_on(block: Block, job: u32) -> Option<u32> {
///     shared!(block, memory: [Queue<u32, 8>; 32]);
///     let queues = Queues::new(block, memory);
///     match queues.push(block.thread() % 32, job) {
///         Ok(()) => queues.pop(block.thread() % 32),
///         Err(refused) => Some(refused),
///     }
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Queues<T, const CAPACITY: usize>(SharedSlice<Queue<T, CAPACITY>>);

impl<T: Pod, const CAPACITY: usize> Queues<T, CAPACITY> {
    /// Empties the queues. The whole block calls this, and it begins and ends with a barrier.
    /// `memory` is free again at the first barrier after the last push or pop.
    #[inline(always)]
    pub fn new(block: Block, memory: SharedSlice<Queue<T, CAPACITY>>) -> Self {
        const { assert!(CAPACITY > 0, "a queue holds at least one item") };
        block.sync();
        for index in block.share(memory.len()) {
            let queue = memory.pointer(index);
            // SAFETY: between the barriers, this thread alone has this queue.
            unsafe {
                field!(queue, Queue<T, CAPACITY>, lock).write(Lock::FREE);
                field!(queue, Queue<T, CAPACITY>, extent).write([0, 0]);
            }
        }
        block.sync();
        Self(memory)
    }

    /// Adds `item` to the end of the queue at `index`.
    ///
    /// # Errors
    /// A full queue stays as it is, and hands the item back.
    #[inline(always)]
    pub fn push(self, index: usize, item: T) -> Result<(), T> {
        let queue = self.0.pointer(index);
        // SAFETY: the queue is in bounds, and its lock is held for every other access.
        unsafe {
            let _guard = field!(queue, Queue<T, CAPACITY>, lock).atomic().lock();
            let extent = field!(queue, Queue<T, CAPACITY>, extent);
            let [oldest, len] = extent.read();
            if len == CAPACITY as u32 {
                return Err(item);
            }
            let items = field!(queue, Queue<T, CAPACITY>, items);
            items.item((oldest + len) % CAPACITY as u32).write(item);
            extent.write([oldest, len + 1]);
        }
        Ok(())
    }

    /// Takes the oldest item of the queue at `index`, unless it is empty.
    #[inline(always)]
    pub fn pop(self, index: usize) -> Option<T> {
        let queue = self.0.pointer(index);
        // SAFETY: the queue is in bounds, and its lock is held for every other access.
        unsafe {
            let _guard = field!(queue, Queue<T, CAPACITY>, lock).atomic().lock();
            let extent = field!(queue, Queue<T, CAPACITY>, extent);
            let [oldest, len] = extent.read();
            if len == 0 {
                return None;
            }
            extent.write([(oldest + 1) % CAPACITY as u32, len - 1]);
            Some(field!(queue, Queue<T, CAPACITY>, items).item(oldest % CAPACITY as u32).read())
        }
    }
}
