//! Happens-before: which accesses of other threads a thread is sure to come after.
//!
//! Each block counts time, which ticks when one of its threads synchronises. An access is known by
//! its epoch: its thread and time. The view of a whole block or a whole warp is kept once, so a
//! barrier is one number, and only fences and atomics make vector clocks.

use rustc_hash::FxHashMap;

use super::clock::{Clock, Joiner, Time};
use super::numbering::{Distance, Numbering, ThreadNumber};
use crate::instruction::{Scope, Semantics};
use crate::lanes::{self, Mask, WARP};
use crate::run::state::point::ThreadId;

/// The accesses that happen before all threads of a block or a warp, or before one thread.
#[derive(Clone, Default)]
struct View {
    /// The accesses of these threads themselves, up to this time.
    own: Time,
    others: Clock,
}

/// All that a thread comes after: by way of its block, of its warp, and on its own.
type Views = [View; 3];

#[derive(Default)]
pub struct BlockClocks {
    ticks: Time,
    view: View,
}

#[derive(Default)]
pub struct WarpClocks {
    view: View,
    /// Empty until a lane knows something that the others do not.
    lanes: Vec<ThreadClocks>,
}

/// The arrays are indexed by [`Scope`].
#[derive(Clone, Default)]
struct ThreadClocks {
    clock: Clock,
    /// What the next acquire fence joins in: the releases that the lane has read from.
    fence_acquire: [Clock; 2],
    /// What the lane's strong writes publish: its views at its last release fence.
    fence_release: [Option<Views>; 2],
}

/// What the release sequence at an address publishes, to those who read it with a strong access.
#[derive(Default)]
pub struct ReleaseSequence {
    for_device: Clock,
    for_blocks: FxHashMap<u32, Clock>,
    /// The last thread that added to it.
    releaser: ThreadNumber,
}

/// The order as one warp sees it: its clocks, with those of its block.
pub struct HappensBefore<'a> {
    pub numbering: Numbering,
    joiner: &'a mut Joiner,
    block: &'a mut BlockClocks,
    warp: &'a mut WarpClocks,
    first: ThreadNumber,
}

