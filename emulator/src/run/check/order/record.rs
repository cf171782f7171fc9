//! An access to one word, as the checker remembers it.

use super::tree::Time;
use crate::ordering::Scope;
use crate::run::state::point::Point;

pub const WORD: usize = 4;

/// A thread of the launch: its block in the high bits, and its place there in the low.
pub type ThreadNumber = u32;

/// Who makes an access, and so what its time counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    /// The time of its block.
    Thread,
    /// The groups of a thread's `cp.async`.
    Copy,
    /// The groups of a thread's bulk copies.
    BulkRead,
    BulkWrite,
    /// The groups of a warpgroup's products.
    Product,
    /// The serial of the signal that ends it.
    Signalled,
    SignalledBulk,
}

impl Agent {
    const ALL: [Self; 8] = {
        use Agent::*;
        [Thread, Copy, BulkRead, BulkWrite, Product, Signalled, SignalledBulk, Thread]
    };

    pub fn is_in_async_proxy(self) -> bool {
        match self {
            Self::BulkRead | Self::BulkWrite | Self::Product | Self::SignalledBulk => true,
            Self::Thread | Self::Copy | Self::Signalled => false,
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Mode: u16 {
        /// The bytes of the word, one bit each.
        const BYTES = 0xf;
        const READS = 1 << 4;
        const WRITES = 1 << 5;
        /// Atomic or volatile, among the threads of its block at least.
        const STRONG = 1 << 6;
        const CLUSTER_SCOPE = 1 << 7;
        const DEVICE_SCOPE = 1 << 8;
        /// Volatile in shared memory with no fence, as in code that counts on lockstep.
        const LOCKSTEP = 1 << 9;
        /// Through the read-only cache.
        const READ_ONLY = 1 << 10;
        /// The logarithm of the size of a strong access's items.
        const SIZE = 3 << 11;
        const AGENT = 7 << 13;
    }
}

impl Mode {
    pub fn strong(scope: Scope, item_bytes: usize) -> Self {
        let mut mode = Self::STRONG | Self::SIZE.holding(item_bytes.ilog2() as u16);
        mode.set(Self::CLUSTER_SCOPE, scope >= Scope::Cluster);
        mode.set(Self::DEVICE_SCOPE, scope == Scope::Device);
        mode
    }

    pub fn of(agent: Agent) -> Self {
        Self::AGENT.holding(agent as u16)
    }

    /// For the part of `start..end` that lies in the word with this number.
    #[inline]
    pub fn bytes(word: usize, start: usize, end: usize) -> Self {
        let [low, high] = [start, end].map(|at| at.saturating_sub(word * WORD).min(WORD));
        Self::from_bits_retain((1 << high) - (1 << low))
    }

    #[inline]
    pub fn agent(self) -> Agent {
        Agent::ALL[usize::from(self.bits() >> Self::AGENT.bits().trailing_zeros())]
    }

    /// Whether it is a plain write, which stands for all that it overwrites.
    #[inline]
    pub fn overwrites(self) -> bool {
        self & (Self::WRITES | Self::STRONG) == Self::WRITES
    }

    fn holding(self, value: u16) -> Self {
        Self::from_bits_retain(value << self.bits().trailing_zeros())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Record {
    /// The thread that made or started it.
    pub thread: ThreadNumber,
    pub time: Time,
    pub point: Point,
    /// The strong writes that the word has seen, this one included.
    pub version: u16,
    pub mode: Mode,
}

impl Record {
    #[inline]
    pub fn reads(&self) -> bool {
        self.mode.contains(Mode::READS)
    }

    #[inline]
    pub fn writes(&self) -> bool {
        self.mode.contains(Mode::WRITES)
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.mode & other.mode).intersects(Mode::BYTES)
    }
}
