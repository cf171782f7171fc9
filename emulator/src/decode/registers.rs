//! Register allocation. PTX names thousands of registers, few of which are live at once. Sharing
//! rows among them keeps a warp in the CPU's cache, and lets many blocks be resident.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::instruction::{Instruction, Slot};

/// Registers below this number are special, and keep their numbers.
pub const FIRST_VIRTUAL: usize = 64;

#[derive(Clone, Copy)]
struct Interval {
    start: usize,
    end: usize,
    /// Whether it holds a value across a label or a branch, or is read before it is surely written.
    leaves_block: bool,
}

/// Renumbers a routine's registers from `base` on, and returns the range that they take.
/// The `received` ones are written on entry.
pub fn allocate(code: &mut [Instruction], received: &mut [Slot], base: usize) -> Range<usize> {
    let intervals = intervals(code, received);
    let mut by_start: Vec<_> =
        intervals.iter().enumerate().filter_map(|(index, live)| Some(((*live)?, index))).collect();
    by_start.sort_by_key(|(live, _)| live.start);

    let mut assigned = vec![0; intervals.len()];
    let mut busy_until = BinaryHeap::new();
    for (live, index) in by_start {
        assigned[index] = match busy_until.peek() {
            Some(&Reverse((end, row))) if end < live.start => {
                busy_until.pop();
                row
            }
            _ => base + busy_until.len(),
        };
        busy_until.push(Reverse((live.end, assigned[index])));
    }

    let in_code = code.iter_mut().flat_map(|instruction| {
        let guard = instruction.guard.iter_mut().map(|(slot, _)| slot);
        guard.chain(&mut instruction.inputs).chain(&mut instruction.outputs)
    });
    for slot in in_code.chain(received) {
        if let Some(index) = virtual_index(*slot) {
            *slot = Slot::register(assigned[index]);
        }
    }
    base..base + busy_until.len()
}

fn virtual_index(slot: Slot) -> Option<usize> {
    slot.index().checked_sub(FIRST_VIRTUAL).filter(|_| !slot.is_constant())
}

/// For each virtual register, a stretch of the code outside which it is dead.
fn intervals(code: &mut [Instruction], received: &[Slot]) -> Vec<Option<Interval>> {
    let mut starts_block = vec![false; code.len() + 1];
    let mut back_edges = Vec::new();
    for (pc, instruction) in code.iter_mut().enumerate() {
        for &mut target in instruction.operation.targets() {
            starts_block[target as usize] = true;
            starts_block[pc + 1] = true;
            if target as usize <= pc {
                back_edges.push((target as usize, pc));
            }
        }
    }

    let mut intervals: Vec<Option<Interval>> = Vec::new();
    let mut touch = |slot: Slot, pc: usize, block_start: usize, is_sure_write: bool| {
        let Some(index) = virtual_index(slot) else { return };
        intervals.resize(intervals.len().max(index + 1), None);
        let fresh = Interval { start: pc, end: pc, leaves_block: !is_sure_write };
        let live = intervals[index].get_or_insert(fresh);
        live.end = pc;
        live.leaves_block |= live.start < block_start;
    };
    received.iter().for_each(|&slot| touch(slot, 0, 0, false));
    let mut block_start = 0;
    for (pc, Instruction { guard, inputs, outputs, .. }) in code.iter().enumerate() {
        if starts_block[pc] {
            block_start = pc;
        }
        for &slot in guard.iter().map(|(slot, _)| slot).chain(inputs) {
            touch(slot, pc, block_start, false);
        }
        outputs.iter().for_each(|&slot| touch(slot, pc, block_start, guard.is_none()));
    }

    // Control can leave an interval and come back only by back edges that overlap its ends.
    let loops = merge(back_edges);
    let around = |pc: usize| {
        let index = loops.partition_point(|&(_, end)| end < pc);
        loops.get(index).copied().filter(|&(start, _)| start <= pc).unwrap_or((pc, pc))
    };
    for live in intervals.iter_mut().flatten().filter(|live| live.leaves_block) {
        (live.start, live.end) = (around(live.start).0, around(live.end).1);
    }
    intervals
}

/// Joins inclusive spans that overlap.
fn merge(mut spans: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
    spans.sort_unstable();
    spans.dedup_by(|later, kept| {
        let overlaps = later.0 <= kept.1;
        if overlaps {
            kept.1 = kept.1.max(later.1);
        }
        overlaps
    });
    spans
}
