//! What each thread comes after.
//!
//! The view of a whole block or a whole warp is kept once, so a barrier is one number, and only
//! fences, atomics and waits make vector clocks.

use smallvec::{SmallVec, smallvec};

use super::clock::{Clock, Joiner};
use super::groups::Groups;
use super::numbering::{Distance, Numbering, Plane};
use super::record::{Agent, Record, ThreadNumber};
use super::tree::{Key, Time};
use crate::asynchronous::Asynchronous;
use crate::instruction::Operation;
use crate::lanes::{self, Mask, WARP};
use crate::launch::Launch;
use crate::ordering::Scope;
use crate::program::Program;
use crate::run::state::warp::Warp;

/// The accesses that happen before all threads of a block or a warp.
#[derive(Clone, Default)]
pub(super) struct View {
    /// The accesses of these threads themselves, up to this time.
    pub own: Time,
    pub others: Clock,
}

pub struct LaunchClocks {
    pub numbering: Numbering,
    pub(super) joiner: Joiner,
    /// What each signal to an mbarrier tells of, by its serial.
    pub(super) signals: Vec<(Key, Time)>,
    pub(super) mbarriers: usize,
    /// For each scope, whether the program names it. No other needs clocks.
    pub(super) is_named: [bool; 3],
    pub(super) has_acquiring_access: bool,
}

#[derive(Default)]
pub struct BlockClocks {
    ticks: Time,
    pub(super) view: View,
}

#[derive(Default)]
pub struct WarpClocks {
    pub(super) view: View,
    /// Empty until a lane knows something that the others do not.
    pub(super) lanes: Vec<ThreadClocks>,
    /// Empty until a lane starts a copy.
    pub(super) groups: Vec<Groups>,
}

/// The arrays are indexed by [`Scope`].
#[derive(Clone, Default)]
pub(super) struct ThreadClocks {
    pub clock: Clock,
    /// What the next acquire fence joins in: the releases that the lane has read from.
    pub fence_acquire: [Clock; 3],
    /// What the lane's strong writes publish: all that it came after at its last release fence.
    pub fence_release: [Clock; 3],
    /// The latest of those releases by address, for an acquire of the same.
    pub relaxed_reads: Vec<(u64, Scope, Clock)>,
}

/// The order as one warp sees it: its clocks, with those of its block.
pub struct HappensBefore<'a> {
    pub numbering: Numbering,
    pub(super) launch: &'a mut LaunchClocks,
    pub(super) block: &'a mut BlockClocks,
    pub(super) warp: &'a mut WarpClocks,
    pub(super) first: ThreadNumber,
    /// The lanes that the warp started with.
    pub(super) all: Mask,
}

impl LaunchClocks {
    pub fn new(launch: &Launch, program: &Program) -> Self {
        let operations = || program.code.iter().map(|instruction| &instruction.operation);
        let is_asynchronous = operations().any(|it| matches!(it, Operation::Asynchronous(_)));
        let has_planes = is_asynchronous || program.has_warpgroups || launch.cluster_blocks() > 1;
        let numbering = Numbering::new(launch, has_planes);
        let has_phases = program.has_cluster_barrier
            || operations()
                .any(|it| matches!(it, Operation::Asynchronous(Asynchronous::Mbarrier(_))));
        let mut is_named = [has_phases, has_phases && numbering.has_clusters(), false];
        let mut has_acquiring_access = false;
        for operation in operations() {
            let of_access = operation.as_access().and_then(|access| access.semantics);
            has_acquiring_access |= of_access.is_some_and(|it| it.acquires);
            let of_fence = if let Operation::Fence(it) = operation { Some(*it) } else { None };
            of_access
                .or(of_fence)
                .into_iter()
                .for_each(|it| is_named[numbering.effective(it.scope) as usize] = true);
        }

        let (joiner, signals) = Default::default();
        Self { numbering, joiner, signals, mbarriers: 0, is_named, has_acquiring_access }
    }

    pub fn bytes(&self) -> usize {
        Clock::bytes_in_use() + size_of_val(&self.signals[..])
    }

    /// The keys at which a clock may show an access, and its time there.
    #[inline]
    pub fn epoch(&self, record: &Record, plane: Plane) -> (SmallVec<[Key; 3]>, Time) {
        let (numbering, agent) = (&self.numbering, record.mode.agent());
        let (mut keys, time): (SmallVec<[Key; 3]>, _) = match agent {
            Agent::Thread => (SmallVec::from_buf(numbering.keys(record.thread)), record.time),
            Agent::Copy | Agent::BulkRead | Agent::BulkWrite => {
                let queue = Groups::index(agent).expect("it has groups");
                (smallvec![numbering.queue_key(queue, record.thread)], record.time)
            }
            Agent::Product => (smallvec![numbering.warpgroup_key(record.thread)], record.time),
            Agent::Signalled | Agent::SignalledBulk => {
                let (key, time) = self.signals[record.time as usize];
                (smallvec![key], time)
            }
        };
        keys.iter_mut().for_each(|key| *key = key.under(plane as usize));
        (keys, time)
    }
}

impl<'a> HappensBefore<'a> {
    #[inline]
    pub fn new(
        launch: &'a mut LaunchClocks,
        block: &'a mut BlockClocks,
        clocks: &'a mut WarpClocks,
        warp: &Warp,
    ) -> Self {
        let numbering = launch.numbering;
        let (first, all) = (numbering.number(warp.thread_id(0)), warp.lanes);
        Self { numbering, launch, block, warp: clocks, first, all }
    }

    #[inline]
    pub fn number(&self, lane: usize) -> ThreadNumber {
        self.first + lane as ThreadNumber
    }

