//! Barriers in shared memory.

use super::decoder::Decoder;
use super::form::Form;
use super::memory::{SCOPES, SEMANTICS};
use crate::asynchronous::{Asynchronous, Mbarrier, MbarrierKind};
use crate::error::Result;
use crate::instruction::{Operation, Slot};
use crate::ordering::{Scope, Semantics};
use crate::syntax::body::Operand;
use crate::types::{Space, Type};

const U32: Type = Type::U32;

/// The modifiers that every form may have.
struct Qualifiers {
    space: Space,
    scope: Scope,
    is_relaxed: bool,
}

impl<'a> Decoder<'_, 'a> {
    pub fn mbarrier(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        let qualifiers = qualifiers(form)?;
        if form.flag("pending_count") {
            return self.compute(form, U32, [Type::U64], |[state]| state);
        }
        if let Some(drops) = form.option(&[("arrive", false), ("arrive_drop", true)]) {
            return self.arrive(form, &qualifiers, drops);
        }
        if form.flag("test_wait") || form.flag("try_wait") {
            return self.test_phase(form, &qualifiers);
        }
        let kind = form.choice(&[
            ("init", MbarrierKind::Init),
            ("inval", MbarrierKind::Invalidate),
            ("expect_tx", MbarrierKind::ExpectBytes),
            ("complete_tx", MbarrierKind::CompleteBytes),
        ])?;
        let operands = form.count(if kind == MbarrierKind::Invalidate { 1 } else { 2 })?;
        let zero = self.linker.constant(0);
        let number = operands.get(1).map_or(Ok(zero), |number| self.source(number, U32))?;
        let counts = if kind == MbarrierKind::Init { [number, zero] } else { [zero, number] };
        self.emit_mbarrier(kind, &qualifiers, &operands[0], counts, &[])
    }

    /// `cp.async.mbarrier.arrive`
    pub fn arrive_after_copies(&mut self, form: &mut Form<'_, 'a>) -> Result<()> {
        form.flags(&["arrive"])?;
        let kind = MbarrierKind::ArriveAfterCopies { is_expected: form.flag("noinc") };
        let (qualifiers, zero) = (qualifiers(form)?, self.linker.constant(0));
        self.emit_mbarrier(kind, &qualifiers, &form.exactly::<1>()?[0], [zero; 2], &[])
    }

    fn arrive(
        &mut self,
        form: &mut Form<'_, 'a>,
        qualifiers: &Qualifiers,
        drops: bool,
    ) -> Result<()> {
        let (expects, may_complete) = (form.flag("expect_tx"), !form.flag("noComplete"));
        let operands = form.count(if expects { 3 } else { form.operands.len().clamp(2, 3) })?;
        let mut counts = [1, 0].map(|count| self.linker.constant(count));
        if let Some(number) = operands.get(2) {
            counts[usize::from(expects)] = self.source(number, U32)?;
        }
        let state = self.target(&operands[0], Type::U64)?;
        let kind = MbarrierKind::Arrive { drops, may_complete };
        self.emit_mbarrier(kind, qualifiers, &operands[1], counts, &[state])
    }

    /// A fourth operand only hints how long to wait.
    fn test_phase(&mut self, form: &mut Form<'_, 'a>, qualifiers: &Qualifiers) -> Result<()> {
        let is_parity = form.flag("parity");
        let operands = form.count(form.operands.len().clamp(3, 4))?;
        let phase = if is_parity {
            self.source(&operands[2], U32)?
        } else {
            let state = self.source(&operands[2], Type::U64)?;
            self.derive([state], |[state]| state >> Mbarrier::PHASE_SHIFT)
        };
        let (is_over, zero) =
            (self.target(&operands[0], Type::PREDICATE)?, self.linker.constant(0));
        self.emit_mbarrier(MbarrierKind::Test, qualifiers, &operands[1], [phase, zero], &[is_over])
    }

    fn emit_mbarrier(
        &mut self,
        kind: MbarrierKind,
        &Qualifiers { space, scope, is_relaxed }: &Qualifiers,
        address: &Operand<'a>,
        [count, bytes]: [Slot; 2],
        outputs: &[Slot],
    ) -> Result<()> {
        let (place, base) = self.place(address, space)?;
        let acquires = !is_relaxed && kind == MbarrierKind::Test;
        let releases = !is_relaxed && matches!(kind, MbarrierKind::Arrive { .. });
        let mbarrier = Mbarrier { kind, place, semantics: Semantics { scope, acquires, releases } };
        let operation = Operation::Asynchronous(Asynchronous::Mbarrier(mbarrier));
        self.emit(operation, &[base, count, bytes], outputs);
        Ok(())
    }
}

fn qualifiers(form: &mut Form<'_, '_>) -> Result<Qualifiers> {
    form.flags(&["b64"])?;
    Ok(Qualifiers {
        space: form.space(),
        scope: form.option(&SCOPES[..2]).unwrap_or(Scope::Block),
        is_relaxed: form.option(&SEMANTICS[..3]) == Some((false, false)),
    })
}
