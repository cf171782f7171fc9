//! Numbering the threads of a launch, and placing them in its vector clocks.

use super::record::ThreadNumber;
use super::tree::Key;
use crate::instruction::TileProduct;
use crate::lanes::WARP;
use crate::launch::Launch;
use crate::ordering::{Proxy, Scope};
use crate::run::state::point::ThreadId;

/// The keys for mbarriers that copies signal: so many for each block, and so many to spare.
const MBARRIERS: usize = 64;
const SPARE_MBARRIERS: usize = 1 << 15;
/// The agents that each thread has for its groups.
pub const QUEUES: usize = 3;

/// The smallest group that holds two threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    Thread,
    Warp,
    Block,
    Cluster,
    Grid,
}

/// A clock has all keys once for each sense in which an access may be past. Every synchronisation
/// thus hands on all of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Plane {
    /// It happens before.
    Ordered,
    /// It does, and a proxy fence lies between.
    AsyncShared,
    AsyncGlobal,
    TensorMap,
    /// It would, if the scope of an mbarrier operation held both blocks. That is enough for all but
    /// a thread's own writes.
    Narrow,
    /// It has been executed, as relaxed arrivals tell.
    Executed,
}

impl From<Proxy> for Plane {
    fn from(proxy: Proxy) -> Self {
        match proxy {
            Proxy::AsyncShared => Self::AsyncShared,
            Proxy::AsyncGlobal => Self::AsyncGlobal,
            Proxy::TensorMap => Self::TensorMap,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Numbering {
    thread_bits: u32,
    cluster_blocks: u32,
    blocks: usize,
    height: u32,
}

impl Numbering {
    /// Unless the launch `is_asynchronous`, it has one plane and only threads' keys.
    pub fn new(launch: &Launch, is_asynchronous: bool) -> Self {
        let thread_bits = (launch.block_warps() * WARP).next_power_of_two().ilog2();
        let cluster_blocks = launch.cluster_blocks() as u32;
        let sized = Self { thread_bits, cluster_blocks, blocks: launch.blocks(), height: 0 };
        let height = match is_asynchronous {
            true => Key::height_for(sized.mbarrier_base() + sized.mbarriers()) + 1,
            false => Key::height_for(sized.queue_base()),
        };
        Self { height, ..sized }
    }

    #[inline]
    pub fn number(&self, ThreadId { block, thread }: ThreadId) -> ThreadNumber {
        block << self.thread_bits | thread
    }

    pub fn thread_id(&self, number: ThreadNumber) -> ThreadId {
        ThreadId { block: number >> self.thread_bits, thread: number % (1 << self.thread_bits) }
    }

    pub fn has_clusters(&self) -> bool {
        self.cluster_blocks > 1
    }

    /// Without clusters, each block is its own.
    #[inline]
    pub fn effective(&self, scope: Scope) -> Scope {
        if scope == Scope::Cluster && !self.has_clusters() { Scope::Block } else { scope }
    }

    pub fn cluster(&self, number: ThreadNumber) -> u32 {
        (number >> self.thread_bits) / self.cluster_blocks
    }

    #[inline]
    pub fn distance(&self, a: ThreadNumber, b: ThreadNumber) -> Distance {
        let groups = [0, WARP.ilog2(), self.thread_bits];
        let apart: usize = groups.iter().map(|bits| usize::from((a ^ b) >> bits != 0)).sum();
        if self.has_clusters() && apart == groups.len() && self.cluster(a) == self.cluster(b) {
            return Distance::Cluster;
        }
        [Distance::Thread, Distance::Warp, Distance::Block, Distance::Grid][apart]
    }

    /// Those of a thread's block, of its warp, and its own.
    #[inline]
    pub fn keys(&self, number: ThreadNumber) -> [Key; 3] {
        let (number, warps) = (number as usize, self.threads() / WARP);
        [number >> self.thread_bits, self.blocks + number / WARP, self.blocks + warps + number]
            .map(|index| self.key(index))
    }

    /// Of one of a thread's [`QUEUES`].
    pub fn queue_key(&self, queue: usize, number: ThreadNumber) -> Key {
        self.key(self.queue_base() + queue * self.threads() + number as usize)
    }

    pub fn warpgroup_key(&self, number: ThreadNumber) -> Key {
        let warpgroup = number as usize / (TileProduct::WARPS * WARP);
        self.key(self.queue_base() + QUEUES * self.threads() + warpgroup)
    }

    /// It is at time 1 for those who know that the block has started.
    pub fn start_key(&self, block: u32) -> Key {
        self.key(self.mbarrier_base() - self.blocks + block as usize)
            .under(Plane::Executed as usize)
    }

    pub fn mbarriers(&self) -> usize {
        self.blocks * MBARRIERS + SPARE_MBARRIERS
    }

    pub fn mbarrier_key(&self, index: usize) -> Option<Key> {
        (index < self.mbarriers()).then(|| self.key(self.mbarrier_base() + index))
    }

    #[inline]
    fn key(&self, index: usize) -> Key {
        Key { index, height: self.height }
    }

    #[inline]
    fn threads(&self) -> usize {
        self.blocks << self.thread_bits
    }

    fn queue_base(&self) -> usize {
        self.blocks + self.threads() / WARP + self.threads()
    }

    fn mbarrier_base(&self) -> usize {
        self.queue_base() + QUEUES * self.threads() + self.threads() / WARP + self.blocks
    }
}
