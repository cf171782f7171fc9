//! Happens-before: which accesses of other threads a thread is sure to come after.
//!
//! Each block counts time, which ticks when one of its threads synchronises. An access is known by
//! its thread and time. What a whole block or a whole warp knows is kept once, so a barrier is one
//! number, and only fences and atomics make clocks.

use rustc_hash::FxHashMap;

use super::clock::{Clock, Joiner, Key, Time};
use crate::lanes::{self, Mask, WARP};
use crate::launch::Launch;
use crate::program::{Order, Scope};
use crate::run::ThreadId;
use crate::run::warp::Warp;

/// A thread of the launch: its block in the high bits, and its place there in the low.
pub type Number = u32;

/// The smallest group that holds two threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    Thread,
    Warp,
    Block,
    Grid,
}

#[derive(Clone, Copy)]
pub struct Numbering {
    thread_bits: u32,
    blocks: usize,
    warps: usize,
    height: u32,
}

impl Numbering {
    pub fn new(launch: &Launch) -> Self {
        let thread_bits = (launch.block_warps() * WARP).next_power_of_two().ilog2();
        let (blocks, threads) = (launch.blocks(), launch.blocks() << thread_bits);
        let warps = threads / WARP;
        Self { thread_bits, blocks, warps, height: Key::height_for(blocks + warps + threads) }
    }

    pub fn thread_id(&self, number: Number) -> ThreadId {
        ThreadId { block: number >> self.thread_bits, thread: number % (1 << self.thread_bits) }
    }

    #[inline]
    pub fn distance(&self, a: Number, b: Number) -> Distance {
        let groups = [0, WARP.ilog2(), self.thread_bits];
        let apart: usize = groups.iter().map(|bits| usize::from((a ^ b) >> bits != 0)).sum();
        [Distance::Thread, Distance::Warp, Distance::Block, Distance::Grid][apart]
    }

    /// Those of a thread's block, of its warp, and its own.
    fn keys(&self, number: Number) -> [Key; 3] {
        let number = number as usize;
        [number >> self.thread_bits, self.blocks + number / WARP, self.blocks + self.warps + number]
            .map(|index| Key { index, height: self.height })
    }
}

/// What all threads of a block or a warp know, or one thread does.
#[derive(Clone, Default)]
struct Knowledge {
    /// The accesses of these threads themselves, up to this time.
    own: Time,
    others: Clock,
}

/// All that a thread comes after: by way of its block, of its warp, and on its own.
type Past = [Knowledge; 3];

#[derive(Default)]
pub struct BlockHistory {
    ticks: Time,
    known: Knowledge,
}

#[derive(Default)]
pub struct WarpHistory {
    known: Knowledge,
    /// Empty until a lane knows something that the others do not.
    lanes: Vec<Lane>,
}

/// The arrays are indexed by [`Scope`].
#[derive(Clone, Default)]
struct Lane {
    known: Clock,
    /// What the next acquiring fence makes known: it came with values that the lane read.
    seen: [Clock; 2],
    /// What the lane's strong writes carry: its past at its last releasing fence.
    released: [Option<Past>; 2],
}

/// What comes with the value at an address, to those who read it with a strong access.
#[derive(Default)]
pub struct Cargo {
    for_device: Clock,
    for_blocks: FxHashMap<u32, Clock>,
    /// The last thread that added to it.
    sender: Number,
}

/// The history of a warp, with that of its block.
pub struct History<'a> {
    pub numbering: Numbering,
    joiner: &'a mut Joiner,
    block: &'a mut BlockHistory,
    warp: &'a mut WarpHistory,
    first: Number,
}

impl<'a> History<'a> {
    pub fn new(
        numbering: &Numbering,
        joiner: &'a mut Joiner,
        block: &'a mut BlockHistory,
        warp: &'a mut Warp,
    ) -> Self {
        let first = warp.block << numbering.thread_bits | (warp.index * WARP as u32);
        Self { numbering: *numbering, joiner, block, warp: &mut warp.checks.history, first }
    }

