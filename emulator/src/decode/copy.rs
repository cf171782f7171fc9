//! Asynchronous copies, their groups, and the tensor maps that they read.

use super::decoder::Decoder;
use super::form::Form;
use super::memory::SCOPES;
use crate::alu::atomic::AtomicOp;
use crate::asynchronous::{AsyncCopy, Asynchronous, CopyShape, Place, Queue};
use crate::error::Result;
use crate::instruction::{Access, AccessKind, Aligned, Collective, Operation, Slot, Slots};
use crate::lanes::{Mask, WARP};
use crate::ordering::Semantics;
use crate::program::Special;
use crate::syntax::body::Operand;
use crate::tensor_map::{FIELDS, TensorMap};
use crate::types::{Space, Type};

const U32: Type = Type::U32;
const SIGNALS: &str = "mbarrier::complete_tx::bytes";
const RANKS: [(&str, usize); 5] = [("1d", 1), ("2d", 2), ("3d", 3), ("4d", 4), ("5d", 5)];
/// The operations that a copy may reduce with.
const REDUCTIONS: usize = 8;

impl<'a> Decoder<'_, 'a> {
    /// All that starts with `cp`.
    pub fn copy_asynchronously(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        form.flags(&["async"])?;
        let is_bulk = form.flag("bulk");
        let queue = if is_bulk { Queue::Bulk } else { Queue::Copies };
        if form.flag("commit_group") {
            form.count(0)?;
            self.emit_asynchronous(Asynchronous::Commit(queue), &[]);
        } else if form.flag("wait_all") {
            form.count(0)?;
            self.emit_asynchronous(Asynchronous::Commit(queue), &[]);
            self.emit_asynchronous(Asynchronous::Wait(queue, 0), &[]);
        } else if form.flag("wait_group") {
            let queue = if is_bulk && form.flag("read") { Queue::BulkReads } else { queue };
            let pending = self.immediate(&form.exactly::<1>()?[0])? as u32;
            self.emit_asynchronous(Asynchronous::Wait(queue, pending), &[]);
        } else if form.flag("mbarrier") {
            self.arrive_after_copies(form)?;
        } else if form.flag("prefetch") {
            self.hint(form)?;
        } else if is_bulk {
            self.bulk_copy(form)?;
        } else {
            self.small_copy(form)?;
        }
        Ok(())
    }

    fn small_copy(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let (spaces, extra) = ([form.space(), form.space()], form.cache_hints());
        form.require(spaces == [Space::Shared, Space::Global])?;
        let operands = form.count(form.operands.len().clamp(3 + extra, 4 + extra))?;
        let bytes = self.immediate(&operands[2])?;
        if ![4, 8, 16].contains(&bytes) {
            return Err(self.malformed("`cp.async` copies 4, 8 or 16 bytes"));
        }
        let read = match operands[..operands.len() - extra].get(3) {
            None => self.linker.constant(bytes),
            Some(operand) => match self.source(operand, U32) {
                Ok(read) => read,
                Err(_) => {
                    let ignores = self.source(operand, Type::PREDICATE)?;
                    self.derive(
                        [ignores],
                        move |[ignores]| if ignores & 1 == 0 { bytes } else { 0 },
                    )
                }
            },
        };
        let ((to, target), (from, source)) =
            (self.place(&operands[0], spaces[0])?, self.place(&operands[1], spaces[1])?);
        let shape = CopyShape::Small { bytes: bytes as usize };
        let copy =
            AsyncCopy { shape, to, from, reduction: None, mbarrier: None, is_multicast: false };
        let unused = self.linker.constant(0);
        self.emit_asynchronous(
            Asynchronous::Copy(copy.into()),
            &[target, source, read, unused, unused],
        );
        Ok(())
    }

    fn bulk_copy(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let spaces = [form.space(), form.space()];
        let rank = form.flag("tensor").then(|| form.choice(&RANKS)).transpose()?;
        let named = &AtomicOp::NAMED[..REDUCTIONS];
        let reduction = form.flag("reduce").then(|| form.choice(named)).transpose()?;
        let is_typed = reduction.is_some() && rank.is_none();
        let ty = if is_typed { form.ty(|ty| ty.bits >= 16)? } else { U32 };
        let signals = form.choice(&[(SIGNALS, true), ("bulk_group", false)])?;
        let is_multicast = signals && form.flag("multicast::cluster");
        form.require(signals == (spaces[0] != Space::Global) && !spaces.contains(&Space::Generic))?;
        _ = ["tile", "noftz", "weak"].map(|ignored| form.flag(ignored));
        let present = [rank.is_none(), signals, is_multicast];
        let extra = present.iter().filter(|&&is_there| is_there).count() + form.cache_hints();
        let operands = form.count(2 + extra)?;

        let mut inputs = Slots::from_elem(self.linker.constant(0), AsyncCopy::FIXED_INPUTS);
        let mut places = [Place { space: Space::Generic, offset: 0 }; 2];
        for side in 0..2 {
            (places[side], inputs[side]) = match rank.filter(|_| side == usize::from(signals)) {
                Some(rank) => self.tensor(&operands[side], rank, &mut inputs)?,
                None => self.place(&operands[side], spaces[side])?,
            };
        }
        let (mut rest, mut mbarrier) = (operands[2..].iter(), None);
        let [size, barrier, mask] =
            present.map(|is_there| if is_there { rest.next() } else { None });
        if let Some(size) = size {
            inputs[2] = self.source(size, U32)?;
        }
        if let Some(barrier) = barrier {
            let (place, base) = self.place(barrier, spaces[0])?;
            (mbarrier, inputs[3]) = (Some(place), base);
        }
        if let Some(mask) = mask {
            inputs[4] = self.source(mask, U32.with_bits(16))?;
        }
        let shape = match rank {
            None => CopyShape::Bulk(ty),
            Some(_) if signals => CopyShape::TensorLoad,
            Some(_) => CopyShape::TensorStore,
        };
        let [to, from] = places;
        let copy = AsyncCopy { shape, to, from, reduction, mbarrier, is_multicast };
        self.emit_asynchronous(Asynchronous::Copy(copy.into()), &inputs);
        Ok(())
    }

    /// The address of the map. The coordinates are added to `inputs`.
    fn tensor(
        &mut self,
        operand: &Operand<'a>,
        rank: usize,
        inputs: &mut Slots,
    ) -> Result<(Place, Slot)> {
        if let &Operand::Tensor { base, offset, ref coordinates } = operand
            && coordinates.len() == rank
        {
            for coordinate in coordinates {
                inputs.push(self.source(coordinate, Type::S32)?);
            }
            return self.place(&Operand::Address { base, offset }, Space::Generic);
        }
        Err(self.malformed(format!("expected a tensor map with {rank} coordinates")))
    }

    /// `st.async` and `red.async`
    pub fn send(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        form.flags(&["async", SIGNALS])?;
        _ = ["weak", "relaxed", "cluster"].map(|ignored| form.flag(ignored));
        let named = &AtomicOp::NAMED[..REDUCTIONS];
        let reduction = (form.opcode == "red").then(|| form.choice(named)).transpose()?;
        let (space, count, ty) = (form.space(), form.items(), form.ty(|ty| ty.bits >= 32)?);
        let [target, values, barrier] = form.exactly()?;
        let ((to, target), (mbarrier, barrier)) =
            (self.place(target, space)?, self.place(barrier, space)?);
        let unused = self.linker.constant(0);
        let mut inputs = Slots::from_slice(&[target, unused, unused, barrier, unused]);
        for value in self.vector(values, count)? {
            inputs.push(self.source(value, ty)?);
        }
        let (shape, mbarrier) = (CopyShape::Values(ty), Some(mbarrier));
        let copy = AsyncCopy { shape, to, from: to, reduction, mbarrier, is_multicast: false };
        self.emit_asynchronous(Asynchronous::Copy(copy.into()), &inputs);
        Ok(())
    }

    /// `tensormap.replace` is a store to one field.
    pub fn tensor_map(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        if form.flag("cp_fenceproxy") {
            return self.publish_tensor_map(form);
        }
        form.flags(&["replace", "tile", "b1024"])?;
        let (space, field) = (form.space(), form.choice(&FIELDS.map(|field| (field.name, field)))?);
        let ty = form.ty(|ty| ty.bytes() == field.bytes)?;
        let operands = form.count(if field.count == 1 { 2 } else { 3 })?;
        let dimension = if field.count == 1 { 0 } else { self.immediate(&operands[1])? };
        if dimension >= field.count as u64 {
            return Err(self.malformed(format!("a tensor has no dimension {dimension}")));
        }
        let (space, base, offset) = self.address(&operands[0], space)?;
        let offset = offset.wrapping_add((field.offset + dimension as usize * field.bytes) as u64);
        let inputs = [base, self.source(&operands[operands.len() - 1], ty)?];
        self.emit(
            Operation::Access(Access::weak(AccessKind::Store, space, ty, offset)),
            &inputs,
            &[],
        );
        Ok(())
    }

    /// The warp copies a map from shared to global memory, a word for each lane, and releases it.
    fn publish_tensor_map(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        const WORD: u64 = (TensorMap::BYTES / WARP) as u64;
        form.flags(&["global", "shared::cta", "tensormap::generic", "release", "sync", "aligned"])?;
        let scope = form.choice(&SCOPES)?;
        let [target, source, _] = form.exactly()?;
        let (lane, all) =
            (self.linker.special(Special::Lane), self.linker.constant(Mask::MAX.into()));
        let mut word_of = |operand, kind, space| -> Result<_> {
            let (space, base, offset) = self.address(operand, space)?;
            let address = self.derive([base, lane], |[base, lane]| base.wrapping_add(lane * WORD));
            Ok((Operation::Access(Access::weak(kind, space, U32, offset)), address))
        };
        let (load, from) = word_of(source, AccessKind::Load, Space::Shared)?;
        let (store, to) = word_of(target, AccessKind::Store, Space::Global)?;
        let word = self.temporary();
        self.emit(Operation::Aligned(Aligned::Assemble), &[], &[]);
        self.emit(Operation::Collective(Collective::Sync), &[all], &[]);
        self.emit(load, &[from], &[word]);
        self.emit(store, &[to, word], &[]);
        self.emit(Operation::Collective(Collective::Sync), &[all], &[]);
        self.emit(Operation::Fence(Semantics { scope, acquires: false, releases: true }), &[], &[]);
        Ok(())
    }

    fn emit_asynchronous(&mut self, operation: Asynchronous, inputs: &[Slot]) {
        self.emit(Operation::Asynchronous(operation), inputs, &[]);
    }
}
