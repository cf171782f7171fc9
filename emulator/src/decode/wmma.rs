//! `wmma`, whose fragments are laid out as those of `mma` are.

use super::decoder::Decoder;
use super::form::Form;
use crate::alu::matrix::{Element, Fragment, Product, Role};
use crate::asynchronous::Place;
use crate::error::Result;
use crate::instruction::{Access, AccessKind, Aligned, Operation, Slot};
use crate::lanes::WARP;
use crate::program::Special;
use crate::types::{Format, Kind, Type};

const HALF: Element = Element::Float(Format::Half);
/// A factor of `f16` has this many registers, whatever its shape. The spare ones repeat the others.
const HALF_REGISTERS: usize = 8;
const LAYOUTS: [(&str, bool); 2] = [("row", true), ("col", false)];

/// A matrix in memory.
#[derive(Clone, Copy)]
struct Stored {
    fragment: Fragment,
    is_by_rows: bool,
    place: Place,
    base: Slot,
    /// The items from a row or column to the next.
    stride: Slot,
}

fn written(fragment: Fragment) -> usize {
    let is_padded = fragment.element == HALF && fragment.role != Role::Accumulator;
    if is_padded { HALF_REGISTERS } else { fragment.registers() }
}

/// The bits of the factors that a shape is for.
fn factor_bits(shape: [usize; 3]) -> &'static [usize] {
    match shape {
        [16, 16, 16] | [32, 8, 16] | [8, 32, 16] => &[8, 16],
        [16, 16, 8] => &[32],
        [8, 8, 4] => &[64],
        _ => &[],
    }
}

impl<'a> Decoder<'_, 'a> {
    pub fn wmma(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        form.flags(&["sync"])?;
        form.flag("aligned");
        let (shape, is_by_rows) = (form.shape()?, form.choice(&LAYOUTS)?);
        let factors = factor_bits(shape);
        if form.flag("mma") {
            form.choice(&LAYOUTS)?;
            let elements = match (form.element()?, form.element()?, form.element()) {
                (d, a, Ok(b)) => [d, a, b, form.element()?],
                (d, c, Err(_)) => [d, HALF, HALF, c],
            };
            form.require(factors.contains(&elements[1].bits()))?;
            let product = form.product(shape, elements)?;
            return self.multiply_fragments(form, product, written);
        }
        let is_store = form.choice(&[("load", false), ("store", true)])?;
        let (space, element) = (form.space(), form.element()?);
        let Product { a, b, c, .. } = Product::new(shape, [element; 4], false);
        let fragment = form.choice(&[("a", a), ("b", b), ("c", c), ("d", c)])?;
        form.require(match fragment.role {
            Role::A | Role::B => !is_store && factors.contains(&element.bits()),
            Role::Accumulator => !factors.is_empty() && element.bits() >= 16,
        })?;
        let operands = form.count(form.operands.len().clamp(2, 3))?;
        let (place, base) = self.place(&operands[usize::from(!is_store)], space)?;
        let dense = if is_by_rows { fragment.columns } else { fragment.rows };
        let stride = match operands.get(2) {
            Some(stride) => self.source(stride, Type::U32)?,
            None => self.linker.constant(dense as u64),
        };
        // The first result may go to the register of either.
        let [base, stride] = [base, stride].map(|slot| self.derive([slot], |[value]| value));
        let stored = Stored { fragment, is_by_rows, place, base, stride };
        let items = self.vector(&operands[usize::from(is_store)], written(fragment))?;
        self.emit(Operation::Aligned(Aligned::Assemble), &[], &[]);
        if is_store {
            let registers = self.fragment_sources(items, fragment)?;
            self.store_fragment(stored, &registers);
        } else {
            let registers = self.fragment_targets(items, fragment)?;
            self.load_fragment(stored, &registers);
        }
        Ok(())
    }

    fn load_fragment(&mut self, stored: Stored, registers: &[Slot]) {
        let (ty, needed) = (stored.piece(), stored.fragment.registers());
        for (register, &output) in registers[..needed].iter().enumerate() {
            let mut pieces = [self.linker.constant(0); 4];
            for (piece, slot) in pieces[..stored.pieces()].iter_mut().enumerate() {
                *slot = self.temporary();
                let address = self.item_address(stored, register, piece);
                self.emit(stored.access(AccessKind::Load), &[address], &[*slot]);
            }
            self.assign(output, pieces, move |pieces| {
                pieces.iter().rev().fold(0, |whole: u64, next| whole.unbounded_shl(ty.bits) | next)
            });
        }
        for (&spare, &original) in registers[needed..].iter().zip(registers) {
            self.assign(spare, [original], |[value]| value);
        }
    }

    fn store_fragment(&mut self, stored: Stored, registers: &[Slot]) {
        for (register, &input) in registers.iter().enumerate() {
            for piece in 0..stored.pieces() {
                let shift = piece as u32 * stored.piece().bits;
                let value = self.derive([input], move |[value]| value >> shift);
                let address = self.item_address(stored, register, piece);
                self.emit(stored.access(AccessKind::Store), &[address, value], &[]);
            }
        }
    }

    fn item_address(&mut self, stored: Stored, register: usize, part: usize) -> Slot {
        let inputs = [stored.base, stored.stride, self.linker.special(Special::Lane)];
        let bytes = stored.fragment.element.bits() as u64 / 8;
        let places: [_; WARP] = std::array::from_fn(|lane| {
            let (row, column) = stored.fragment.position(register, part, lane);
            if stored.is_by_rows { [row as u8, column as u8] } else { [column as u8, row as u8] }
        });
        self.derive(inputs, move |[base, stride, lane]| {
            let [line, along] = places[lane as usize].map(u64::from);
            base.wrapping_add((line * Type::U32.truncate(stride) + along) * bytes)
        })
    }
}

impl Stored {
    /// The accesses that a register takes: one if its items are neighbours in memory.
    fn pieces(self) -> usize {
        let is_whole = self.is_by_rows != (self.fragment.role == Role::B);
        if is_whole { 1 } else { self.fragment.element.per_register() }
    }

    fn piece(self) -> Type {
        Type {
            kind: Kind::Bits,
            bits: self.fragment.element.register().bits / self.pieces() as u32,
        }
    }

    fn access(self, kind: AccessKind) -> Operation {
        Operation::Access(Access::weak(kind, self.place.space, self.piece(), self.place.offset))
    }
}
