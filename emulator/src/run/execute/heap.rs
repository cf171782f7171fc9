//! `malloc` and `free` in a kernel.

use super::step::Step;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::run::report::describe;
use crate::run::report::draft::Draft;

/// What either costs on the clock, beyond one for so many bytes.
const CALL_TIME: u64 = 64;
const BYTES_PER_TICK: u64 = 256;

/// Returns 0 if there is no room.
pub fn malloc(step: &mut Step<'_, '_>, len: u64) -> u64 {
    let address = step.machine.device.memory.allocate_on_heap(len as usize).ok();
    step.machine.clock += CALL_TIME + address.map_or(0, |_| len / BYTES_PER_TICK);
    address.unwrap_or(0)
}

pub fn free(step: &mut Step<'_, '_>, address: u64, lane: usize) -> Result<()> {
    step.machine.clock += CALL_TIME;
    let memory = &mut step.machine.device.memory;
    if address == 0 || memory.free_on_heap(address) {
        return Ok(());
    }
    let kind =
        if memory.is_freed(address) { FindingKind::UseAfterFree } else { FindingKind::OutOfBounds };
    step.report(kind, lane, "frees it", |machine| {
        Draft::new(format!("a `free` of {}", describe::address(machine, address)))
            .help("free only what `malloc` gave a kernel, and only once")
    })
}
