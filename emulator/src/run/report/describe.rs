//! Putting addresses and accesses into words.

use crate::asynchronous::{Asynchronous, MbarrierKind};
use crate::instruction::{Access, AccessKind, Aligned, Operation};
use crate::memory::address::{LOCAL_WINDOW, PARAMETER_WINDOW};
use crate::memory::shared::peer_of;
use crate::memory::value::read_value;
use crate::ordering::Scope;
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
        Space::Shared | Space::Cluster => {
            let (object, name) = machine.shared.variable_near(address, 0)?;
            Some(match peer_of(address, machine.launch.cluster_blocks() as u64) {
                Some(rank) => (object.address, format!("{name} in the block of rank {rank}")),
                None => (object.address, name.to_owned()),
            })
        }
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

/// What a thread does at an instruction that accesses memory, such as `writes 4 bytes`. `writes`
/// tells which half of a copy is meant.
pub fn action(program: &Program, point: Point, writes: bool) -> String {
    let words = match &program.code[point.pc() as usize].operation {
        Operation::Access(made) => return access(made),
        Operation::Asynchronous(Asynchronous::Copy(_)) if writes => "starts a copy that writes it",
        Operation::Asynchronous(Asynchronous::Copy(_)) => "starts a copy that reads it",
        Operation::Asynchronous(Asynchronous::Mbarrier(mbarrier)) => match mbarrier.kind {
            MbarrierKind::Init => "initialises the mbarrier",
            MbarrierKind::Invalidate => "invalidates the mbarrier",
            MbarrierKind::Test => "waits for the mbarrier",
            MbarrierKind::Arrive { .. } | MbarrierKind::ArriveAfterCopies { .. } => {
                "arrives at the mbarrier"
            }
            MbarrierKind::ExpectBytes | MbarrierKind::CompleteBytes => "updates the mbarrier",
        },
        Operation::Aligned(Aligned::MultiplyTiles(_)) => "starts a product that reads it",
        Operation::Aligned(_) => "names it as a row of a matrix",
        Operation::Asynchronous(_)
        | Operation::Value(_)
        | Operation::Fence(_)
        | Operation::Collective(_)
        | Operation::Barrier(_)
        | Operation::Control(_)
        | Operation::Dependency(_)
        | Operation::Nop => "is here",
    };
    words.to_owned()
}

fn access(access: &Access) -> String {
    let verb = match access.kind {
        AccessKind::Load => "reads",
        AccessKind::Store => "writes",
        AccessKind::Atomic(_) => "updates",
    };
    let strength = match access.semantics.map(|semantics| semantics.scope) {
        None if access.is_read_only => " (through the read-only cache)",
        None => "",
        Some(_) if access.is_volatile => " (volatile)",
        Some(Scope::Block) => " (atomic within its block)",
        Some(Scope::Cluster) => " (atomic within its cluster)",
        Some(Scope::Device) => " (atomic)",
    };
    format!("{verb} {} byte{}{strength}", access.bytes, if access.bytes == 1 { "" } else { "s" })
}
