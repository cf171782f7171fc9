//! The registers that a `wgmma` is still writing.

use super::flow::{Label, Registers, Taint};
use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{Aligned, Instruction};
use crate::lanes::{self, Mask};
use crate::run::check::event::WarpView;
use crate::run::report::draft::Draft;
use crate::run::state::point::Point;

/// The group of a product, and where it was started.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Started(u32, Point);

impl Label for Started {
    fn merge(self, other: Self) -> Self {
        self.max(other)
    }
}

#[derive(Default)]
pub struct Accumulators {
    registers: Registers<Started>,
    /// The latest group that has been started, and that has ended.
    started: u32,
    ended: u32,
}

impl Accumulators {
    pub fn start(&mut self, view: &WarpView<'_, '_>, instruction: &Instruction) {
        self.started = view.warp.product_groups + 1;
        let taint = Taint { lanes: Mask::MAX, label: Started(self.started, view.point(0)) };
        instruction
            .outputs
            .iter()
            .for_each(|&output| self.registers.set(output, Mask::MAX, &taint));
    }

    pub fn end(&mut self, groups: u32) {
        self.ended = self.ended.max(groups);
        if self.ended >= self.started {
            self.registers = Registers::default();
        }
    }

    /// Only a move, which costs the assembler nothing, or another product may take such a register.
    #[inline]
    pub fn follow(
        &mut self,
        view: &mut WarpView<'_, '_>,
        instruction: &Instruction,
        active: Mask,
    ) -> Result<()> {
        if self.registers.is_empty()
            || matches!(instruction.operation.as_aligned(), Some(Aligned::MultiplyTiles(_)))
        {
            return Ok(());
        }
        let taken = self.registers.any(&instruction.inputs, active);
        let passed = taken.on(if instruction.is_move { taken.lanes } else { 0 });
        instruction.outputs.iter().for_each(|&output| self.registers.set(output, active, &passed));
        let Started(group, start) = taken.label;
        if taken.lanes == 0 || group <= self.ended || instruction.is_move {
            return Ok(());
        }
        let lane = lanes::first(taken.lanes);
        let (thread, point) = (view.warp.thread_id(lane), view.point(lane));
        view.report(FindingKind::DataRace, &[start, point], || {
            Draft::new("a thread reads an accumulator that a product is still writing")
                .about(0)
                .site(thread, start, "starts the product")
                .site(thread, point, "reads its result")
                .help("commit the product, and wait for its group with `wgmma.wait_group` first")
        })
    }
}
