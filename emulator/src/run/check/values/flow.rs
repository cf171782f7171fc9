//! How a taint passes from register to register.

use std::ops::Range;

use crate::alu::matrix::{Fragment, Product, Role, transposed_sources};
use crate::instruction::{Instruction, Slot, Value};
use crate::lanes::{self, Mask};
use crate::run::check::event::WarpView;
use crate::run::report::harm::Causes;
use crate::run::state::warp::Path;

/// What a taint tells of where it comes from.
pub trait Label: Clone + Default {
    fn merge(self, other: Self) -> Self;
}

impl Label for Causes {
    fn merge(self, other: Self) -> Self {
        self.union(other)
    }
}

/// The lanes of a register that are tainted.
#[derive(Clone, Default)]
pub struct Taint<L> {
    pub lanes: Mask,
    pub label: L,
}

impl<L: Label> Taint<L> {
    #[inline]
    pub fn or(self, other: Self) -> Self {
        match (self.lanes, other.lanes) {
            (_, 0) => self,
            (0, _) => other,
            (own, more) => Self { lanes: own | more, label: self.label.merge(other.label) },
        }
    }

    /// The same label on other lanes, unless it has none.
    pub fn on(&self, lanes: Mask) -> Self {
        if self.lanes == 0 || lanes == 0 {
            Self::default()
        } else {
            Self { lanes, label: self.label.clone() }
        }
    }
}

/// The taint of each of a warp's registers. Empty until one has any.
#[derive(Default)]
pub struct Registers<L>(Vec<Taint<L>>);

