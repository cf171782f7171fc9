//! Loads, stores, atomics, fences and addresses.

use super::decoder::Decoder;
use super::form::Form;
use super::operands::Width;
use crate::alu::atomic::AtomicOp;
use crate::error::Result;
use crate::instruction::{Access, AccessKind, Operation, Scope, Semantics, Slot, Slots};
use crate::types::{Space, Type};

/// A launch has no clusters, so each block is its own.
const SCOPES: [(&str, Scope); 5] = [
    ("cta", Scope::Block),
    ("cluster", Scope::Block),
    ("gpu", Scope::Device),
    ("gl", Scope::Device),
    ("sys", Scope::Device),
];

/// Whether each acquires, and whether it releases.
const SEMANTICS: [(&str, (bool, bool)); 5] = [
    ("relaxed", (false, false)),
    ("acquire", (true, false)),
    ("release", (false, true)),
    ("acq_rel", (true, true)),
    ("sc", (true, true)),
];

const RELAXED: Semantics = Semantics { scope: Scope::Device, acquires: false, releases: false };

impl Form<'_, '_> {
    fn space(&mut self) -> Space {
        self.take(|word| Space::named(word).filter(|&space| space != Space::Register))
            .unwrap_or(Space::Generic)
    }

    /// Takes the modifiers that steer caches. Returns the number of operands that they add.
    fn cache_hints(&mut self) -> usize {
        let has_policy = self.flag("L2::cache_hint");
        let is_hint = |word: &str| {
            ["nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"].contains(&word)
                || word.starts_with("L1::")
                || word.starts_with("L2::")
        };
        while self.take(|word| is_hint(word).then_some(())).is_some() {}
        has_policy.into()
    }
}

impl<'a> Decoder<'_, 'a> {
    /// `ld`, `ldu` and `st`
    pub fn transfer(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let (space, is_volatile) = (form.space(), form.flag("volatile"));
        let semantics = match form.option(&SEMANTICS[..3]) {
            Some((acquires, releases)) => {
                Some(Semantics { scope: form.choice(&SCOPES)?, acquires, releases })
            }
            None => (!form.flag("weak") && is_volatile).then_some(RELAXED),
        };
        let count = form.option(&[("v2", 2), ("v4", 4), ("v8", Access::MOST_ITEMS)]).unwrap_or(1);
        let (ty, extra) = (form.ty(|ty| ty != Type::PREDICATE)?, form.cache_hints());
        let operands = form.count(2 + extra)?;

        let is_store = form.opcode == "st";
        let items = operands[usize::from(is_store)].items();
        if items.len() != count {
            return Err(self.malformed(format!("expected {count} items, found {}", items.len())));
        }
        let (space, base, offset) = self.address(&operands[usize::from(!is_store)], space)?;
        let kind = if is_store { AccessKind::Store } else { AccessKind::Load };
        let access =
            Access { kind, space, ty, bytes: ty.bytes() * count, offset, semantics, is_volatile };
        if is_store {
            let items = items.iter().map(|item| self.source_of_width(item, ty, Width::AtLeast));
            let inputs = std::iter::once(Ok(base)).chain(items).collect::<Result<Slots>>()?;
            self.emit(Operation::Access(access), &inputs, &[]);
        } else {
            let items = items.iter().map(|item| self.target_of_width(item, ty, Width::AtLeast));
            let outputs = items.collect::<Result<Slots>>()?;
            self.emit(Operation::Access(access), &[base], &outputs);
        }
        Ok(())
    }

    /// `atom` and `red`
    pub fn atomic(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let (space, operation) = (form.space(), form.choice(&AtomicOp::NAMED)?);
        let (acquires, releases) = form.option(&SEMANTICS[..4]).unwrap_or_default();
        let scope = form.option(&SCOPES).unwrap_or(Scope::Device);
        let ty = form.ty(|ty| ty.bits >= 16 && (ty.is_integer() || operation == AtomicOp::Add))?;
        form.flag("noftz");
        let results = usize::from(form.opcode == "atom");
        let values = 1 + usize::from(operation == AtomicOp::CompareAndSwap);
        let extra = form.cache_hints();
        let operands = form.count(results + 1 + values + extra)?;

        let outputs = operands[..results].iter().map(|result| self.target(result, ty));
        let outputs = outputs.collect::<Result<Slots>>()?;
        let (space, base, offset) = self.address(&operands[results], space)?;
        let operand = self.source(&operands[results + 1], ty)?;
        let swapped = self.source(&operands[results + values], ty)?;
        let semantics = Some(Semantics { scope, acquires, releases });
        let kind = AccessKind::Atomic(operation);
        let access =
            Access { kind, space, ty, bytes: ty.bytes(), offset, semantics, is_volatile: false };
        self.emit(Operation::Access(access), &[base, operand, swapped], &outputs);
        Ok(())
    }

    /// `membar` and `fence`
    pub fn fence(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let (acquires, releases) = form.option(&SEMANTICS[1..]).unwrap_or((true, true));
        let scope = form.choice(&SCOPES)?;
        form.count(0)?;
        self.emit(Operation::Fence(Semantics { scope, acquires, releases }), &[], &[]);
        Ok(())
    }

    /// `cvta` and `isspacep`
    pub fn address_space(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let space = form.space();
        if form.opcode == "isspacep" {
            // Constants cannot be told from global memory by their address.
            form.require(!matches!(space, Space::Generic | Space::Constant))?;
            return self.compute(form, Type::PREDICATE, [Type::U64], move |[address]| {
                (Space::of(address) == space).into()
            });
        }
        let (is_from_generic, ty) = (form.flag("to"), form.ty(|ty| ty == Type::U64)?);
        let in_frame = space == Space::Parameter && self.frame_pointer.is_some();
        let space = if in_frame { Space::Local } else { space };
        if is_from_generic {
            self.compute(form, ty, [ty], move |[address]| address.wrapping_sub(space.base()))
        } else {
            self.compute(form, ty, [ty], move |[address]| space.to_generic(address))
        }
    }

    /// Instructions that bear only on timing. Launches do not overlap, so none waits for another.
    pub fn hint(&mut self, form: &Form<'_, 'a>) -> Result<()> {
        if form.opcode == "createpolicy" {
            let policy =
                self.target(form.operands.first().ok_or_else(|| form.unsupported())?, Type::U64)?;
            self.assign(policy, [] as [Slot; 0], |[]| 0);
        } else {
            self.emit(Operation::Nop, &[], &[]);
        }
        Ok(())
    }
}
