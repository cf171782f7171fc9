//! Loads, stores and atomics.

use std::ops::Range;

use rand::RngExt;

use super::fault::{self, Request};
use super::spin;
use super::step::Step;
use crate::alu::atomic::AtomicOp;
use crate::error::Result;
use crate::instruction::{Access, AccessKind, Instruction};
use crate::lanes::{self, Mask, Row, WARP};
use crate::memory::address::{Group, Region, Span};
use crate::memory::init::InitMask;
use crate::memory::value::{read_value, write_value};
use crate::run::check::event::{WarpAccess, WarpEvent};

pub fn execute(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    access: &Access,
    active: Mask,
) -> Result<()> {
    match access.kind {
        AccessKind::Load => load(step, instruction, access, active),
        AccessKind::Store => store(step, instruction, access, active),
        AccessKind::Atomic(operation) => atomic(step, instruction, access, operation, active),
    }
}

/// Compiles `work` apart for the usual sizes of an item, so that its loop need not ask.
#[inline(always)]
fn with_size(size: usize, mut work: impl FnMut(usize)) {
    match size {
        4 => work(4),
        8 => work(8),
        _ => work(size),
    }
}

fn load(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    access: &Access,
    active: Mask,
) -> Result<()> {
    let (ty, size) = (access.ty, access.ty.bytes());
    for_each_group(step, instruction, access, active, |step, group| {
        for (item, &output) in instruction.outputs.iter().enumerate() {
            let mut values = [0; WARP];
            let bytes = step.region(group.object.region, lanes::first(group.lanes));
            with_size(
                size,
                #[inline(always)]
                |size| {
                    let bytes = &bytes[item * size..];
                    for lane in lanes::each(group.lanes) {
                        values[lane] = ty.extend(read_value(&bytes[group.offsets[lane]..][..size]));
                    }
                },
            );
            step.write(output, &values, group.lanes);
        }
        if access.semantics.is_some() {
            spin::poll(step, &group.object, &group.offsets, group.lanes);
        }
        finish(step, instruction, access, group, 0, [0; 2])
    })
}

fn store(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    access: &Access,
    active: Mask,
) -> Result<()> {
    let (ty, size) = (access.ty, access.ty.bytes());
    for_each_group(step, instruction, access, active, |step, group| {
        let (start, mut changed) = (pick_first_lane(step), 0);
        save(step, access, group);
        for (item, &input) in instruction.inputs[1..].iter().enumerate() {
            let values = *step.row(input);
            let bytes = step.region(group.object.region, lanes::first(group.lanes));
            with_size(
                size,
                #[inline(always)]
                |size| {
                    for lane in lanes::each_from(group.lanes, start) {
                        let target = &mut bytes[group.offsets[lane] + item * size..][..size];
                        changed |=
                            Mask::from(read_value(target) != ty.truncate(values[lane])) << lane;
                        write_value(target, values[lane]);
                    }
                },
            );
        }
        note_change(step, group, changed != 0);
        finish(step, instruction, access, group, start, [group.lanes, changed])
    })
}

fn atomic(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    access: &Access,
    operation: AtomicOp,
    active: Mask,
) -> Result<()> {
    let (operands, swapped) = (*step.row(instruction.inputs[1]), *step.row(instruction.inputs[2]));
    for_each_group(step, instruction, access, active, |step, group| {
        let (start, in_shared) =
            (pick_first_lane(step), matches!(group.object.region, Region::Shared(_)));
        save(step, access, group);
        let (mut olds, mut writers, mut changed) = ([0; WARP], 0, 0);
        let bytes = step.region(group.object.region, lanes::first(group.lanes));
        for lane in lanes::each_from(group.lanes, start) {
            let target = &mut bytes[group.offsets[lane]..][..access.bytes];
            olds[lane] = read_value(target);
            if let Some(new) =
                operation.apply(access.ty, in_shared, [olds[lane], operands[lane], swapped[lane]])
            {
                write_value(target, new);
                writers |= 1 << lane;
                changed |= Mask::from(new != olds[lane]) << lane;
            }
        }
        note_change(step, group, changed != 0);
        if let Some(&output) = instruction.outputs.first() {
            step.write(output, &olds, group.lanes);
            spin::poll(step, &group.object, &group.offsets, group.lanes & !changed);
        }
        finish(step, instruction, access, group, start, [writers, changed])
    })
}

