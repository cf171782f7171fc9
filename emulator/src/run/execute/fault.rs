//! Accesses that no object allows.

use super::step::Step;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{Access, AccessKind};
use crate::memory::address::{Object, Region, Span};
use crate::run::report::describe;
use crate::run::report::draft::Draft;
use crate::types::Space;

const ENDED: &str = "whose block has ended";

/// What an access asks of its address.
#[derive(Clone, Copy)]
pub struct Request {
    pub kind: AccessKind,
    pub space: Space,
    pub bytes: usize,
    pub align: usize,
}

impl Request {
    #[inline]
    pub fn of(&Access { kind, space, bytes, .. }: &Access) -> Self {
        Self { kind, space, bytes, align: bytes }
    }
}

/// The bytes that `lane` asks for at a generic address. If it may not have them, that is reported.
#[inline]
pub fn locate(
    step: &mut Step<'_, '_>,
    request: Request,
    address: u64,
    lane: usize,
) -> Result<Option<Span>> {
    if let Some(object) = step.object_near(address, lane)
        && let Some(offset) = object.find(address, request.bytes)
        && address & (request.align as u64 - 1) == 0
        && forbids(step, request, &object).is_none()
    {
        return Ok(Some(Span { object, offset, len: request.bytes }));
    }
    report(step, request, address, lane).map(|()| None)
}

/// Why the instruction may not touch the object at all.
#[inline]
fn forbids(step: &Step<'_, '_>, request: Request, object: &Object) -> Option<&'static str> {
    let space = match object.region {
        Region::Global(allocation) if step.machine.device.memory[allocation].is_constant => {
            Space::Constant
        }
        Region::Global(_) => Space::Global,
        Region::Shared(rank) if rank == step.warp.rank && request.space != Space::Cluster => {
            Space::Shared
        }
        Region::Shared(rank) if step.shared[usize::from(rank)].is_gone => return Some(ENDED),
        Region::Shared(_) => Space::Cluster,
        Region::Local => Space::Local,
        Region::Parameter => Space::Parameter,
    };
    if request.space != Space::Generic && request.space != space {
        return Some("which is in another state space than the instruction");
    }
    match request.kind {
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
fn report(step: &mut Step<'_, '_>, request: Request, address: u64, lane: usize) -> Result<()> {
    let (object, Request { bytes, align, .. }) = (step.object_near(address, lane), request);
    let inside = object.filter(|object| object.find(address, bytes).is_some());
    let forbidden = inside.and_then(|object| forbids(step, request, &object));
    let kind = if inside.is_some() && forbidden.is_none() {
        FindingKind::Misaligned
    } else if step.machine.device.is_hosted && step.machine.device.memory.is_freed(address) {
        FindingKind::UseAfterFree
    } else {
        FindingKind::OutOfBounds
    };
    let point = step.warp.point(step.pc, lane);
    let action = describe::action(step.program, point, request.kind.may_write());
    step.report(kind, lane, &action, |machine| {
        let (why, help) = match (object, forbidden) {
            (_, Some(ENDED)) => (
                ENDED.to_owned(),
                "end the kernel with a cluster barrier, so that no block leaves while its peers need it".to_owned(),
            ),
            (_, Some(reason)) => {
                (reason.to_owned(), "look at where the pointer comes from".to_owned())
            }
            (None, _) => (
                "which is in no buffer or variable".to_owned(),
                "look at where the pointer comes from".to_owned(),
            ),
            _ if kind == FindingKind::Misaligned => (
                format!("which is not a multiple of {align}"),
                format!("align the address to {align} bytes, or access smaller items"),
            ),
            _ if kind == FindingKind::UseAfterFree => {
                ("which may be reused".to_owned(), "free it after its last use".to_owned())
            }
            (Some(object), _) => (
                format!("which has {} bytes", object.len),
                "test the index against the length, or give the kernel more memory".to_owned(),
            ),
        };
        let place = describe::address(machine, address);
        Draft::new(format!("an access of {bytes} bytes at {place}, {why}")).about(address).help(help)
    })
}
