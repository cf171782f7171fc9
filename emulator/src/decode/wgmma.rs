//! `wgmma`, of which each warp of a warpgroup computes 16 rows.

use super::decoder::Decoder;
use super::form::Form;
use crate::alu::matrix::{Element, TILE};
use crate::error::Result;
use crate::instruction::{Aligned, Operation, Slots, TileProduct};
use crate::syntax::body::Operand;
use crate::types::Type;

const ROWS: usize = 64;
const MOST_COLUMNS: usize = 256;
/// The depth of every shape.
const DEPTH_BITS: usize = 256;

impl<'a> Decoder<'_, 'a> {
    pub fn wgmma(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        form.flags(&["sync", "aligned"])?;
        self.linker.program.has_warpgroups = true;
        let operation = if form.flag("fence") {
            form.count(0).map(|_| Aligned::Assemble)?
        } else if form.flag("commit_group") {
            form.count(0).map(|_| Aligned::Commit)?
        } else if form.flag("wait_group") {
            Aligned::Await(self.immediate(&form.exactly::<1>()?[0])? as u32)
        } else {
            return self.multiply_tiles(form);
        };
        self.emit(Operation::Aligned(operation), &[], &[]);
        Ok(())
    }

    fn multiply_tiles(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        form.flags(&["mma_async"])?;
        let ([m, n, k], [d, a, b]) =
            (form.shape()?, [form.element()?, form.element()?, form.element()?]);
        let is_shape = m == ROWS && n.is_multiple_of(TILE) && (TILE..=MOST_COLUMNS).contains(&n);
        form.require(is_shape && k * a.bits() == DEPTH_BITS && (8..=32).contains(&a.bits()))?;
        let product = form.product([ROWS / TileProduct::WARPS, n, k], [d, a, b, d])?;
        let is_a_in_registers = matches!(form.operands.get(1), Some(Operand::Vector(_)));
        let signs = if let Element::Integer(_) = a { 0 } else { 2 };
        let transposes = if a.bits() == 16 { 2 - usize::from(is_a_in_registers) } else { 0 };
        let operands = form.count(4 + signs + transposes)?;

        let sums = self.vector(&operands[0], product.d.registers())?;
        let mut inputs = Slots::from_slice(&[
            if is_a_in_registers {
                self.linker.constant(0)
            } else {
                self.source(&operands[1], Type::U64)?
            },
            self.source(&operands[2], Type::U64)?,
            self.source(&operands[3], Type::PREDICATE)?,
        ]);
        if is_a_in_registers {
            let registers = self.vector(&operands[1], product.a.registers())?;
            inputs.extend(self.fragment_sources(registers, product.a)?);
        }
        inputs.extend(self.fragment_sources(sums, product.c)?);
        let (mut is_negated, mut is_transposed) = ([false; 2], [false; 2]);
        for (flag, sign) in is_negated.iter_mut().zip(&operands[4..4 + signs]) {
            *flag = self.immediate(sign)? as i32 == -1;
        }
        for (flag, given) in is_transposed[2 - transposes..].iter_mut().zip(&operands[4 + signs..])
        {
            *flag = self.immediate(given)? != 0;
        }
        let outputs = self.fragment_targets(sums, product.d)?;
        let tiles = TileProduct { product, is_a_in_registers, is_negated, is_transposed };
        self.emit(Operation::Aligned(Aligned::MultiplyTiles(tiles.into())), &inputs, &outputs);
        Ok(())
    }
}
