//! The undefined and the suspect values of a warp, and the instructions that use them.

use super::flow::{Registers, Taint};
use super::guesses::Guesses;
use super::stains::Stains;
use super::undefined::{self, Origin, Source};
use crate::alu::matrix::TILE;
use crate::error::Result;
use crate::instruction::{Aligned, Control, Instruction, Operation, Slot, TileProduct};
use crate::lanes::{self, Mask};
use crate::limits;
use crate::run::check::event::{TileChunk, WarpView};
use crate::run::report::harm::{Causes, Harm};
use crate::run::state::warp::{Path, lanes_of};

/// In [`Taints::on_stack`], each lane has this many bytes.
pub const STACK_SPAN: usize = limits::STACK_BYTES;

#[derive(Default)]
pub struct Taints {
    pub(super) undefined: Registers<Source>,
    pub(super) suspect: Registers<Causes>,
    /// The same in local memory.
    pub(super) on_stack: (Stains<Source>, Stains<Causes>),
    pub(super) guesses: Option<Box<Guesses>>,
}

impl Taints {
    /// Whether the warp has never had such a value. A stack gets them only from registers.
    #[inline]
    pub fn is_clean(&self) -> bool {
        self.undefined.is_empty() && self.suspect.is_empty()
    }

    /// Passes taint from the inputs to the outputs, or reports its use. What accesses, collectives
    /// and aligned operations pass on is settled when they have run.
    #[inline]
    pub fn propagate(
        &mut self,
        view: &mut WarpView<'_, '_>,
        instruction: &Instruction,
        lanes: Mask,
        active: Mask,
    ) -> Result<()> {
        if self.is_clean() { Ok(()) } else { self.propagate_some(view, instruction, lanes, active) }
    }

    fn propagate_some(
        &mut self,
        view: &mut WarpView<'_, '_>,
        instruction: &Instruction,
        lanes: Mask,
        active: Mask,
    ) -> Result<()> {
        let Instruction { operation, inputs, outputs, guard, .. } = instruction;
        if let Some((guard, _)) = *guard {
            self.forbid(view, &[guard], lanes, "branches on the value")?;
        }
        match operation {
            Operation::Value(value) => {
                self.undefined.compute(view, instruction, value, active);
                self.suspect.compute(view, instruction, value, active);
                Ok(())
            }
            Operation::Access(_) => {
                self.forbid(view, &inputs[..1], active, "uses the value in an address")
            }
            Operation::Collective(_) => {
                self.forbid(view, &inputs[..1], active, "uses the value as a mask")
            }
            Operation::Aligned(_) => Ok(()),
            Operation::Fence(_)
            | Operation::Barrier(_)
            | Operation::Asynchronous(_)
            | Operation::Control(_)
            | Operation::Dependency(_)
            | Operation::Nop => {
                self.forbid(view, inputs, active, "uses the value")?;
                self.clear(outputs.iter().copied(), active);
                operation
                    .as_control()
                    .map_or(Ok(()), |control| self.transfer_control(view, control, active))
            }
        }
    }

    fn transfer_control(
        &mut self,
        view: &mut WarpView<'_, '_>,
        control: &Control,
        active: Mask,
    ) -> Result<()> {
        match control {
            Control::Exit => {
                self.guesses.iter().for_each(|it| view.reports.blame(it.give_up(active)))
            }
            Control::Call(_) => self.leave_frame(view, active)?,
            Control::Return => {
                let routine =
                    view.machine.program.routines.iter().find(|routine| routine.entry <= view.pc);
                self.clear(
                    routine.into_iter().flat_map(|it| it.registers.clone()).map(Slot::register),
                    active,
                );
                self.leave_frame(view, active)?;
            }
            Control::Branch(_) | Control::IndexedBranch(_) | Control::Trap => {}
        }
        Ok(())
    }

    /// Values are not followed through a call's parameters, so all on the stack count as used,
    /// except the padding and the like that has come from there.
    fn leave_frame(&mut self, view: &mut WarpView<'_, '_>, active: Mask) -> Result<()> {
        let is_taken = |offset: usize| active >> (offset / STACK_SPAN) & 1 != 0;
        self.on_stack
            .1
            .take(is_taken)
            .into_iter()
            .for_each(|(_, causes)| view.reports.blame(causes));
        for (offset, label) in self.on_stack.0.take(is_taken) {
            let taint = Taint {
                lanes: 1 << (offset / STACK_SPAN),
                label: label.filter(|it| !it.is_local()),
            };
            undefined::report(view, taint, Some("may pass the value on"), Harm::Certain)?;
        }
        Ok(())
    }

