//! Writes that race with earlier reads. When the launch runs again, they tell which loads give
//! suspect values.

use rustc_hash::FxHashMap;

use super::judge::are_compatible;
use crate::memory::address::Region;
use crate::run::check::order::clock::Clock;
use crate::run::check::order::happens_before::LaunchClocks;
use crate::run::check::order::numbering::Plane;
use crate::run::check::order::record::Record;
use crate::run::report::harm::Causes;

/// Past this many, a race counts as harmful.
const MOST_WRITES: usize = 1 << 20;

/// A word of the launch. Shared memory is told apart by its cluster.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    pub region: Region,
    pub cluster: u32,
    pub word: usize,
}

pub struct LateWrite {
    /// On the machine's clock.
    pub made_at: u64,
    pub record: Record,
    /// What its thread came after.
    pub past: Clock,
    pub causes: Causes,
}

#[derive(Default)]
pub struct LateWrites {
    /// Oldest first.
    by_cell: FxHashMap<Cell, Vec<LateWrite>>,
    count: usize,
    /// Of all of them.
    pub causes: Causes,
}

impl LateWrites {
    /// Returns false if there is no room.
    pub fn add(&mut self, cell: Cell, write: LateWrite) -> bool {
        if self.count == MOST_WRITES {
            return false;
        }
        self.causes = self.causes.union(write.causes);
        let writes = self.by_cell.entry(cell).or_default();
        match writes
            .last_mut()
            .filter(|it| (it.made_at, it.record) == (write.made_at, write.record))
        {
            Some(same) => same.causes = same.causes.union(write.causes),
            None => {
                writes.push(write);
                self.count += 1;
            }
        }
        true
    }

    /// The findings of the first write to come that will race with a read made at `now`.
    pub fn spoiling(&self, clocks: &LaunchClocks, cell: Cell, read: &Record, now: u64) -> Causes {
        let Some(writes) = self.by_cell.get(&cell) else { return Causes::default() };
        let planes =
            &[Plane::Ordered, Plane::Narrow][..1 + usize::from(clocks.numbering.has_clusters())];
        for write in &writes[writes.partition_point(|write| write.made_at < now)..] {
            if are_compatible(&clocks.numbering, read, &write.record) {
                continue;
            }
            let covers = |&plane: &Plane| {
                let (keys, time) = clocks.epoch(read, plane);
                Clock::cover(&[&write.past], &keys, time)
            };
            if write.record.thread != read.thread && !planes.iter().any(covers) {
                return write.causes;
            }
        }
        Causes::default()
    }
}
