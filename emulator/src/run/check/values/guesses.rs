//! Racing values that are only the first guess of a compare-and-swap loop.
//!
//! The swap tests the guess. If it succeeds, the guess was right. If it fails, the guess does no
//! harm as long as the thread tries again before it writes anything, or ends.

use super::flow::{Registers, Taint};
use crate::instruction::Pc;
use crate::lanes::{self, Mask, Row};
use crate::run::check::control_flow::ControlFlow;
use crate::run::check::event::{WarpAccess, WarpView};
use crate::run::report::harm::Causes;

/// A loop may load a part of the widest value that it can swap.
const WIDEST: u64 = 8;

#[derive(Default)]
pub struct Guesses {
    /// Where each lane last loaded a racing value.
    addresses: Row,
    /// The lanes whose guess was wrong, and that have not tried again.
    wrong: Taint<Causes>,
    flow: ControlFlow,
}

impl Guesses {
    pub fn load(&mut self, WarpAccess { group, .. }: &WarpAccess<'_>, lanes: Mask) {
        lanes::each(lanes)
            .for_each(|lane| self.addresses[lane] = group.object.address_of(group.offsets[lane]));
    }

    /// Clears the taint of the guesses that a compare-and-swap tests. Returns the lanes that swap
    /// where they last loaded a racing value.
    pub fn swap(
        &mut self,
        view: &WarpView<'_, '_>,
        event: &WarpAccess<'_>,
        suspect: &mut Registers<Causes>,
    ) -> Mask {
        let WarpAccess { instruction, group, .. } = event;
        let is_there = |lane: usize| {
            group.object.address_of(group.offsets[lane]) / WIDEST == self.addresses[lane] / WIDEST
        };
        let there = group.lanes & lanes::such_that(is_there);
        self.wrong.lanes &= !there;
        let guess = suspect.get(instruction.inputs[1], there);
        // A compiler may set the first try apart from the loop.
        let program = view.machine.program;
        let swaps = |&pc: &Pc| {
            program.code[pc as usize]
                .operation
                .as_access()
                .is_some_and(|it| it.kind == event.access.kind)
        };
        if guess.lanes != 0 && self.flow.after(program, view.pc).iter().any(swaps) {
            suspect.clear_where(guess.lanes, |&causes| guess.label.contains(causes));
            self.wrong = self.wrong.clone().or(guess.on(guess.lanes & !event.writers));
        }
        there
    }

    /// What to blame, now that these lanes go on without trying again.
    pub fn give_up(&self, lanes: Mask) -> Causes {
        self.wrong.on(self.wrong.lanes & lanes).label
    }
}
