//! Accesses that no object allows.

use super::step::Step;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{Access, AccessKind};
use crate::memory::address::{Object, Region};
use crate::run::report::describe;
use crate::run::report::draft::Draft;
use crate::run::state::machine::Machine;
use crate::types::Space;

/// Why the instruction may not touch the object at all.
#[inline]
pub fn forbids(machine: &Machine<'_>, access: &Access, object: &Object) -> Option<&'static str> {
    let space = match object.region {
        Region::Global(allocation) if machine.device.memory[allocation].is_constant => {
            Space::Constant
        }
        Region::Global(_) => Space::Global,
        Region::Shared => Space::Shared,
        Region::Local => Space::Local,
        Region::Parameter => Space::Parameter,
    };
    if access.space != Space::Generic && access.space != space {
        return Some("which is in another state space than the instruction");
    }
    match access.kind {
        AccessKind::Store | AccessKind::Atomic(_)
            if matches!(space, Space::Constant | Space::Parameter) =>
        {
            Some("which is read-only")
        }
        AccessKind::Atomic(_) if space == Space::Local => Some("where there are no atomics"),
        AccessKind::Load | AccessKind::Store | AccessKind::Atomic(_) => None,
    }
}

/// Reports an access that is forbidden, out of bounds or misaligned.
#[cold]
pub fn report(step: &mut Step<'_, '_>, access: &Access, address: u64, lane: usize) -> Result<()> {
    let object = step.object_near(address, lane);
    let inside = object.filter(|object| object.find(address, access.bytes).is_some());
    let forbidden = inside.and_then(|object| forbids(step.machine, access, &object));
    let kind = if inside.is_some() && forbidden.is_none() {
        FindingKind::Misaligned
    } else {
        FindingKind::OutOfBounds
    };
    let (thread, point) = (step.warp.thread_id(lane), step.warp.point(step.pc, lane));
    let machine = &*step.machine;
    step.reports.report(machine, kind, &[point], || {
        let (place, bytes) = (describe::address(machine, address), access.bytes);
        let (why, help) = match (object, forbidden) {
            (_, Some(reason)) => {
                (reason.to_owned(), "look at where the pointer comes from".to_owned())
            }
            (None, _) => (
                "which is in no buffer or variable".to_owned(),
                "look at where the pointer comes from".to_owned(),
            ),
            _ if kind == FindingKind::Misaligned => (
                format!("which is not a multiple of {bytes}"),
                format!("align the address to {bytes} bytes, or access smaller items"),
            ),
            (Some(object), _) => (
                format!("which has {} bytes", object.len),
                "test the index against the length, or give the kernel more memory".to_owned(),
            ),
        };
        Draft::new(format!("an access of {bytes} bytes at {place}, {why}"))
            .about(address)
            .site(thread, point, describe::access(machine.program, point))
            .help(help)
    })
}
