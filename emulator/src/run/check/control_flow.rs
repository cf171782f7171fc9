//! Questions about a program that its text answers.

use rustc_hash::FxHashSet;

use crate::asynchronous::MbarrierKind;
use crate::instruction::{AccessKind, Control, Instruction, Operation, Pc};
use crate::program::Program;
use crate::run::state::machine::Machine;
use crate::run::state::point::Point;

/// How far the use of a loaded value is sought.
const LOOK_AHEAD: usize = 256;

/// Keeps its last answer.
#[derive(Default)]
pub struct ControlFlow {
    from: Option<Pc>,
    reached: FxHashSet<Pc>,
}

impl ControlFlow {
    /// Whether a thread at `from` can go on to `to`.
    pub fn leads(&mut self, machine: &Machine<'_>, from: Point, to: Point) -> bool {
        let calls = |point| machine.contexts.backtrace(point).collect::<Vec<_>>().into_iter().rev();
        let Some((from, to)) = calls(from).zip(calls(to)).find(|(a, b)| a != b) else {
            return true;
        };
        self.after(machine.program, from.pc()).contains(&to.pc())
    }

    /// The instructions of its function that can follow one.
    pub fn after(&mut self, program: &Program, from: Pc) -> &FxHashSet<Pc> {
        if self.from.replace(from) != Some(from) {
            self.reached.clear();
            let mut open: Vec<_> = successors(program, from).collect();
            while let Some(pc) = open.pop() {
                if self.reached.insert(pc) {
                    open.extend(successors(program, pc));
                }
            }
        }
        &self.reached
    }
}

/// The next instruction comes first.
fn successors(program: &Program, pc: Pc) -> impl Iterator<Item = Pc> {
    let Instruction { operation, guard, .. } = &program.code[pc as usize];
    let (goes_on, targets): (_, &[Pc]) = match operation.as_control() {
        None | Some(Control::Call(_)) => (true, &[]),
        Some(Control::Branch(target)) => (false, std::slice::from_ref(target)),
        Some(Control::IndexedBranch(targets)) => (false, targets),
        Some(Control::Return | Control::Exit | Control::Trap) => (false, &[]),
    };
    (goes_on || guard.is_some()).then_some(pc + 1).into_iter().chain(targets.iter().copied())
}

/// The loads that may still be under way when their thread arrives at an mbarrier: it has used
/// neither their values, nor those of later loads.
pub fn loads_open_at_arrival(program: &Program) -> FxHashSet<Pc> {
    let is_load =
        |it: &Instruction| it.operation.as_access().is_some_and(|it| it.kind == AccessKind::Load);
    let is_open = |&load: &Pc| {
        let mut loaded = Vec::new();
        for pc in
            std::iter::successors(Some(load), |&pc| successors(program, pc).next()).take(LOOK_AHEAD)
        {
            let instruction @ Instruction { operation, inputs, outputs, .. } =
                &program.code[pc as usize];
            if matches!(operation, Operation::Barrier(_))
                || inputs.iter().any(|it| loaded.contains(it))
            {
                return false;
            }
            if operation
                .as_mbarrier()
                .is_some_and(|it| matches!(it.kind, MbarrierKind::Arrive { .. }))
            {
                return true;
            }
            loaded.retain(|slot| !outputs.contains(slot));
            loaded.extend(outputs.iter().filter(|_| is_load(instruction)));
        }
        false
    };
    if program.code.iter().all(|instruction| instruction.operation.as_mbarrier().is_none()) {
        return FxHashSet::default();
    }
    (0..program.code.len() as Pc)
        .filter(|&pc| is_load(&program.code[pc as usize]))
        .filter(is_open)
        .collect()
}