    #[inline]
    pub fn number(&self, lane: usize) -> Number {
        self.first + lane as Number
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
    pub fn comes_after(&self, lane: usize, thread: Number, time: Time) -> bool {
        match self.numbering.distance(self.number(lane), thread) {
            Distance::Thread => true,
            Distance::Warp if time <= self.warp.known.own => true,
            Distance::Warp | Distance::Block if time <= self.block.known.own => true,
            _ => {
                let own = self.warp.lanes.get(lane).map(|lane| &lane.known);
                let mut clocks =
                    [&self.block.known.others, &self.warp.known.others].into_iter().chain(own);
                clocks.any(|clock| self.covers(clock, thread, time))
            }
        }
    }

    fn covers(&self, clock: &Clock, thread: Number, time: Time) -> bool {
        !clock.is_empty() && self.numbering.keys(thread).iter().any(|&key| clock.get(key) >= time)
    }

    /// Whether a fence in this warp would have made it known.
    pub fn has_seen(&self, thread: Number, time: Time) -> bool {
        self.warp
            .lanes
            .iter()
            .flat_map(|lane| &lane.seen)
            .any(|seen| self.covers(seen, thread, time))
    }

    #[inline]
    pub fn has_fenced(&self, lane: usize) -> bool {
        self.warp.lanes.get(lane).is_some_and(|lane| lane.released[0].is_some())
    }

    pub fn fence(&mut self, lane: usize, order: Order) {
        let scopes = ..=order.scope as usize;
        let Lane { known, seen, .. } = self.warp.lane(lane);
        if order.acquires {
            seen[scopes].iter_mut().for_each(|seen| self.joiner.join(known, &std::mem::take(seen)));
        }
        if order.releases {
            let past = self.past(lane);
            self.warp.lane(lane).released[scopes].fill(Some(past));
        }
    }

    fn past(&mut self, lane: usize) -> Past {
        let own = Knowledge { own: self.tick(), others: self.warp.lane(lane).known.clone() };
        [self.block.known.clone(), self.warp.known.clone(), own]
    }

    /// A strong read takes delivery of what came with the value.
    pub fn receive(&mut self, lane: usize, order: Order, cargo: &Cargo) {
        let block = self.numbering.thread_id(self.first).block;
        let clocks = [cargo.for_blocks.get(&block), Some(&cargo.for_device)];
        let Lane { known, seen, .. } = self.warp.lane(lane);
        for (clock, seen) in clocks[..=order.scope as usize].iter().zip(seen) {
            if let Some(clock) = clock {
                self.joiner.join(if order.acquires { known } else { seen }, clock);
            }
        }
    }

    /// A strong write adds what its thread has released to what comes with the value.
    pub fn send(&mut self, lane: usize, order: Order, cargo: &mut Cargo) {
        let present = order.releases.then(|| self.past(lane));
        cargo.sender = self.number(lane);
        let block = self.numbering.thread_id(self.first).block;
        for &scope in &[Scope::Block, Scope::Device][..=order.scope as usize] {
            let released = &self.warp.lane(lane).released[scope as usize];
            let Some(past) = present.as_ref().or(released.as_ref()) else { continue };
            let clock = match scope {
                Scope::Block => cargo.for_blocks.entry(block).or_default(),
                Scope::Device => &mut cargo.for_device,
            };
            for (known, key) in past.iter().zip(self.numbering.keys(cargo.sender)) {
                self.joiner.join(clock, &known.others);
                clock.raise(key, known.own);
            }
        }
    }

    /// A store ends a release sequence, unless its own thread released last.
    pub fn continues(&self, lane: usize, cargo: &Cargo) -> bool {
        cargo.sender == self.number(lane)
    }

    /// A warp barrier.
    pub fn synchronize_lanes(&mut self, members: Mask, is_whole_warp: bool) {
        let time = self.tick();
        if is_whole_warp {
            self.warp.known.own = time;
            for lane in &mut self.warp.lanes {
                self.joiner.join(&mut self.warp.known.others, &std::mem::take(&mut lane.known));
            }
            return;
        }
        let mut common = Clock::default();
        lanes::each(members)
            .for_each(|lane| self.joiner.join(&mut common, &self.warp.lane(lane).known));
        lanes::each(members)
            .for_each(|lane| common.raise(self.numbering.keys(self.number(lane))[2], time));
        lanes::each(members).for_each(|lane| self.warp.lane(lane).known = common.clone());
    }

    /// Adds what the warp knows to what a barrier has gathered.
    pub fn arrive(&mut self, gathered: &mut Clock, is_counted: bool) {
        self.synchronize_lanes(Mask::MAX, true);
        self.joiner.join(gathered, &self.warp.known.others);
        if is_counted {
            gathered.raise(self.numbering.keys(self.first)[1], self.warp.known.own);
        } else {
            self.warp.known = Knowledge::default();
        }
    }

    /// A barrier of the whole block opens.
    pub fn synchronize_block(&mut self, gathered: &Clock) {
        self.block.known.own = self.tick();
        self.joiner.join(&mut self.block.known.others, gathered);
    }

    /// A barrier with a count opens for this warp.
    pub fn leave_barrier(&mut self, gathered: &Clock) {
        self.joiner.join(&mut self.warp.known.others, gathered);
    }
}

impl WarpHistory {
    #[inline]
    fn lane(&mut self, lane: usize) -> &mut Lane {
        if self.lanes.is_empty() {
            self.lanes = vec![Lane::default(); WARP];
        }
        &mut self.lanes[lane]
    }
}
