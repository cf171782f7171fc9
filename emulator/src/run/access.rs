//! Loads, stores and atomics.

use rand::RngExt;

use super::check::Served;
use super::report::Draft;
use super::step::Step;
use crate::alu::atomic::Update;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::lanes::{self, Mask, Row, WARP};
use crate::memory::address::{LOCAL_WINDOW, Object, PARAMETER_WINDOW, Region};
use crate::memory::value::{read_value, write_value};
use crate::program::{Access, Instruction, Operation};
use crate::types::Space;

/// Lanes that access one object, and where in its region each does.
pub struct Group {
    pub object: Object,
    pub lanes: Mask,
    pub offsets: [usize; WARP],
}

impl Step<'_, '_> {
    pub fn load(&mut self, instruction: &Instruction, access: &Access, active: Mask) -> Result<()> {
        let (ty, size) = (access.ty, access.ty.bytes());
        self.for_each_group(instruction, access, active, |step, group| {
            for (item, &output) in instruction.outputs.iter().enumerate() {
                let mut values = [0; WARP];
                let bytes = step.region(group.object.region, lanes::first(group.lanes));
                for lane in lanes::each(group.lanes) {
                    values[lane] =
                        ty.extend(read_value(&bytes[group.offsets[lane] + item * size..][..size]));
                }
                step.write(output, &values, group.lanes);
            }
            if access.order.is_some() {
                step.poll(group, group.lanes);
            }
            step.check_access(&Served { instruction, access, group, start: 0, writers: 0 })
        })
    }

    pub fn store(
        &mut self,
        instruction: &Instruction,
        access: &Access,
        active: Mask,
    ) -> Result<()> {
        let (ty, size) = (access.ty, access.ty.bytes());
        self.for_each_group(instruction, access, active, |step, group| {
            let (start, mut has_changed) = (step.first_served(), false);
            for (item, &input) in instruction.inputs[1..].iter().enumerate() {
                let values = *step.row(input);
                let bytes = step.region(group.object.region, lanes::first(group.lanes));
                for lane in lanes::each_from(group.lanes, start) {
                    let target = &mut bytes[group.offsets[lane] + item * size..][..size];
                    has_changed |= read_value(target) != ty.truncate(values[lane]);
                    write_value(target, values[lane]);
                }
            }
            step.note_change(group, has_changed);
            step.check_access(&Served { instruction, access, group, start, writers: group.lanes })
        })
    }

    pub fn atomic(
        &mut self,
        instruction: &Instruction,
        access: &Access,
        update: Update,
        active: Mask,
    ) -> Result<()> {
        let (operands, swapped) =
            (*self.row(instruction.inputs[1]), *self.row(instruction.inputs[2]));
        self.for_each_group(instruction, access, active, |step, group| {
            let (start, in_shared) = (step.first_served(), group.object.region == Region::Shared);
            let (mut olds, mut writers, mut changed) = ([0; WARP], 0, 0);
            let bytes = step.region(group.object.region, lanes::first(group.lanes));
            for lane in lanes::each_from(group.lanes, start) {
                let target = &mut bytes[group.offsets[lane]..][..access.bytes];
                olds[lane] = read_value(target);
                if let Some(new) =
                    update.apply(access.ty, in_shared, [olds[lane], operands[lane], swapped[lane]])
                {
                    write_value(target, new);
                    writers |= 1 << lane;
                    changed |= Mask::from(new != olds[lane]) << lane;
                }
            }
            step.note_change(group, changed != 0);
            if let Some(&output) = instruction.outputs.first() {
                step.write(output, &olds, group.lanes);
                step.poll(group, group.lanes & !changed);
            }
            step.check_access(&Served { instruction, access, group, start, writers })
        })
    }

    /// Nothing promises the order in which the lanes of one instruction reach memory.
    fn first_served(&mut self) -> u32 {
        self.machine.device.random.random_range(..WARP as u32)
    }

    fn note_change(&mut self, group: &Group, has_changed: bool) {
        if has_changed && group.object.region != Region::Local {
            self.machine.changed_at = self.machine.clock;
        }
    }