/// Brings the init mask up to date with the bytes, and only then tells the checker, which may end
/// the launch: global memory outlasts it.
#[inline]
fn finish(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    access: &Access,
    group: &Group,
    first_lane: u32,
    [writers, changed]: [Mask; 2],
) -> Result<()> {
    if !step.is_checked() {
        step.note_unchecked_writes(group.object.region, ranges(access, group, writers));
        return Ok(());
    }
    // A program's kernels copy the structs that others have filled field by field.
    let allows_padding = step.machine.device.is_hosted && access.kind == AccessKind::Load;
    let has_padding = allows_padding && access.ty.format().is_none();
    let init = step.init(group.object.region, lanes::first(group.lanes));
    let (uninit, is_padding) = init.map_or_else(Default::default, |init| {
        let uninit = update_init(init, access, group, writers, has_padding);
        (uninit, allows_padding && is_padding(init, access, group, &uninit))
    });
    step.notify(WarpEvent::Access(&WarpAccess {
        instruction,
        access,
        group,
        first_lane,
        writers,
        changed,
        uninit,
        is_padding,
    }))
}

/// Goes by the first lane that reads each item uninitialised.
#[inline]
fn is_padding(init: &InitMask, access: &Access, group: &Group, uninit: &[Mask]) -> bool {
    let mut items = uninit.iter().enumerate().filter(|&(_, &lanes)| lanes != 0);
    items.all(|(item, &lanes)| {
        init.is_like_padding(group.offsets[lanes::first(lanes)] + item * access.ty.bytes())
    })
}

/// Marks what `writers` wrote. Returns the lanes that first read uninitialised bytes, by item. An
/// item that `has_padding` may be a struct's small field with the gap behind it, as compilers load it.
fn update_init(
    init: &mut InitMask,
    access: &Access,
    group: &Group,
    writers: Mask,
    has_padding: bool,
) -> [Mask; Access::MOST_ITEMS] {
    let (size, mut uninit) = (access.ty.bytes(), [0; Access::MOST_ITEMS]);
    let is_local = group.object.region == Region::Local;
    if access.kind.reads() {
        for (item, uninit) in uninit[..access.bytes / size].iter_mut().enumerate() {
            for lane in lanes::each(group.lanes) {
                let start = group.offsets[lane] + item * size;
                let item = start..start + if has_padding && !is_local { 1 } else { size };
                // Compilers copy the structs on a stack in wide pieces, padding and all.
                let is_uninit = if is_local { init.is_blank(item) } else { !init.is_init(item) };
                *uninit |= Mask::from(is_uninit) << lane;
            }
        }
    }
    ranges(access, group, writers).for_each(|range| init.set(range));
    uninit
}

#[inline]
fn save(step: &mut Step<'_, '_>, access: &Access, group: &Group) {
    step.machine.save(group.object.region, ranges(access, group, group.lanes));
}

/// What each of `lanes` accesses in the group's region.
#[inline]
fn ranges(access: &Access, group: &Group, lanes: Mask) -> impl Iterator<Item = Range<usize>> {
    lanes::each(lanes).map(|lane| group.offsets[lane]..group.offsets[lane] + access.bytes)
}

/// Nothing promises the order in which the lanes of one instruction reach memory.
fn pick_first_lane(step: &mut Step<'_, '_>) -> u32 {
    step.machine.device.random.random_range(..WARP as u32)
}

fn note_change(step: &mut Step<'_, '_>, group: &Group, has_changed: bool) {
    if has_changed && group.object.region != Region::Local {
        step.machine.changed_at = step.machine.clock;
    }
}

/// Sorts lanes by the object that they access, and reports those that fault.
#[inline]
fn for_each_group(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    access: &Access,
    mut pending: Mask,
    mut perform: impl FnMut(&mut Step<'_, '_>, &Group) -> Result<()>,
) -> Result<()> {
    let bases = step.row(instruction.inputs[0]);
    let addresses: Row = std::array::from_fn(|lane| {
        access.space.to_generic(bases[lane].wrapping_add(access.offset))
    });
    let is_aligned = |address: u64| address & (access.bytes as u64 - 1) == 0;
    while pending != 0 {
        let leader = lanes::first(pending);
        let Some(Span { object, .. }) =
            fault::locate(step, Request::of(access), addresses[leader], leader)?
        else {
            // Zeros are the least likely to lead the thread into more trouble.
            instruction.outputs.iter().for_each(|&slot| step.write(slot, &[0; WARP], 1 << leader));
            pending &= pending - 1;
            continue;
        };
        let mut group = Group { object, lanes: 0, offsets: [0; WARP] };
        let last = (object.len - access.bytes) as u64;
        // Each lane has its own stack.
        for lane in lanes::each(if object.region == Region::Local { 1 << leader } else { pending })
        {
            let offset = addresses[lane].wrapping_sub(object.address);
            if offset <= last {
                group.offsets[lane] = object.start + offset as usize;
                group.lanes |= Mask::from(is_aligned(addresses[lane])) << lane;
            }
        }
        pending &= !group.lanes;
        if step.machine.device.is_hosted && access.kind.reads() {
            step.notice_host_writes(object.region, ranges(access, &group, group.lanes));
        }
        perform(step, &group)?;
    }
    Ok(())
}
