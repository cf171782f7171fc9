//! Putting addresses and accesses into words.

use crate::instruction::{AccessKind, Scope};
use crate::memory::address::{LOCAL_WINDOW, PARAMETER_WINDOW};
use crate::memory::value::read_value;
use crate::program::Program;
use crate::run::state::machine::Machine;
use crate::run::state::point::Point;
use crate::types::Space;

/// Such as ``offset 16 of shared `tile` ``.
pub fn address(machine: &Machine<'_>, address: u64) -> String {
    match object_at(machine, address) {
        Some((start, name)) => {
            format!("offset {} of {name}", address.wrapping_sub(start) as i64)
        }
        None => format!("address {address:#x}"),
    }
}

/// The start and the name of the object that an address lies in, or has strayed from.
pub fn object_at(machine: &Machine<'_>, address: u64) -> Option<(u64, String)> {
    let memory = &machine.device.memory;
    match Space::of(address) {
        Space::Shared => machine
            .shared
            .variable_near(address)
            .map(|(object, name)| (object.address, name.to_owned())),
        Space::Local => Some((LOCAL_WINDOW, "local memory".to_owned())),
        Space::Parameter => Some((PARAMETER_WINDOW, "the parameters".to_owned())),
        Space::Global | Space::Constant | Space::Generic | Space::Register => memory
            .allocation_near(address)
            .map(|index| (memory.object(index).address, allocation(machine, index))),
    }
}

fn allocation(machine: &Machine<'_>, index: u32) -> String {
    let memory = &machine.device.memory;
    let points_here = |argument: &&[u8]| {
        argument.chunks_exact(8).any(|word| memory.allocation_near(read_value(word)) == Some(index))
    };
    match (&memory[index].name, machine.arguments.iter().position(points_here)) {
        (Some(name), _) => name.clone(),
        _ if !memory[index].is_live => "a freed buffer".to_owned(),
        (_, Some(argument)) => format!("the buffer in argument {argument}"),
        _ => format!("the buffer at {:#x}", memory.object(index).address),
    }
}

/// Such as `writes 4 bytes`.
pub fn access(program: &Program, point: Point) -> String {
    let Some(access) = program.code[point.pc() as usize].operation.as_access() else {
        return "is here".to_owned();
    };
    let verb = match access.kind {
        AccessKind::Load => "reads",
        AccessKind::Store => "writes",
        AccessKind::Atomic(_) => "updates",
    };
    let strength = match access.semantics.map(|semantics| semantics.scope) {
        None => "",
        Some(_) if access.is_volatile => " (volatile)",
        Some(Scope::Block) => " (atomic within its block)",
        Some(Scope::Device) => " (atomic)",
    };
    format!("{verb} {} byte{}{strength}", access.bytes, if access.bytes == 1 { "" } else { "s" })
}
