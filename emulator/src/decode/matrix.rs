//! `ldmatrix`, `stmatrix`, `movmatrix` and `mma`.
//!
//! A lane loads or stores the items that it holds, so these accesses are checked as any other.

use super::decoder::Decoder;
use super::form::Form;
use crate::alu::matrix::{Element, Fragment, Product};
use crate::error::Result;
use crate::instruction::{Access, AccessKind, Aligned, Operation, Slots};
use crate::syntax::body::Operand;
use crate::types::{Format, Space, Type};

const U32: Type = Type::U32;

impl Form<'_, '_> {
    /// Such as `.m16n8k16`.
    pub fn shape(&mut self) -> Result<[usize; 3]> {
        let shape = self.take(|word| {
            let (m, rest) = word.strip_prefix('m')?.split_once('n')?;
            let (n, k) = rest.split_once('k')?;
            let extent = |text: &str| text.parse::<u16>().ok().map(usize::from);
            Some([extent(m)?, extent(n)?, extent(k)?])
        });
        shape.ok_or_else(|| self.unsupported())
    }

    pub fn element(&mut self) -> Result<Element> {
        self.take(Element::named).ok_or_else(|| self.unsupported())
    }

    /// Fails unless tensor cores take these types for `d`, `a`, `b` and `c`.
    pub fn product(&mut self, shape: [usize; 3], elements: [Element; 4]) -> Result<Product> {
        use Element::{Byte, Float, Integer, Tf32};
        let [d, a, b, c] = elements;
        let sums: &[Element] = match (a, b) {
            (Float(Format::Half), Float(Format::Half)) | (Byte(_), Byte(_)) => {
                &[Float(Format::Half), Float(Format::Single)]
            }
            (Float(Format::BFloat), Float(Format::BFloat)) | (Tf32, Tf32) => {
                &[Float(Format::Single)]
            }
            (Float(Format::Double), Float(Format::Double)) => &[Float(Format::Double)],
            (Integer(a), Integer(b)) if a.bits == b.bits && a.bits < 32 => &[Integer(Type::S32)],
            _ => &[],
        };
        self.require(sums.contains(&c) && sums.contains(&d))?;
        if d == Float(Format::Double) {
            self.flag("rn");
        }
        let saturates = d == Integer(Type::S32) && self.flag("satfinite");
        Ok(Product::new(shape, elements, saturates))
    }
}

impl<'a> Decoder<'_, 'a> {
    /// `ldmatrix`, `stmatrix` and `movmatrix`
    pub fn move_matrix(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        form.flags(&["sync", "aligned", "m8n8", "b16"])?;
        let is_transposed = form.flag("trans");
        if form.opcode == "movmatrix" {
            form.require(is_transposed)?;
            let [result, tile] = form.exactly()?;
            let (output, input) = (self.target(result, U32)?, self.source(tile, U32)?);
            self.emit(Operation::Aligned(Aligned::Transpose), &[input], &[output]);
            return Ok(());
        }
        let (space, count) = (form.space(), form.choice(&[("x1", 1), ("x2", 2), ("x4", 4)])?);
        let (operands, is_store) = (form.exactly::<2>()?, form.opcode == "stmatrix");
        let (place, base) = self.place(&operands[usize::from(!is_store)], space)?;
        let row = self.derive([base], move |[base]| place.address(base));
        let addresses = self.temporaries(count);
        self.emit(Operation::Aligned(Aligned::Rows), &[row], &addresses);

        let tiles = self.vector(&operands[usize::from(is_store)], count)?;
        let held = tiles
            .iter()
            .map(|it| if is_store { self.source(it, U32) } else { self.target(it, U32) });
        let held = held.collect::<Result<Slots>>()?;
        let moved = if is_transposed { self.temporaries(count) } else { held.clone() };
        let access = |kind| Operation::Access(Access::weak(kind, Space::Generic, U32, 0));
        if is_store && is_transposed {
            self.emit(Operation::Aligned(Aligned::Transpose), &held, &moved);
        }
        for (&address, &tile) in addresses.iter().zip(&moved) {
            match is_store {
                true => self.emit(access(AccessKind::Store), &[address, tile], &[]),
                false => self.emit(access(AccessKind::Load), &[address], &[tile]),
            }
        }
        if !is_store && is_transposed {
            self.emit(Operation::Aligned(Aligned::Transpose), &moved, &held);
        }
        Ok(())
    }

    pub fn mma(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        form.flags(&["sync", "aligned", "row", "col"])?;
        let shape @ [m, n, k] = form.shape()?;
        let elements = [form.element()?, form.element()?, form.element()?, form.element()?];
        let product = form.product(shape, elements)?;
        // In `b`, a lane has 1 or 2 registers, or 4 of the widest.
        let (bits, run) = (elements[1].bits(), 4 * elements[1].per_register());
        let is_deep = k == run || m == 16 && (k == 2 * run || bits == 64 && k == 4 * run);
        form.require(n == 8 && (m == 16 || m == 8 && (bits <= 8 || bits == 64)) && is_deep)?;
        self.multiply_fragments(form, product, Fragment::registers)
    }

    /// `written` gives the registers that the instruction names, of which the first count.
    pub fn multiply_fragments(
        &mut self,
        form: &Form<'_, 'a>,
        product: Product,
        written: impl Fn(Fragment) -> usize,
    ) -> Result<()> {
        let [d, sources @ ..] = form.exactly::<4>()?;
        let mut inputs = Slots::new();
        for (operand, fragment) in sources.iter().zip([product.a, product.b, product.c]) {
            let items = self.vector(operand, written(fragment))?;
            inputs.extend(self.fragment_sources(&items[..fragment.registers()], fragment)?);
        }
        let outputs = self.fragment_targets(self.vector(d, product.d.registers())?, product.d)?;
        self.emit(Operation::Aligned(Aligned::Multiply(product.into())), &inputs, &outputs);
        Ok(())
    }

    pub fn fragment_sources(&mut self, items: &[Operand<'a>], fragment: Fragment) -> Result<Slots> {
        items.iter().map(|item| self.source(item, fragment.element.register())).collect()
    }

    pub fn fragment_targets(&mut self, items: &[Operand<'a>], fragment: Fragment) -> Result<Slots> {
        items.iter().map(|item| self.target(item, fragment.element.register())).collect()
    }

    fn temporaries(&mut self, count: usize) -> Slots {
        (0..count).map(|_| self.temporary()).collect()
    }
}
