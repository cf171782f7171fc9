//! Numbering the threads of a launch, and placing them in its vector clocks.

use super::clock::Key;
use crate::lanes::WARP;
use crate::launch::Launch;
use crate::run::state::point::ThreadId;

/// A thread of the launch: its block in the high bits, and its place there in the low.
pub type ThreadNumber = u32;

/// The smallest group that holds two threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    Thread,
    Warp,
    Block,
    Grid,
}

#[derive(Clone, Copy)]
pub struct Numbering {
    thread_bits: u32,
    blocks: usize,
    warps: usize,
    height: u32,
}

impl Numbering {
    pub fn new(launch: &Launch) -> Self {
        let thread_bits = (launch.block_warps() * WARP).next_power_of_two().ilog2();
        let (blocks, threads) = (launch.blocks(), launch.blocks() << thread_bits);
        let warps = threads / WARP;
        Self { thread_bits, blocks, warps, height: Key::height_for(blocks + warps + threads) }
    }

    #[inline]
    pub fn number(&self, ThreadId { block, thread }: ThreadId) -> ThreadNumber {
        block << self.thread_bits | thread
    }

    pub fn thread_id(&self, number: ThreadNumber) -> ThreadId {
        ThreadId { block: number >> self.thread_bits, thread: number % (1 << self.thread_bits) }
    }

    #[inline]
    pub fn distance(&self, a: ThreadNumber, b: ThreadNumber) -> Distance {
        let groups = [0, WARP.ilog2(), self.thread_bits];
        let apart: usize = groups.iter().map(|bits| usize::from((a ^ b) >> bits != 0)).sum();
        [Distance::Thread, Distance::Warp, Distance::Block, Distance::Grid][apart]
    }

    /// Those of a thread's block, of its warp, and its own.
    pub fn keys(&self, number: ThreadNumber) -> [Key; 3] {
        let number = number as usize;
        [number >> self.thread_bits, self.blocks + number / WARP, self.blocks + self.warps + number]
            .map(|index| Key { index, height: self.height })
    }
}