    #[inline]
    pub fn now(&self) -> Time {
        self.block.ticks.saturating_add(1)
    }

    /// Returns the time that ends.
    pub(super) fn tick(&mut self) -> Time {
        self.block.ticks = self.now();
        self.block.ticks
    }

    /// Whether a barrier of this warp or this block has come since a thread's access.
    #[inline]
    pub fn is_behind_barrier(&self, old: &Record) -> bool {
        old.mode.agent() == Agent::Thread
            && match self.numbering.distance(self.first, old.thread) {
                Distance::Thread | Distance::Warp => {
                    old.time <= self.warp.view.own.max(self.block.view.own)
                }
                Distance::Block => old.time <= self.block.view.own,
                Distance::Cluster | Distance::Grid => false,
            }
    }

    /// Whether `old` happens before what `lane` does now.
    #[inline]
    pub fn follows(&self, lane: usize, old: &Record) -> bool {
        let is_own = old.thread == self.number(lane) && old.mode.agent() == Agent::Thread;
        is_own || self.is_behind_barrier(old) || self.has_learnt(lane, old)
    }

    fn has_learnt(&self, lane: usize, old: &Record) -> bool {
        let agent = old.mode.agent();
        let has_waited = |groups: &Groups| {
            Groups::index(agent).is_some_and(|at| groups.completed[at] >= old.time)
        };
        let may_be_narrow =
            self.numbering.has_clusters() && !(agent == Agent::Thread && old.writes());
        old.thread == self.number(lane) && self.warp.groups.get(lane).is_some_and(has_waited)
            || self.knows(lane, old, Plane::Ordered)
            || may_be_narrow && self.knows(lane, old, Plane::Narrow)
    }

    /// Whether what all threads of its warp did at the time of `old` happens before all lanes here.
    pub fn all_follow(&self, old: &Record) -> bool {
        let clocks = [&self.warp.view.others, &self.block.view.others];
        self.is_behind_barrier(old)
            || old.mode.agent() == Agent::Thread
                && Clock::cover(&clocks, &self.numbering.keys(old.thread)[..2], old.time)
    }

    /// Whether `old` would happen before this warp if each warp were one thread.
    pub fn follows_as_warp(&self, old: &Record) -> bool {
        let first = old.thread - old.thread % WARP as u32;
        let mates = (first..first + WARP as u32).map(|thread| self.numbering.keys(thread)[2]);
        let keys: Vec<_> = mates.chain(self.numbering.keys(first)).collect();
        old.mode.agent() == Agent::Thread
            && (first == self.first
                || (0..WARP).any(|lane| self.has_reached(lane, &keys, old.time)))
    }

    pub fn knows(&self, lane: usize, old: &Record, plane: Plane) -> bool {
        let (keys, time) = self.launch.epoch(old, plane);
        self.has_reached(lane, &keys, time)
    }

    #[inline]
    pub fn has_reached(&self, lane: usize, keys: &[Key], time: Time) -> bool {
        let (warp, block) = (&self.warp.view.others, &self.block.view.others);
        match self.warp.lanes.get(lane) {
            Some(own) => Clock::cover(&[&own.clock, warp, block], keys, time),
            None => Clock::cover(&[warp, block], keys, time),
        }
    }

    /// What all lanes come after.
    pub(super) fn common(&self) -> Clock {
        let (mut clock, [block, warp, _]) =
            (self.block.view.others.clone(), self.numbering.keys(self.first));
        clock.join(&self.warp.view.others);
        clock.raise(block, self.block.view.own);
        clock.raise(warp, self.warp.view.own);
        clock
    }

    /// Adds what only `lane` comes after.
    #[inline]
    pub(super) fn add_lane(&self, clock: &mut Clock, lane: usize) {
        self.warp.lanes.get(lane).into_iter().for_each(|own| clock.join(&own.clock));
        for (queue, &time) in
            self.warp.groups.get(lane).iter().flat_map(|it| &it.completed).enumerate()
        {
            clock.raise(self.numbering.queue_key(queue, self.number(lane)), time);
        }
    }

    /// What `lane` comes after, other than its own accesses.
    pub fn past(&self, lane: usize) -> Clock {
        let mut clock = self.common();
        self.add_lane(&mut clock, lane);
        clock
    }

    /// All that these lanes come after or have done.
    pub fn release(&mut self, lanes: Mask) -> Clock {
        let (mut clock, time) = (self.common(), self.tick());
        lanes::each(lanes).for_each(|lane| self.add_lane(&mut clock, lane));
        if lanes == self.all {
            clock.raise(self.numbering.keys(self.first)[1], time);
        } else {
            lanes::each(lanes)
                .for_each(|lane| clock.raise(self.numbering.keys(self.number(lane))[2], time));
        }
        clock
    }

    pub fn acquire(&mut self, lanes: Mask, clock: &Clock) {
        if lanes == self.all {
            return self.warp.view.others.join(clock);
        }
        lanes::each(lanes)
            .for_each(|lane| self.launch.joiner.join(&mut self.warp.lane(lane).clock, clock));
    }
}

impl BlockClocks {
    pub fn new(numbering: &Numbering, block: u32) -> Self {
        let mut clocks = Self::default();
        clocks.view.others.raise(numbering.start_key(block), numbering.has_clusters().into());
        clocks
    }
}

impl WarpClocks {
    #[inline]
    pub(super) fn lane(&mut self, lane: usize) -> &mut ThreadClocks {
        if self.lanes.is_empty() {
            self.lanes.resize_with(WARP, ThreadClocks::default);
        }
        &mut self.lanes[lane]
    }
}
