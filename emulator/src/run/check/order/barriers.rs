//! What the barriers of a warp and of a block add to the order.

use super::clock::Clock;
use super::happens_before::{HappensBefore, View};
use crate::lanes::{self, Mask};

impl HappensBefore<'_> {
    /// A warp barrier.
    pub fn sync_lanes(&mut self, members: Mask) {
        let time = self.tick();
        let mut common = Clock::default();
        if !(self.warp.lanes.is_empty() && self.warp.groups.is_empty()) {
            lanes::each(members).for_each(|lane| self.add_lane(&mut common, lane));
        }
        if members == self.all {
            self.warp.view.own = time;
            self.warp.view.others.join(&common);
            self.warp.lanes.iter_mut().for_each(|lane| lane.clock = Clock::default());
            self.warp.groups.iter_mut().for_each(|groups| groups.completed = Default::default());
            return;
        }
        lanes::each(members)
            .for_each(|lane| common.raise(self.numbering.keys(self.number(lane))[2], time));
        lanes::each(members).for_each(|lane| self.warp.lane(lane).clock = common.clone());
    }

    /// Adds the view of the warp to what a barrier has gathered.
    pub fn arrive(&mut self, gathered: &mut Clock, is_counted: bool) {
        self.sync_lanes(self.all);
        gathered.join(&self.warp.view.others);
        if is_counted {
            gathered.raise(self.numbering.keys(self.first)[1], self.warp.view.own);
        } else {
            self.warp.view = View::default();
        }
    }

    /// A barrier of the whole block completes.
    pub fn sync_block(&mut self, gathered: &Clock) {
        self.block.view.own = self.tick();
        self.block.view.others.join(gathered);
    }
}