impl<'a> HappensBefore<'a> {
    /// `first` is the warp's lane 0.
    pub fn new(
        numbering: &Numbering,
        joiner: &'a mut Joiner,
        block: &'a mut BlockClocks,
        warp: &'a mut WarpClocks,
        first: ThreadId,
    ) -> Self {
        Self { numbering: *numbering, joiner, block, warp, first: numbering.number(first) }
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
    fn tick(&mut self) -> Time {
        self.block.ticks = self.now();
        self.block.ticks
    }

    /// Whether what `thread` did at `time` happens before what `lane` does now.
    #[inline]
    pub fn comes_after(&self, lane: usize, thread: ThreadNumber, time: Time) -> bool {
        match self.numbering.distance(self.number(lane), thread) {
            Distance::Thread => true,
            Distance::Warp if time <= self.warp.view.own => true,
            Distance::Warp | Distance::Block if time <= self.block.view.own => true,
            Distance::Warp | Distance::Block | Distance::Grid => {
                let own = self.warp.lanes.get(lane).map(|lane| &lane.clock);
                let mut clocks =
                    [&self.block.view.others, &self.warp.view.others].into_iter().chain(own);
                clocks.any(|clock| self.covers(clock, thread, time))
            }
        }
    }

    fn covers(&self, clock: &Clock, thread: ThreadNumber, time: Time) -> bool {
        !clock.is_empty() && self.numbering.keys(thread).iter().any(|&key| clock.get(key) >= time)
    }

    /// Whether an acquire fence in this warp would have ordered it.
    pub fn awaits_acquire(&self, thread: ThreadNumber, time: Time) -> bool {
        self.warp
            .lanes
            .iter()
            .flat_map(|lane| &lane.fence_acquire)
            .any(|clock| self.covers(clock, thread, time))
    }

    #[inline]
    pub fn has_fenced(&self, lane: usize) -> bool {
        self.warp.lanes.get(lane).is_some_and(|lane| lane.fence_release[0].is_some())
    }

    pub fn fence(&mut self, lane: usize, semantics: Semantics) {
        let scopes = ..=semantics.scope as usize;
        let ThreadClocks { clock: own, fence_acquire, .. } = self.warp.lane(lane);
        if semantics.acquires {
            fence_acquire[scopes]
                .iter_mut()
                .for_each(|pending| self.joiner.join(own, &std::mem::take(pending)));
        }
        if semantics.releases {
            let views = self.views(lane);
            self.warp.lane(lane).fence_release[scopes].fill(Some(views));
        }
    }

    fn views(&mut self, lane: usize) -> Views {
        let own = View { own: self.tick(), others: self.warp.lane(lane).clock.clone() };
        [self.block.view.clone(), self.warp.view.clone(), own]
    }

    /// A strong read synchronises with the sequence, at once or at the next acquire fence.
    pub fn read_from(&mut self, lane: usize, semantics: Semantics, sequence: &ReleaseSequence) {
        let block = self.numbering.thread_id(self.first).block;
        let clocks = [sequence.for_blocks.get(&block), Some(&sequence.for_device)];
        let ThreadClocks { clock: own, fence_acquire, .. } = self.warp.lane(lane);
        for (clock, pending) in clocks[..=semantics.scope as usize].iter().zip(fence_acquire) {
            if let Some(clock) = clock {
                self.joiner.join(if semantics.acquires { own } else { pending }, clock);
            }
        }
    }

    /// A strong write adds its own release to the sequence, or that of the last release fence.
    pub fn write_to(&mut self, lane: usize, semantics: Semantics, sequence: &mut ReleaseSequence) {
        let present = semantics.releases.then(|| self.views(lane));
        sequence.releaser = self.number(lane);
        let block = self.numbering.thread_id(self.first).block;
        for &scope in &[Scope::Block, Scope::Device][..=semantics.scope as usize] {
            let fenced = &self.warp.lane(lane).fence_release[scope as usize];
            let Some(views) = present.as_ref().or(fenced.as_ref()) else { continue };
            let clock = match scope {
                Scope::Block => sequence.for_blocks.entry(block).or_default(),
                Scope::Device => &mut sequence.for_device,
            };
            for (view, key) in views.iter().zip(self.numbering.keys(sequence.releaser)) {
                self.joiner.join(clock, &view.others);
                clock.raise(key, view.own);
            }
        }
    }

    /// A store ends a release sequence, unless its own thread released last.
    pub fn continues(&self, lane: usize, sequence: &ReleaseSequence) -> bool {
        sequence.releaser == self.number(lane)
    }

    /// A warp barrier.
    pub fn sync_lanes(&mut self, members: Mask, is_whole_warp: bool) {
        let time = self.tick();
        if is_whole_warp {
            self.warp.view.own = time;
            for lane in &mut self.warp.lanes {
                self.joiner.join(&mut self.warp.view.others, &std::mem::take(&mut lane.clock));
            }
            return;
        }
        let mut common = Clock::default();
        lanes::each(members)
            .for_each(|lane| self.joiner.join(&mut common, &self.warp.lane(lane).clock));
        lanes::each(members)
            .for_each(|lane| common.raise(self.numbering.keys(self.number(lane))[2], time));
        lanes::each(members).for_each(|lane| self.warp.lane(lane).clock = common.clone());
    }

    /// Adds the view of the warp to what a barrier has gathered.
    pub fn arrive(&mut self, gathered: &mut Clock, is_counted: bool) {
        self.sync_lanes(Mask::MAX, true);
        self.joiner.join(gathered, &self.warp.view.others);
        if is_counted {
            gathered.raise(self.numbering.keys(self.first)[1], self.warp.view.own);
        } else {
            self.warp.view = View::default();
        }
    }

    /// A barrier of the whole block completes.
    pub fn sync_block(&mut self, gathered: &Clock) {
        self.block.view.own = self.tick();
        self.joiner.join(&mut self.block.view.others, gathered);
    }

    /// A barrier with a count completes for this warp.
    pub fn leave_barrier(&mut self, gathered: &Clock) {
        self.joiner.join(&mut self.warp.view.others, gathered);
    }
}

impl WarpClocks {
    #[inline]
    fn lane(&mut self, lane: usize) -> &mut ThreadClocks {
        if self.lanes.is_empty() {
            self.lanes = vec![ThreadClocks::default(); WARP];
        }
        &mut self.lanes[lane]
    }
}
