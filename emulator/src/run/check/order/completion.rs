//! The waits that end asynchronous accesses, and the fences that let them begin.

use super::clock::Clock;
use super::groups::Groups;
use super::happens_before::HappensBefore;
use super::numbering::Plane;
use super::tree::Time;
use crate::asynchronous::Queue;
use crate::lanes::{self, Mask, WARP};
use crate::ordering::Proxy;

impl HappensBefore<'_> {
    pub(super) fn groups(&mut self, lane: usize) -> &mut Groups {
        self.warp.groups.resize_with(WARP, Groups::default);
        &mut self.warp.groups[lane]
    }

    /// The time of a copy that `lane` starts now.
    pub fn open_group(&mut self, lane: usize, queue: Queue) -> Time {
        self.groups(lane).now(queue)
    }

    pub fn commit(&mut self, lanes: Mask, queue: Queue) {
        lanes::each(lanes).for_each(|lane| self.groups(lane).commit(queue));
    }

    pub fn wait(&mut self, lanes: Mask, queue: Queue, pending: u32) {
        lanes::each(lanes).for_each(|lane| self.groups(lane).wait(queue, pending));
    }

    /// `gathered` is what the warpgroup's warps came after when they gave it registers to multiply.
    pub fn end_products(&mut self, groups: Time, gathered: &Clock) {
        self.warp.view.others.join(gathered);
        self.warp.view.others.raise(self.numbering.warpgroup_key(self.first), groups);
    }

    pub fn proxy_fence(&mut self, lanes: Mask, proxies: &[Proxy]) {
        let past = self.release(lanes);
        for &proxy in proxies {
            let plane = Plane::from(proxy) as usize;
            let is_past =
                |from: usize| from == Plane::Ordered as usize || from == Plane::Narrow as usize;
            self.acquire(lanes, &past.regrouped(|from| is_past(from).then_some(plane)));
        }
    }
}
