//! All that the checker is told, and all that it may see.

use std::ops::Range;

use crate::alu::matrix::Role;
use crate::asynchronous::{AsyncCopy, Queue};
use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{Access, Aligned, Collective, Dependency, Instruction, Pc, Slot};
use crate::lanes::{Mask, Row};
use crate::memory::address::{Group, Span};
use crate::ordering::{Proxy, Semantics};
use crate::run::report::draft::Draft;
use crate::run::report::reports::Reports;
use crate::run::state::machine::Machine;
use crate::run::state::point::Point;
use crate::run::state::warp::{Path, Warp};
use crate::types::Type;

/// Something that happens to a block as a whole.
#[derive(Clone, Copy)]
pub enum BlockEvent {
    Started,
    /// A warp has arrived at a barrier, and has been counted.
    Arrived {
        warp: usize,
        barrier: usize,
    },
    /// A barrier is complete. Its warps are still waiting.
    Completed {
        barrier: usize,
    },
    /// A warp knows that so many groups of its warpgroup's products have ended.
    ProductsEnded {
        warp: usize,
        groups: u32,
    },
    Ended,
    /// These two name the first block of the cluster.
    ClusterCompleted,
    ClusterEnded,
}

/// Something that lanes of a running warp do.
#[derive(Clone, Copy)]
pub enum WarpEvent<'a> {
    /// Comes before every instruction. `lanes` stand at it, and its guard lets `active` run it.
    Instruction {
        instruction: &'a Instruction,
        lanes: Mask,
        active: Mask,
    },
    Access(&'a WarpAccess<'a>),
    Fence {
        semantics: Semantics,
        lanes: Mask,
    },
    /// Comes before the results are written. `sources` has the lane that each reads in a shuffle.
    Collective {
        collective: Collective,
        paths: &'a [Path],
        sources: &'a [usize],
    },
    /// For those that have results, before these are written.
    Aligned {
        instruction: &'a Instruction,
        operation: &'a Aligned,
        chunks: &'a [TileChunk],
    },
    TensorMapRead {
        at: Span,
        lane: usize,
    },
    Copy(&'a Copied<'a>),
    Commit {
        queue: Queue,
        lanes: Mask,
    },
    Wait {
        queue: Queue,
        pending: u32,
        lanes: Mask,
    },
    ProxyFence {
        proxies: &'a [Proxy],
        lanes: Mask,
    },
    Mbarrier {
        at: Span,
        event: MbarrierEvent,
    },
    Dependency {
        dependency: Dependency,
        lanes: Mask,
    },
    ClusterArrive {
        releases: bool,
        lanes: Mask,
    },
    /// The lanes have found the barrier complete.
    ClusterWait {
        lanes: Mask,
    },
}

#[derive(Clone, Copy)]
pub enum MbarrierEvent {
    /// Comes first for every instruction. It `writes` if it makes or unmakes the barrier.
    Touched {
        lanes: Mask,
        writes: bool,
    },
    Initialized,
    Arrived {
        lanes: Mask,
        semantics: Semantics,
    },
    /// The launch's next signal will come here: for the lane's earlier copies, or for its next.
    Posted {
        lane: usize,
        is_for_earlier: bool,
    },
    Received {
        serial: u32,
    },
    Completed,
    /// The lanes have found the last phase complete.
    Passed {
        lanes: Mask,
        semantics: Semantics,
    },
}

/// A copy that a lane has started.
pub struct Copied<'a> {
    pub copy: &'a AsyncCopy,
    pub lane: usize,
    pub pieces: &'a [Piece],
    /// What a reduction combines.
    pub item: Type,
    /// The serial of the signal that will end it.
    pub signal: Option<u32>,
    /// Whether it is a multicast, and has read its source for another block.
    pub is_repeat: bool,
}

/// Up to 16 bytes of a copy.
#[derive(Clone, Copy)]
pub struct Piece {
    pub to: Span,
    pub from: Option<Span>,
    pub has_changed: bool,
    /// Bytes that it has used, and that nothing had written.
    pub uninit: Option<Span>,
}

impl Piece {
    pub fn new(to: Span, from: Option<Span>) -> Self {
        Self { to, from, has_changed: false, uninit: None }
    }
}

/// 16 bytes of a factor in shared memory.
pub struct TileChunk {
    pub span: Span,
    pub role: Role,
    /// The rows or the columns of the result that it goes into.
    pub lines: Range<usize>,
    pub is_uninit: bool,
}

/// An access that some lanes have made to one object.
pub struct WarpAccess<'a> {
    pub instruction: &'a Instruction,
    pub access: &'a Access,
    pub group: &'a Group,
    /// The lane that reached memory first.
    pub first_lane: u32,
    /// A compare-and-swap that fails only reads.
    pub writers: Mask,
    /// The lanes whose write differs from what was there.
    pub changed: Mask,
    /// For each item, the lanes that read uninitialised bytes.
    pub uninit: [Mask; Access::MOST_ITEMS],
    /// Whether those look like the padding of structs, in a hosted emulator.
    pub is_padding: bool,
}

/// The warp that an event is about, and where findings go.
pub struct WarpView<'v, 'a> {
    pub machine: &'v Machine<'a>,
    pub warp: &'v Warp,
    /// The instruction that is executing.
    pub pc: Pc,
    pub reports: &'v mut Reports<'a>,
}

impl<'v, 'a> WarpView<'v, 'a> {
    #[inline]
    pub fn row(&self, slot: Slot) -> &'v Row {
        self.warp.row(self.machine.program, slot)
    }

    #[inline]
    pub fn point(&self, lane: usize) -> Point {
        self.warp.point(self.pc, lane)
    }

    /// The instruction that a path stands at.
    #[inline]
    pub fn instruction(&self, path: &Path) -> &'a Instruction {
        &self.machine.program.code[path.pc as usize]
    }

    /// See [`Reports::report`].
    pub fn report(
        &mut self,
        kind: FindingKind,
        points: &[Point],
        draft: impl FnOnce() -> Draft,
    ) -> Result<()> {
        self.reports.report(self.machine, kind, points, draft)
    }
}
