//! Whether two accesses to a word race.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use crate::instruction::Pc;
use crate::ordering::Proxy;
use crate::program::Program;
use crate::run::check::order::happens_before::HappensBefore;
use crate::run::check::order::numbering::{Distance, Numbering};
use crate::run::check::order::record::{Agent, Mode, Record};

/// What two accesses lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// Neither happens before the other.
    Order,
    /// One goes through the read-only cache, which nothing orders.
    Coherence,
    ProxyFence(Proxy),
}

/// Judges earlier accesses against one that `lane` makes now.
pub struct Judge<'j, 'o> {
    pub order: &'j HappensBefore<'o>,
    pub lane: usize,
    /// The way that the new access takes, if it is not that of loads and stores.
    pub proxy: Option<Proxy>,
    pub program: &'j Program,
    /// From [`loads_open_at_arrival`](crate::run::check::control_flow::loads_open_at_arrival).
    pub open_loads: &'j FxHashSet<Pc>,
    /// The last record found to be in order. A tile has many words with the same.
    pub passed: Cell<Option<Record>>,
}

/// Whether the two may go unordered.
#[inline]
pub fn are_compatible(numbering: &Numbering, old: &Record, new: &Record) -> bool {
    let (either, both) = (old.mode | new.mode, old.mode & new.mode);
    if !both.intersects(Mode::BYTES) || !either.contains(Mode::WRITES) {
        return true;
    }
    both.contains(Mode::STRONG)
        && !(old.mode ^ new.mode).intersects(Mode::SIZE)
        && match numbering.distance(old.thread, new.thread) {
            Distance::Grid => both.contains(Mode::DEVICE_SCOPE),
            Distance::Cluster => both.contains(Mode::CLUSTER_SCOPE),
            Distance::Warp => !both.contains(Mode::LOCKSTEP) || both.contains(Mode::WRITES),
            Distance::Thread | Distance::Block => true,
        }
}

impl Judge<'_, '_> {
    #[inline]
    pub fn gap(&self, old: &Record, new: &Record) -> Option<Gap> {
        if are_compatible(&self.order.numbering, old, new) {
            return None;
        }
        if (old.mode | new.mode).intersects(Mode::READ_ONLY | Mode::AGENT) || self.proxy.is_some() {
            return self.rare_gap(old, new);
        }
        (!self.order.follows(self.lane, old)).then_some(Gap::Order)
    }

    fn rare_gap(&self, old: &Record, new: &Record) -> Option<Gap> {
        if (old.mode | new.mode).contains(Mode::READ_ONLY) {
            // A thread may replace what it has read: that is how kernels work in place.
            return (old.writes() || old.thread != new.thread).then_some(Gap::Coherence);
        }
        if self.passed.get() == Some(*old) {
            return None;
        }
        if !self.order.follows(self.lane, old) {
            return Some(Gap::Order);
        }
        let is_unfenced = |&proxy: &Proxy| {
            self.needs_fence(old, new) && !self.order.knows(self.lane, old, proxy.into())
        };
        let gap = self.proxy.filter(is_unfenced).map(Gap::ProxyFence);
        self.passed.set(gap.is_none().then_some(*old));
        gap
    }

    /// A read needs none if it is sure to have ended. Libraries count on that.
    fn needs_fence(&self, old: &Record, new: &Record) -> bool {
        let (pc, agent) = (old.point.pc(), old.mode.agent());
        if old.writes() {
            return !agent.is_in_async_proxy()
                && self.program.code[pc as usize].operation.as_mbarrier().is_none();
        }
        agent == Agent::Thread
            && old.thread != new.thread
            && self.proxy == Some(Proxy::AsyncShared)
            && self.open_loads.contains(&pc)
            && !self.order.is_behind_barrier(old)
    }
}
