//! Undefined values: from uninitialised memory, or from a lane that is not there.
//!
//! Compilers and libraries fetch such values and then discard them. So they taint the registers
//! that they reach, and are reported when one is stored, or steers a branch or an address.

use std::rc::Rc;

use super::event::{WarpAccess, WarpView};
use crate::alu::atomic::AtomicOp;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{AccessKind, Collective, Control, Instruction, Operation, Slot, Value};
use crate::lanes::{self, Mask, Row, WARP};
use crate::run::report::describe;
use crate::run::report::draft::Draft;
use crate::run::state::point::Point;
use crate::run::state::warp::Path;

/// The instruction that brought undefined values into a warp.
struct Origin {
    point: Point,
    lanes: Mask,
    is_shuffle: bool,
    /// Each lane's address, or the lane that it read from.
    sources: Row,
}

/// The lanes of a register that hold undefined values.
#[derive(Clone, Default)]
struct Taint {
    lanes: Mask,
    origin: Option<Rc<Origin>>,
}

impl Taint {
    fn new(origin: Origin) -> Self {
        Self { lanes: origin.lanes, origin: (origin.lanes != 0).then(|| Rc::new(origin)) }
    }

    fn or(self, other: Self) -> Self {
        Self { lanes: self.lanes | other.lanes, origin: self.origin.or(other.origin) }
    }
}

/// The taint of each of a warp's registers. Empty until one has any.
#[derive(Default)]
pub struct Taints(Vec<Taint>);

impl Taints {
    #[inline]
    fn get(&self, slot: Slot, lanes: Mask) -> Taint {
        match self
            .0
            .get(slot.index())
            .filter(|taint| !slot.is_constant() && taint.lanes & lanes != 0)
        {
            Some(taint) => Taint { lanes: taint.lanes & lanes, origin: taint.origin.clone() },
            None => Taint::default(),
        }
    }

    #[inline]
    fn set(&mut self, slot: Slot, lanes: Mask, taint: Taint) {
        if taint.lanes & lanes != 0 && self.0.len() <= slot.index() {
            self.0.resize(slot.index() + 1, Taint::default());
        }
        let Some(register) = self.0.get_mut(slot.index()) else { return };
        register.lanes = register.lanes & !lanes | taint.lanes & lanes;
        if taint.lanes & lanes != 0 {
            register.origin = taint.origin;
        }
    }

