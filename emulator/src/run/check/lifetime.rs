//! A block's shared memory is there only while the block runs. Its peers and its bulk copies must
//! know that it has started, and be known to have finished before it ends.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::event::WarpView;
use super::order::clock::Clock;
use super::order::happens_before::{HappensBefore, LaunchClocks};
use super::order::numbering::Plane;
use super::order::record::{Agent, Record};
use crate::error::Result;
use crate::finding::FindingKind;
use crate::run::report::describe;
use crate::run::report::draft::Draft;
use crate::run::report::reports::Reports;
use crate::run::state::machine::Machine;

/// The latest access of each agent that the block's own threads do not outlast, with its address.
#[derive(Default)]
pub struct Visitors(IndexMap<usize, (Record, u64), FxBuildHasher>);

impl Visitors {
    pub fn add(&mut self, clocks: &LaunchClocks, record: Record, address: u64) {
        let (keys, _) = clocks.epoch(&record, Plane::Ordered);
        self.0.insert(keys[keys.len() - 1].index, (record, address));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `past` is all that any thread of the block has come after.
    pub fn check_end(
        &self,
        machine: &Machine<'_>,
        reports: &mut Reports<'_>,
        clocks: &LaunchClocks,
        past: &Clock,
    ) -> Result<()> {
        for &(record, address) in self.0.values() {
            let is_past = |plane| {
                let (keys, time) = clocks.epoch(&record, plane);
                Clock::cover(&[past], &keys, time)
            };
            if [Plane::Ordered, Plane::Narrow, Plane::Executed].into_iter().any(is_past) {
                continue;
            }
            reports.report(machine, FindingKind::DataRace, &[record.point], || {
                let help = match record.mode.agent() {
                    Agent::Thread => "end the kernel with a cluster barrier, so that no block leaves while its peers need it",
                    Agent::Copy | Agent::BulkRead | Agent::BulkWrite | Agent::Product | Agent::Signalled | Agent::SignalledBulk => {
                        "wait for the copy before the block ends; if only a peer can, end the kernel with a cluster barrier"
                    }
                };
                let action = describe::action(machine.program, record.point, record.writes());
                let place = describe::address(machine, address);
                Draft::new(format!("an access to {place} races with the end of its block"))
                    .about(address)
                    .site(clocks.numbering.thread_id(record.thread), record.point, action)
                    .help(help)
            })?;
        }
        Ok(())
    }
}

/// Looks at an access of `lane` to the shared memory of the peer `block`.
pub fn check_start(
    view: &mut WarpView<'_, '_>,
    order: &HappensBefore<'_>,
    lane: usize,
    block: u32,
    record: &Record,
    address: u64,
) -> Result<()> {
    if order.has_reached(lane, &[order.numbering.start_key(block)], 1) {
        return Ok(());
    }
    let (machine, thread) = (view.machine, view.warp.thread_id(lane));
    view.report(FindingKind::DataRace, &[record.point, record.point], || {
        let place = describe::address(machine, address);
        Draft::new(format!("an access to {place} races with the start of its block"))
            .about(address)
            .site(
                thread,
                record.point,
                describe::action(machine.program, record.point, record.writes()),
            )
            .help("pass a cluster barrier before the first access to a peer's shared memory")
    })
}
