//! Barriers at which threads arrive and wait apart: mbarriers, and the barrier of a cluster.

use super::clock::Clock;
use super::happens_before::HappensBefore;
use super::numbering::Plane;
use super::tree::{Key, Time};
use crate::asynchronous::Queue;
use crate::error::{Error, Result};
use crate::lanes::{self, Mask};
use crate::ordering::{Scope, Semantics};

/// The arrays are for those who wait with the scope of the block, and of the cluster.
#[derive(Default)]
pub struct Phases {
    gathering: [Clock; 2],
    completed: [Clock; 2],
    /// Of the copies that signal it.
    key: Option<Key>,
}

impl Phases {
    pub fn restart(&mut self) {
        *self = Self { key: self.key, ..Self::default() };
    }

    pub fn complete(&mut self) {
        self.completed = self.gathering.clone();
    }
}

impl HappensBefore<'_> {
    /// `is_local` if only the lanes' own block waits for the barrier.
    pub fn arrive_at(
        &mut self,
        phases: &mut Phases,
        lanes: Mask,
        semantics: Semantics,
        is_local: bool,
    ) {
        let present = self.release(lanes);
        let [in_block, in_cluster] = [Scope::Block, Scope::Cluster].map(|scope| {
            if semantics.releases && semantics.scope >= scope {
                return present.clone();
            }
            let fenced = lanes::each(lanes).filter_map(|lane| self.warp.lanes.get(lane));
            fenced.fold(Clock::default(), |mut all, lane| {
                all.join(&lane.fence_release[scope as usize]);
                all
            })
        });
        let [for_block, for_cluster] = &mut phases.gathering;
        if !self.numbering.has_clusters() {
            return for_block.join(&in_block);
        }
        let mut for_all = if is_local { in_block } else { narrowed(&in_block) };
        if !semantics.releases {
            for_all.join(&executed(&present));
        }
        for_block.join(&for_all);
        for_cluster.join(&for_all);
        for_cluster.join(&in_cluster);
    }

    pub fn pass(&mut self, Phases { completed, .. }: &Phases, lanes: Mask, semantics: Semantics) {
        let (scope, has_clusters) =
            (self.numbering.effective(semantics.scope), self.numbering.has_clusters());
        let mut left = 0..1 + usize::from(has_clusters);
        if semantics.acquires {
            self.acquire(lanes, &completed[scope as usize]);
            left.start = scope as usize + 1;
        } else if has_clusters {
            self.acquire(lanes, &executed(&completed[0]));
        }
        for (scope, lane) in
            left.flat_map(|scope| lanes::each(lanes).map(move |lane| (scope, lane)))
        {
            self.launch
                .joiner
                .join(&mut self.warp.lane(lane).fence_acquire[scope], &completed[scope]);
        }
    }

    /// Notes the launch's next signal, which tells of the earlier `cp.async` of `lane`.
    pub fn post_for_earlier(&mut self, lane: usize) {
        let key = self.numbering.queue_key(0, self.number(lane));
        let time = self.groups(lane).tick(Queue::Copies);
        self.launch.signals.push((key, time));
    }

    /// Notes the launch's next signal, which tells of one copy. Returns its serial.
    pub fn post(&mut self, phases: &mut Phases) -> Result<Time> {
        if phases.key.is_none() {
            phases.key = self.numbering.mbarrier_key(self.launch.mbarriers);
            self.launch.mbarriers += 1;
        }
        let too_many =
            || Error::over_limit("mbarriers that copies signal", self.numbering.mbarriers());
        let serial = self.launch.signals.len() as Time;
        self.launch.signals.push((phases.key.ok_or_else(too_many)?, serial + 1));
        Ok(serial)
    }

    /// A signal tells of its own copies, and of nothing else that their thread has done.
    pub fn receive(&mut self, phases: &mut Phases, serial: u32) {
        let (key, time) = self.launch.signals[serial as usize];
        let scopes = 1 + usize::from(self.numbering.has_clusters());
        phases.gathering[..scopes].iter_mut().for_each(|clock| clock.raise(key, time));
    }
}

fn narrowed(clock: &Clock) -> Clock {
    clock.regrouped(|plane| {
        Some(if plane == Plane::Ordered as usize { Plane::Narrow as usize } else { plane })
    })
}

fn executed(clock: &Clock) -> Clock {
    let planes = [Plane::Ordered, Plane::Narrow, Plane::Executed].map(|plane| plane as usize);
    clock.regrouped(|plane| planes.contains(&plane).then_some(Plane::Executed as usize))
}