    /// Sorts lanes by the object that they access, and reports those that miss.
    #[inline]
    fn for_each_group(
        &mut self,
        instruction: &Instruction,
        access: &Access,
        mut pending: Mask,
        mut serve: impl FnMut(&mut Self, &Group) -> Result<()>,
    ) -> Result<()> {
        let bases = self.row(instruction.inputs[0]);
        let addresses: Row = std::array::from_fn(|lane| {
            access.space.to_generic(bases[lane].wrapping_add(access.offset))
        });
        let is_aligned = |address: u64| address & (access.bytes as u64 - 1) == 0;
        while pending != 0 {
            let leader = lanes::first(pending);
            let object = self.object_near(addresses[leader], leader).filter(|object| {
                let is_inside = object.find(addresses[leader], access.bytes).is_some();
                is_inside
                    && is_aligned(addresses[leader])
                    && self.forbids(instruction, access, object).is_none()
            });
            let Some(object) = object else {
                self.report_miss(instruction, access, addresses[leader], leader)?;
                // Zeros are the least likely to lead the thread into more trouble.
                instruction
                    .outputs
                    .iter()
                    .for_each(|&slot| self.write(slot, &[0; WARP], 1 << leader));
                pending &= pending - 1;
                continue;
            };
            let mut group = Group { object, lanes: 0, offsets: [0; WARP] };
            // Each lane has its own stack.
            for lane in
                lanes::each(if object.region == Region::Local { 1 << leader } else { pending })
            {
                if let Some(offset) = object.find(addresses[lane], access.bytes) {
                    group.offsets[lane] = offset;
                    group.lanes |= Mask::from(is_aligned(addresses[lane])) << lane;
                }
            }
            pending &= !group.lanes;
            serve(self, &group)?;
        }
        Ok(())
    }

    /// The object that a generic address lies in, or has strayed from.
    #[inline]
    pub fn object_near(&self, address: u64, lane: usize) -> Option<Object> {
        let whole = |region, address, len| Object { region, address, start: 0, len };
        match Space::of(address) {
            Space::Shared => self.machine.shared.variable_near(address).map(|(object, _)| object),
            Space::Local => {
                Some(whole(Region::Local, LOCAL_WINDOW, self.warp.threads.get(lane)?.stack.len()))
            }
            Space::Parameter => {
                Some(whole(Region::Parameter, PARAMETER_WINDOW, self.machine.parameters.len()))
            }
            _ => {
                let memory = &self.machine.device.memory;
                memory.allocation_near(address).map(|allocation| memory.object(allocation))
            }
        }
    }

    #[inline]
    pub fn region(&mut self, region: Region, lane: usize) -> &mut [u8] {
        match region {
            Region::Global(allocation) => &mut self.machine.device.memory[allocation].bytes,
            Region::Shared => self.shared,
            Region::Local => &mut self.warp.threads[lane].stack,
            Region::Parameter => &mut self.machine.parameters,
        }
    }

    /// Why the instruction may not touch the object at all.
    #[inline]
    fn forbids(
        &self,
        instruction: &Instruction,
        access: &Access,
        object: &Object,
    ) -> Option<&'static str> {
        let space = match object.region {
            Region::Global(allocation) if self.machine.device.memory[allocation].is_constant => {
                Space::Constant
            }
            _ => Space::of(object.address),
        };
        match (&instruction.operation, space) {
            _ if access.space != Space::Generic && access.space != space => {
                Some("which is in another state space than the instruction")
            }
            (Operation::Load(_), _) => None,
            (_, Space::Constant | Space::Parameter) => Some("which is read-only"),
            (Operation::Atomic(..), Space::Local) => Some("where there are no atomics"),
            _ => None,
        }
    }

    #[cold]
    fn report_miss(
        &mut self,
        instruction: &Instruction,
        access: &Access,
        address: u64,
        lane: usize,
    ) -> Result<()> {
        let object = self.object_near(address, lane);
        let inside = object.filter(|object| object.find(address, access.bytes).is_some());
        let forbidden = inside.and_then(|object| self.forbids(instruction, access, &object));
        let kind = if inside.is_some() && forbidden.is_none() {
            FindingKind::Misaligned
        } else {
            FindingKind::OutOfBounds
        };
        let (thread, point) = (self.warp.thread_id(lane), self.warp.point(self.pc, lane));
        self.machine.report(kind, &[point], |machine| {
            let (place, bytes) = (machine.describe_address(address), access.bytes);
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
                .site(thread, point, machine.describe_access(point))
                .help(help)
        })
    }
}
