//! All that the checker is told, and all that it may see.

use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{Access, Collective, Instruction, Pc, Semantics, Slot};
use crate::lanes::{Mask, Row};
use crate::memory::address::Group;
use crate::run::report::draft::Draft;
use crate::run::report::reports::Reports;
use crate::run::state::machine::Machine;
use crate::run::state::point::Point;
use crate::run::state::warp::{Path, Warp};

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
    Ended,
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
    /// For each item, the lanes that read uninitialised bytes.
    pub uninit: [Mask; Access::MOST_ITEMS],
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
