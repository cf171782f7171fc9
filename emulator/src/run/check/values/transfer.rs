//! How taints pass between registers and memory.

use std::ops::Range;

use super::flow::{Label, Taint};
use super::stains::Stains;
use super::taint::{STACK_SPAN, Taints};
use super::undefined::{self, Origin, Source};
use crate::alu::atomic::AtomicOp;
use crate::error::Result;
use crate::instruction::{Access, AccessKind};
use crate::lanes::{self, Mask};
use crate::memory::address::Region;
use crate::run::check::event::{WarpAccess, WarpView};
use crate::run::report::harm::{Causes, Harm};

/// One item of an access.
struct Item<'i> {
    event: &'i WarpAccess<'i>,
    index: usize,
}

impl Item<'_> {
    /// Among the stains of its region.
    fn range(&self, lane: usize) -> Range<usize> {
        let (group, size) = (self.event.group, self.event.access.ty.bytes());
        let base = if group.object.region == Region::Local { lane * STACK_SPAN } else { 0 };
        let start = base + group.offsets[lane] + self.index * size;
        start..start + size
    }

    fn read<L: Label>(&self, stains: &Stains<L>) -> Taint<L> {
        let lanes = lanes::each(if stains.is_empty() { 0 } else { self.event.group.lanes });
        let found = lanes.filter_map(|lane| {
            Some(Taint { lanes: 1 << lane, label: stains.get(self.range(lane))? })
        });
        found.fold(Taint::default(), Taint::or)
    }

    fn write<L: Label>(&self, stains: &mut Stains<L>, replaced: Mask, taint: &Taint<L>) {
        lanes::each(if stains.is_empty() { 0 } else { replaced })
            .for_each(|lane| stains.clear(self.range(lane)));
        lanes::each(taint.lanes).for_each(|lane| stains.add(self.range(lane), &taint.label));
    }
}

impl Taints {
    /// `racing` has the lanes that race as they read each item, and `shared` the stains of the
    /// region if it is shared.
    #[inline]
    pub fn access(
        &mut self,
        view: &mut WarpView<'_, '_>,
        event: &WarpAccess<'_>,
        racing: Option<&[Taint<Causes>; Access::MOST_ITEMS]>,
        mut shared: Option<&mut Stains<Causes>>,
    ) -> Result<()> {
        let is_sound = event.uninit == [0; Access::MOST_ITEMS] && racing.is_none();
        if self.is_clean() && is_sound && shared.as_ref().is_none_or(|it| it.is_empty()) {
            return Ok(());
        }
        let mut writers =
            if event.group.object.region == Region::Local { 0 } else { event.writers };
        if let Some(guesses) = &mut self.guesses {
            if event.access.kind == AccessKind::Atomic(AtomicOp::CompareAndSwap) {
                writers &= !guesses.swap(view, event, &mut self.suspect);
            }
            view.reports.blame(guesses.give_up(writers));
        }
        for index in 0..event.access.bytes / event.access.ty.bytes() {
            let racing = racing.map_or_else(Taint::default, |racing| racing[index].clone());
            self.item(view, &Item { event, index }, racing, shared.as_deref_mut())?;
        }
        Ok(())
    }

    fn item(
        &mut self,
        view: &mut WarpView<'_, '_>,
        item @ &Item { event, index }: &Item<'_>,
        racing: Taint<Causes>,
        mut shared: Option<&mut Stains<Causes>>,
    ) -> Result<()> {
        let WarpAccess { instruction, access, group, .. } = event;
        let (is_local, lanes) = (group.object.region == Region::Local, group.lanes);
        let address =
            |lane: usize| group.object.address_of(group.offsets[lane] + index * access.ty.bytes());
        let padding = event.is_padding.then(|| access.ty.bytes());
        let mut unwritten = Origin::read_padding(view, event.uninit[index], address, padding);
        let mut read = racing;
        if read.lanes != 0 && access.kind == AccessKind::Load {
            self.guesses.get_or_insert_default().load(event, read.lanes);
        }
        if is_local && access.kind.reads() {
            (unwritten, read) =
                (unwritten.or(item.read(&self.on_stack.0)), item.read(&self.on_stack.1));
        } else if let Some(stains) = shared.as_deref().filter(|_| access.kind.reads()) {
            read = read.or(item.read(stains));
        }

        let (inputs, action, replaces) = match access.kind {
            AccessKind::Load => (&[][..], "", false),
            AccessKind::Store => (&instruction.inputs[1 + index..][..1], "stores the value", true),
            AccessKind::Atomic(operation) => {
                (&instruction.inputs[1..], "uses the value", operation == AtomicOp::Exchange)
            }
        };
        let (mut undefined, mut written): (Taint<Source>, _) =
            (self.undefined.any(inputs, lanes), self.suspect.any(inputs, lanes));
        if let (Some(origin), AccessKind::Store) = (&undefined.label, access.kind) {
            let values = view.row(inputs[0]);
            undefined.lanes &=
                !lanes::such_that(|it| origin.is_carried_in(values[it], access.ty.bytes()));
        }
        if is_local && replaces {
            item.write(&mut self.on_stack.0, lanes, &undefined);
            item.write(&mut self.on_stack.1, lanes, &written);
        } else if access.kind.may_write() {
            let harm = if shared.is_some() { Harm::IfUsed } else { Harm::Certain };
            written = written.or(undefined::report(view, undefined, Some(action), harm)?);
            if !replaces {
                written = written.or(undefined::report(
                    view,
                    std::mem::take(&mut unwritten),
                    None,
                    harm,
                )?);
            }
            match &mut shared {
                Some(stains) => item.write(stains, if replaces { lanes } else { 0 }, &written),
                None => view.reports.blame(written.label),
            }
            // An atomic may read what another lane has just left.
            if let Some(stains) = shared.filter(|_| access.kind.reads()) {
                read = read.or(item.read(stains));
            }
        }
        if let Some(&output) = instruction.outputs.get(index) {
            self.undefined.set(output, lanes, &unwritten);
            self.suspect.set(output, lanes, &read);
        }
        Ok(())
    }
}