    /// Passes taint from the inputs to the outputs, or reports its use.
    #[inline]
    pub fn propagate(
        &mut self,
        view: &mut WarpView<'_, '_>,
        instruction: &Instruction,
        lanes: Mask,
        active: Mask,
    ) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let Instruction { operation, inputs, outputs, guard, .. } = instruction;
        if let Some((guard, _)) = *guard {
            self.forbid(view, &[guard], lanes, "branches on the value")?;
        }
        let mut result = Taint::default();
        match operation {
            Operation::Value(value) => result = self.of_value(view, instruction, value, active),
            Operation::Access(access) => {
                let action = match access.kind {
                    AccessKind::Store => "stores the value",
                    AccessKind::Load | AccessKind::Atomic(_) => "uses the value",
                };
                self.forbid(view, &inputs[..1], active, "uses the value in an address")?;
                self.forbid(view, &inputs[1..], active, action)?;
            }
            // Its outputs are settled when all its lanes have come.
            Operation::Collective(Collective::Shuffle(_)) => {
                return self.forbid(view, &inputs[..1], active, "uses the value as a mask");
            }
            Operation::Collective(Collective::Sync | Collective::Aggregate(_))
            | Operation::Fence(_)
            | Operation::Barrier(_)
            | Operation::Control(_)
            | Operation::Nop => self.forbid(view, inputs, active, "uses the value")?,
        }
        outputs.iter().for_each(|&output| self.set(output, active, result.clone()));
        if let Operation::Control(Control::Return) = operation {
            let routine =
                view.machine.program.routines.iter().find(|routine| routine.entry <= view.pc);
            for register in routine.into_iter().flat_map(|routine| routine.registers.clone()) {
                self.set(Slot::register(register), active, Taint::default());
            }
        }
        Ok(())
    }

    #[inline]
    fn of_value(
        &self,
        view: &WarpView<'_, '_>,
        instruction: &Instruction,
        value: &Value,
        active: Mask,
    ) -> Taint {
        let Instruction { inputs, deciding_input, .. } = instruction;
        match value {
            Value::Compute(_) => {
                let mut result = inputs
                    .iter()
                    .fold(Taint::default(), |taint, &input| taint.or(self.get(input, active)));
                if let Some(deciding) = deciding_input.filter(|_| result.lanes != 0) {
                    for &input in inputs {
                        let deciders =
                            lanes::such_that(|lane| (view.row(input)[lane] & 1 != 0) == deciding);
                        result.lanes &= !deciders | self.get(input, active).lanes;
                    }
                }
                result
            }
            Value::Select => {
                let yes = lanes::truths(view.row(inputs[2]));
                let parts = [(inputs[0], yes), (inputs[1], !yes), (inputs[2], Mask::MAX)];
                parts.iter().fold(Taint::default(), |taint, &(input, lanes)| {
                    taint.or(self.get(input, lanes & active))
                })
            }
            Value::Clock | Value::ActiveMask => Taint::default(),
        }
    }

    pub fn shuffle(
        &mut self,
        view: &WarpView<'_, '_>,
        paths: &[Path],
        members: Mask,
        sources: &[usize],
    ) {
        let absent = members & lanes::such_that(|lane| members >> sources[lane] & 1 == 0);
        if absent == 0 && self.0.is_empty() {
            return;
        }
        let operand = |at: usize| {
            paths.iter().fold(Taint::default(), |taint, path| {
                let input = view.instruction(path).inputs[at];
                taint.or(self.get(input, path.lanes))
            })
        };
        let (mut passed, steering) = (operand(1), operand(2).or(operand(3)));
        passed.lanes = members & lanes::such_that(|lane| passed.lanes >> sources[lane] & 1 != 0);
        let fresh = Taint::new(Origin {
            point: view.warp.point(paths[0].pc, lanes::first(paths[0].lanes)),
            lanes: absent,
            is_shuffle: true,
            sources: std::array::from_fn(|lane| sources[lane] as u64),
        });
        let results = [passed.or(fresh).or(steering.clone()), steering];
        for path in paths {
            for (&output, taint) in view.instruction(path).outputs.iter().zip(&results) {
                self.set(output, path.lanes, taint.clone());
            }
        }
    }

    /// Taints what an access read uninitialised, and reports an atomic that computed with it.
    pub fn load(&mut self, view: &mut WarpView<'_, '_>, event: &WarpAccess<'_>) -> Result<()> {
        let WarpAccess { instruction, access, group, uninit, .. } = event;
        for (item, &lanes) in uninit.iter().enumerate().filter(|&(_, &lanes)| lanes != 0) {
            let offset = |lane: usize| group.offsets[lane] + item * access.ty.bytes();
            let taint = Taint::new(Origin {
                point: view.point(lanes::first(lanes)),
                lanes,
                is_shuffle: false,
                sources: std::array::from_fn(|lane| group.object.address_of(offset(lane))),
            });
            match access.kind {
                AccessKind::Load | AccessKind::Atomic(AtomicOp::Exchange) => {
                    if let Some(&output) = instruction.outputs.get(item) {
                        self.set(output, lanes, taint);
                    }
                }
                AccessKind::Atomic(_) => report(view, taint, None)?,
                AccessKind::Store => {}
            }
        }
        Ok(())
    }

    #[inline]
    fn forbid(
        &self,
        view: &mut WarpView<'_, '_>,
        slots: &[Slot],
        lanes: Mask,
        action: &str,
    ) -> Result<()> {
        slots.iter().try_for_each(|&slot| report(view, self.get(slot, lanes), Some(action)))
    }
}

/// `action` is the use, if that is not the origin itself.
fn report(view: &mut WarpView<'_, '_>, taint: Taint, action: Option<&str>) -> Result<()> {
    let Some(origin) = taint.origin else { return Ok(()) };
    let pick = |lanes: Mask, others: Mask| {
        lanes::first(if lanes & others != 0 { lanes & others } else { lanes })
    };
    let (fetcher, user) = (pick(origin.lanes, taint.lanes), pick(taint.lanes, origin.lanes));
    let (source, fetching) = (origin.sources[fetcher], view.warp.thread_id(fetcher));
    let (using, point) = (view.warp.thread_id(user), view.point(user));
    let kind =
        if origin.is_shuffle { FindingKind::WarpMask } else { FindingKind::UninitializedRead };
    let machine = view.machine;
    view.report(kind, &[origin.point], || {
        let draft = if origin.is_shuffle {
            Draft::new(format!("lane {fetcher} shuffles from lane {source}, which takes no part"))
                .site(fetching, origin.point, "gets an undefined value")
                .help(format!("let all {WARP} lanes run the shuffle, with a neutral value where they have none, or leave out what comes from absent lanes"))
        } else {
            let place = describe::address(machine, source);
            Draft::new(format!("a read of {place}, which nothing has written"))
                .about(source)
                .site(fetching, origin.point, describe::access(machine.program, origin.point))
                .help("write it first, or keep the read to the part that is written: neither shared memory nor a new buffer starts as zeros")
        };
        action.into_iter().fold(draft, |draft, action| draft.site(using, point, action))
    })
}
