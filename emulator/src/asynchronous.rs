//! Decoded instructions that start, track or await asynchronous work.

use crate::alu::atomic::AtomicOp;
use crate::ordering::{Proxy, Semantics};
use crate::types::{Space, Type};

/// Each lane runs these on its own.
pub enum Asynchronous {
    Copy(Box<AsyncCopy>),
    /// Closes a group of the thread's copies.
    Commit(Queue),
    /// Completes all but this many of its latest groups.
    Wait(Queue, u32),
    /// The address, an arrival count or a phase, and a count of bytes.
    Mbarrier(Mbarrier),
    ClusterArrive {
        releases: bool,
    },
    ClusterWait,
    ProxyFence(&'static [Proxy]),
}

/// What a thread's groups hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// `cp.async`
    Copies,
    /// Only the reading half of bulk copies.
    BulkReads,
    Bulk,
}

/// What turns an input into a generic address.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub space: Space,
    pub offset: u64,
}

impl Place {
    pub fn address(self, base: u64) -> u64 {
        self.space.to_generic(base.wrapping_add(self.offset))
    }
}

/// Its inputs are the target, the source, the bytes to read, the mbarrier, the mask of a multicast,
/// and then any coordinates or values.
#[derive(Clone, Copy, Debug)]
pub struct AsyncCopy {
    pub shape: CopyShape,
    pub to: Place,
    pub from: Place,
    /// What combines the source with the target.
    pub reduction: Option<AtomicOp>,
    /// Where it signals its end. With none it joins a group.
    pub mbarrier: Option<Place>,
    pub is_multicast: bool,
}

impl AsyncCopy {
    pub const FIXED_INPUTS: usize = 5;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopyShape {
    /// `cp.async`, which fills with zeros what it does not read.
    Small { bytes: usize },
    /// The type is that of a reduction's items.
    Bulk(Type),
    /// The source is a tensor map.
    TensorLoad,
    /// The target is a tensor map.
    TensorStore,
    /// `st.async` and `red.async`
    Values(Type),
}

impl CopyShape {
    pub fn is_in_async_proxy(self) -> bool {
        match self {
            Self::Bulk(_) | Self::TensorLoad | Self::TensorStore => true,
            Self::Small { .. } | Self::Values(_) => false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Mbarrier {
    pub kind: MbarrierKind,
    pub place: Place,
    pub semantics: Semantics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MbarrierKind {
    Init,
    Invalidate,
    /// Expects the bytes first. The output is the state before.
    Arrive {
        drops: bool,
        may_complete: bool,
    },
    ExpectBytes,
    CompleteBytes,
    /// Arrives when the thread's earlier `cp.async` have ended.
    ArriveAfterCopies {
        is_expected: bool,
    },
    /// The output is whether the phase with the parity of the input is over.
    Test,
}

impl Mbarrier {
    pub const BYTES: usize = 8;
    /// Where the state that an arrival returns has its phase. The pending count is below.
    pub const PHASE_SHIFT: u32 = 32;
}