    pub fn shuffle(&mut self, view: &WarpView<'_, '_>, paths: &[Path], sources: &[usize]) {
        let members = lanes_of(paths);
        let absent = members & lanes::such_that(|lane| members >> sources[lane] & 1 == 0);
        let origin = || Origin {
            point: view.warp.point(paths[0].pc, lanes::first(paths[0].lanes)),
            lanes: absent,
            is_shuffle: true,
            padding: None,
            sources: std::array::from_fn(|lane| sources[lane] as u64),
        };
        let fresh = if absent == 0 { Taint::default() } else { origin().taint() };
        self.undefined.shuffle(view, paths, sources, fresh);
        self.suspect.shuffle(view, paths, sources, Taint::default());
    }

    /// One value taints the result of all members.
    pub fn aggregate(&mut self, view: &mut WarpView<'_, '_>, paths: &[Path]) -> Result<()> {
        if self.is_clean() {
            return Ok(());
        }
        let undefined = self.undefined.operand(view, paths, 1);
        let parked = undefined::report(view, undefined, Some("uses the value"), Harm::IfUsed)?;
        let result = self.suspect.operand(view, paths, 1).or(parked).on(Mask::MAX);
        self.undefined.set_results(view, paths, &Default::default());
        self.suspect.set_results(view, paths, &[result.clone(), result]);
        Ok(())
    }

    pub fn aligned(
        &mut self,
        view: &mut WarpView<'_, '_>,
        instruction: &Instruction,
        operation: &Aligned,
        chunks: &[TileChunk],
        shared: &Stains<Causes>,
    ) -> Result<()> {
        if self.is_clean() && shared.is_empty() && chunks.iter().all(|chunk| !chunk.is_uninit) {
            return Ok(());
        }
        let Instruction { inputs, outputs, .. } = instruction;
        let (product, held) = match operation {
            Aligned::Converge | Aligned::Assemble | Aligned::Commit | Aligned::Await(_) => {
                return Ok(());
            }
            Aligned::Rows => {
                let givers = lanes::such_that(|lane| lane < outputs.len() * TILE);
                self.forbid(view, inputs, givers, "uses the value in an address")?;
                self.clear(outputs.iter().copied(), Mask::MAX);
                return Ok(());
            }
            Aligned::Transpose => {
                self.undefined.transpose(instruction);
                self.suspect.transpose(instruction);
                return Ok(());
            }
            Aligned::Multiply(product) => {
                let (a, rest) = inputs.split_at(product.a.registers());
                let (b, c) = rest.split_at(product.b.registers());
                (&**product, [a, b, c])
            }
            Aligned::MultiplyTiles(tiles) => {
                let (fixed, rest) = inputs.split_at(TileProduct::FIXED_INPUTS);
                self.forbid(view, fixed, Mask::MAX, "uses the value")?;
                let (a, c) = rest.split_at(rest.len() - outputs.len());
                (&tiles.product, [a, &[], if view.row(fixed[2])[0] & 1 != 0 { c } else { &[] }])
            }
        };
        let mut unwritten = chunks.iter().filter(|chunk| chunk.is_uninit).peekable();
        let origin =
            unwritten.peek().and_then(|it| Origin::read(view, 1, |_| it.span.address()).label);
        let unwritten: Vec<_> =
            unwritten.map(|it| (it.role, it.lines.clone(), origin.clone())).collect();
        self.undefined.multiply(product, held, &unwritten, outputs);
        let stained = chunks
            .iter()
            .filter_map(|it| Some((it.role, it.lines.clone(), shared.get(it.span.range())?)));
        self.suspect.multiply(product, held, &stained.collect::<Vec<_>>(), outputs);
        Ok(())
    }

    fn clear(&mut self, slots: impl Iterator<Item = Slot> + Clone, lanes: Mask) {
        self.undefined.clear(slots.clone(), lanes);
        self.suspect.clear(slots, lanes);
    }

    #[inline]
    fn forbid(
        &self,
        view: &mut WarpView<'_, '_>,
        slots: &[Slot],
        lanes: Mask,
        action: &str,
    ) -> Result<()> {
        view.reports.blame(self.suspect.any(slots, lanes).label);
        let mut taints = slots.iter().map(|&slot| self.undefined.get(slot, lanes));
        taints.try_for_each(|taint| {
            undefined::report(view, taint, Some(action), Harm::Certain).map(drop)
        })
    }
}