impl<L: Label> Registers<L> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn get(&self, slot: Slot, lanes: Mask) -> Taint<L> {
        match self.0.get(slot.index()) {
            Some(taint) if taint.lanes & lanes != 0 && !slot.is_constant() => {
                taint.on(taint.lanes & lanes)
            }
            _ => Taint::default(),
        }
    }

    #[inline]
    pub fn any(&self, slots: &[Slot], lanes: Mask) -> Taint<L> {
        slots.iter().fold(Taint::default(), |taint, &slot| taint.or(self.get(slot, lanes)))
    }

    #[inline]
    pub fn set(&mut self, slot: Slot, lanes: Mask, taint: &Taint<L>) {
        if taint.lanes & lanes != 0 && self.0.len() <= slot.index() {
            self.0.resize(slot.index() + 1, Taint::default());
        }
        if let Some(register) =
            self.0.get_mut(slot.index()).filter(|it| (it.lanes | taint.lanes) & lanes != 0)
        {
            *register = taint.on(taint.lanes & lanes).or(register.on(register.lanes & !lanes));
        }
    }

    pub fn clear(&mut self, slots: impl IntoIterator<Item = Slot>, lanes: Mask) {
        slots.into_iter().for_each(|slot| self.set(slot, lanes, &Taint::default()));
    }

    /// Clears `lanes` of each register whose label `is_cleared`.
    pub fn clear_where(&mut self, lanes: Mask, is_cleared: impl Fn(&L) -> bool) {
        self.0
            .iter_mut()
            .filter(|taint| is_cleared(&taint.label))
            .for_each(|taint| taint.lanes &= !lanes);
    }

    #[inline]
    pub fn compute(
        &mut self,
        view: &WarpView<'_, '_>,
        instruction: &Instruction,
        value: &Value,
        active: Mask,
    ) {
        if self.is_empty() {
            return;
        }
        let Instruction { inputs, outputs, deciding_input, .. } = instruction;
        let mut result = self.any(inputs, active);
        match value {
            _ if result.lanes == 0 => {}
            Value::Compute(_) => {
                for (&input, &deciding) in inputs.iter().zip(deciding_input.iter().cycle()) {
                    let deciders =
                        lanes::such_that(|lane| (view.row(input)[lane] & 1 != 0) == deciding);
                    result.lanes &= !deciders | self.get(input, active).lanes;
                }
            }
            Value::Select => {
                let yes = lanes::truths(view.row(inputs[2]));
                let parts = [(inputs[0], yes), (inputs[1], !yes), (inputs[2], Mask::MAX)];
                result = parts.iter().fold(Taint::default(), |taint, &(input, lanes)| {
                    taint.or(self.get(input, lanes & active))
                });
            }
            Value::Clock | Value::ActiveMask => {}
        }
        self.set(outputs[0], active, &result);
    }

    /// Of one operand of a collective, wherever its lanes stand.
    pub fn operand(&self, view: &WarpView<'_, '_>, paths: &[Path], at: usize) -> Taint<L> {
        let of = |path: &Path| self.get(view.instruction(path).inputs[at], path.lanes);
        paths.iter().map(of).fold(Taint::default(), Taint::or)
    }

    pub fn set_results(
        &mut self,
        view: &WarpView<'_, '_>,
        paths: &[Path],
        results: &[Taint<L>; 2],
    ) {
        for path in paths {
            let outputs = view.instruction(path).outputs.iter();
            outputs.zip(results).for_each(|(&output, taint)| self.set(output, path.lanes, taint));
        }
    }

    /// `fresh` is for the lanes that read from an absent one.
    pub fn shuffle(
        &mut self,
        view: &WarpView<'_, '_>,
        paths: &[Path],
        sources: &[usize],
        fresh: Taint<L>,
    ) {
        if self.is_empty() && fresh.lanes == 0 {
            return;
        }
        let [values, lanes, bounds] = [1, 2, 3].map(|at| self.operand(view, paths, at));
        let passed = values.on(lanes::such_that(|lane| values.lanes >> sources[lane] & 1 != 0));
        let steering = lanes.or(bounds);
        self.set_results(view, paths, &[passed.or(fresh).or(steering.clone()), steering]);
    }

    pub fn transpose(&mut self, Instruction { inputs, outputs, .. }: &Instruction) {
        let tiles: Vec<_> = inputs.iter().map(|&input| self.get(input, Mask::MAX)).collect();
        for (tile, &output) in tiles.iter().zip(outputs) {
            let is_tainted =
                |lane| transposed_sources(lane).iter().any(|it| tile.lanes >> it & 1 != 0);
            self.set(output, Mask::MAX, &tile.on(lanes::such_that(is_tainted)));
        }
    }

    /// An item of a factor taints its row or its column of the result. `in_registers` has the
    /// registers of `a`, `b` and `c`, or none for one that they do not hold; `in_memory` has the
    /// tainted lines of the others.
    pub fn multiply(
        &mut self,
        product: &Product,
        in_registers: [&[Slot]; 3],
        in_memory: &[(Role, Range<usize>, L)],
        outputs: &[Slot],
    ) {
        let held = in_registers.iter().map(|slots| self.any(slots, Mask::MAX));
        let stored =
            in_memory.iter().map(|(.., label)| Taint { lanes: Mask::MAX, label: label.clone() });
        let all = held.chain(stored).fold(Taint::default(), Taint::or);
        if all.lanes == 0 {
            return self.clear(outputs.iter().copied(), Mask::MAX);
        }
        let Fragment { rows, columns, .. } = product.d;
        let mut tainted = [vec![false; rows], vec![false; columns], vec![false; rows * columns]];
        in_memory
            .iter()
            .for_each(|(role, lines, _)| tainted[*role as usize][lines.clone()].fill(true));
        for (fragment, slots) in [product.a, product.b, product.c].into_iter().zip(in_registers) {
            fragment.for_each(|register, _, lane, index| {
                let at = [index / fragment.columns, index % fragment.columns, index]
                    [fragment.role as usize];
                let is_tainted =
                    slots.get(register).is_some_and(|&it| self.get(it, 1 << lane).lanes != 0);
                tainted[fragment.role as usize][at] |= is_tainted;
            });
        }
        let ([in_row, in_column, in_sum], mut results) = (tainted, vec![0; outputs.len()]);
        product.d.for_each(|register, _, lane, index| {
            let is_tainted = in_row[index / columns] || in_column[index % columns] || in_sum[index];
            results[register] |= Mask::from(is_tainted) << lane;
        });
        outputs
            .iter()
            .zip(results)
            .for_each(|(&output, lanes)| self.set(output, Mask::MAX, &all.on(lanes)));
    }
}
