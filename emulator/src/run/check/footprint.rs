//! What goes into the footprint of a launch.

use super::event::{Copied, WarpAccess, WarpView};
use super::order::record::{Mode, Record};
use super::state::WarpChecker;
use crate::alu::atomic::AtomicOp;
use crate::footprint::{Phase, Usage};
use crate::instruction::{AccessKind, Dependency};
use crate::lanes::{self, Mask};
use crate::memory::address::{Object, Region, Span};
use crate::ordering::Scope;

impl WarpChecker<'_> {
    /// `griddepcontrol`
    pub(super) fn depend(&mut self, view: &WarpView<'_, '_>, dependency: Dependency, lanes: Mask) {
        let Some(gathered) = &mut self.launch.footprint else { return };
        match dependency {
            Dependency::Trigger => self.block.has_triggered = true,
            Dependency::Wait if lanes & !self.warp.have_waited != 0 => {
                gathered.waits_before_trigger |= !self.block.has_triggered;
                self.warp.have_waited |= lanes;
                let record = self.record(view, lanes::first(lanes), Mode::empty());
                self.shared[usize::from(view.warp.rank)].waits.push(record);
            }
            Dependency::Wait => {}
        }
    }

    /// Those of `lanes` that come after a wait, their own or that of another thread of the cluster.
    fn waited(&mut self, view: &WarpView<'_, '_>, lanes: Mask) -> Mask {
        let open = lanes & !self.warp.have_waited;
        if open != 0 && self.shared.iter().any(|block| !block.waits.is_empty()) {
            let waits: Vec<Record> = self.shared.iter().flat_map(|it| &it.waits).copied().collect();
            let order = self.order(view.warp);
            let follows = |lane| waits.iter().any(|wait| order.follows(lane, wait));
            let learnt = lanes::such_that(|lane| open >> lane & 1 != 0 && follows(lane));
            self.warp.have_waited |= learnt;
        }
        lanes & self.warp.have_waited
    }

    fn is_gathered(&self, object: &Object) -> bool {
        self.launch.footprint.is_some() && matches!(object.region, Region::Global(_))
    }

    #[inline]
    pub(super) fn gather_access(&mut self, view: &WarpView<'_, '_>, event: &WarpAccess<'_>) {
        let WarpAccess { access, group, writers, changed, .. } = *event;
        if !self.is_gathered(&group.object) {
            return;
        }
        let is_atomic = access.semantics.is_some_and(|it| it.scope == Scope::Device);
        let (of_readers, of_writers) = match (access.kind, is_atomic) {
            (AccessKind::Atomic(AtomicOp::CompareAndSwap), true) => {
                (Usage::CompareAndSwap, Usage::CompareAndSwap)
            }
            (AccessKind::Atomic(_), true) => (Usage::AtomicRead, Usage::AtomicUpdate),
            (AccessKind::Load | AccessKind::Store, true) => (Usage::AtomicRead, Usage::AtomicWrite),
            (_, false) => (Usage::Read, Usage::Write),
        };
        let is_plain_store = access.kind == AccessKind::Store && !is_atomic;
        let rewriters = if is_plain_store { writers & !changed } else { 0 };
        let waited = self.waited(view, group.lanes);
        for (usage, lanes) in [
            (of_readers, group.lanes & !writers),
            (of_writers, writers & !rewriters),
            (Usage::Rewrite, rewriters),
        ] {
            for (has_waited, lanes) in [(true, lanes & waited), (false, lanes & !waited)] {
                if let (Some(gathered), 1..) = (&mut self.launch.footprint, lanes) {
                    let phase = Phase { has_waited, has_triggered: self.block.has_triggered };
                    let addresses =
                        lanes::each(lanes).map(|lane| group.object.address_of(group.offsets[lane]));
                    let ranges = addresses.map(|address| (address, access.bytes));
                    gathered.add((view.point(lanes::first(lanes)), usage, phase), ranges);
                }
            }
        }
    }

    pub(super) fn gather_copy(&mut self, view: &WarpView<'_, '_>, copied: &Copied<'_>) {
        for piece in copied.pieces {
            let usage = match (copied.copy.reduction, piece.has_changed) {
                (Some(_), _) => Usage::AtomicUpdate,
                (None, true) => Usage::Write,
                (None, false) => Usage::Rewrite,
            };
            let halves = piece.from.map(|from| (Usage::Read, from)).into_iter();
            for (usage, span) in halves.chain([(usage, piece.to)]) {
                self.gather_span(view, copied.lane, usage, span);
            }
        }
    }

    fn gather_span(&mut self, view: &WarpView<'_, '_>, lane: usize, usage: Usage, span: Span) {
        if !self.is_gathered(&span.object) {
            return;
        }
        let has_waited = self.waited(view, 1 << lane) != 0;
        let phase = Phase { has_waited, has_triggered: self.block.has_triggered };
        if let Some(gathered) = &mut self.launch.footprint {
            gathered.add((view.point(lane), usage, phase), [(span.address(), span.len)]);
        }
    }
}
