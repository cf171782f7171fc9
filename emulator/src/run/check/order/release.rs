//! Fences, and the releases that strong accesses hand on.

use rustc_hash::FxHashMap;

use super::clock::Clock;
use super::happens_before::{HappensBefore, ThreadClocks};
use super::numbering::Plane;
use super::record::{Record, ThreadNumber};
use crate::lanes::{self, Mask};
use crate::ordering::{Scope, Semantics};

/// How many of a thread's relaxed reads an acquire of the same address can complete.
const RELAXED_READS: usize = 8;

/// What the release sequence at an address publishes, to those who read it with a strong access.
#[derive(Default)]
pub struct ReleaseSequence {
    for_device: Clock,
    /// By scope, and the number of the block or the cluster.
    for_groups: FxHashMap<(Scope, u32), Clock>,
    /// The last thread that added to it.
    releaser: ThreadNumber,
}

impl HappensBefore<'_> {
    /// The scopes in use that `scope` holds.
    #[inline]
    fn within(&self, scope: Scope) -> impl Iterator<Item = Scope> + use<> {
        let (scope, is_named) = (self.numbering.effective(scope), self.launch.is_named);
        Scope::ALL.into_iter().filter(move |&it| it <= scope && is_named[it as usize])
    }

    /// The warp's block or cluster.
    fn group(&self, scope: Scope) -> (Scope, u32) {
        let block = self.numbering.thread_id(self.first).block;
        (scope, if scope == Scope::Block { block } else { self.numbering.cluster(self.first) })
    }

    /// Whether an acquire fence in this warp would have ordered it.
    pub fn awaits_acquire(&self, old: &Record) -> bool {
        let (keys, time) = self.launch.epoch(old, Plane::Ordered);
        let mut pending = self.warp.lanes.iter().flat_map(|lane| &lane.fence_acquire);
        pending.any(|clock| Clock::cover(&[clock], &keys, time))
    }

    #[inline]
    pub fn has_fenced(&self, lane: usize) -> bool {
        self.warp.lanes.get(lane).is_some_and(|lane| !lane.fence_release[0].is_empty())
    }

    pub fn fence(&mut self, lanes: Mask, semantics: Semantics) {
        let scopes = ..=self.numbering.effective(semantics.scope) as usize;
        let common = if semantics.releases { self.common() } else { Clock::default() };
        for lane in lanes::each(lanes) {
            let ThreadClocks { clock, fence_acquire, relaxed_reads, .. } = self.warp.lane(lane);
            if semantics.acquires {
                for pending in &mut fence_acquire[scopes] {
                    self.launch.joiner.join(clock, &std::mem::take(pending));
                }
                relaxed_reads.retain(|&(_, scope, _)| scope > semantics.scope);
            }
            if semantics.releases {
                let released = self.release_lane(common.clone(), lane);
                self.warp.lane(lane).fence_release[scopes].fill(released);
            }
        }
    }

    fn release_lane(&mut self, mut clock: Clock, lane: usize) -> Clock {
        self.add_lane(&mut clock, lane);
        let time = self.tick();
        clock.raise(self.numbering.keys(self.number(lane))[2], time);
        clock
    }

    /// A strong read synchronises with the sequence at `address`: at once, at the next acquire
    /// fence, or at the next acquire of that address.
    #[inline]
    pub fn read_from(
        &mut self,
        lane: usize,
        address: u64,
        semantics: Semantics,
        sequence: Option<&ReleaseSequence>,
    ) {
        if semantics.acquires && !self.warp.lanes.is_empty() {
            let ThreadClocks { clock, relaxed_reads, .. } = self.warp.lane(lane);
            let is_same = |(at, scope, _): &mut (u64, Scope, Clock)| {
                *at == address && *scope <= semantics.scope
            };
            relaxed_reads.extract_if(.., is_same).for_each(|(.., read)| clock.join(&read));
        }
        let Some(sequence) = sequence else { return };
        for scope in self.within(semantics.scope) {
            let released = match scope {
                Scope::Device => Some(&sequence.for_device),
                Scope::Block | Scope::Cluster => sequence.for_groups.get(&self.group(scope)),
            };
            let Some(released) = released else { continue };
            let ThreadClocks { clock, fence_acquire, relaxed_reads, .. } = self.warp.lane(lane);
            if semantics.acquires {
                self.launch.joiner.join(clock, released);
                continue;
            }
            self.launch.joiner.join(&mut fence_acquire[scope as usize], released);
            if !self.launch.has_acquiring_access {
                continue;
            }
            match relaxed_reads.iter_mut().find(|read| (read.0, read.1) == (address, scope)) {
                Some((.., read)) => read.join(released),
                None => {
                    relaxed_reads.truncate(RELAXED_READS - 1);
                    relaxed_reads.insert(0, (address, scope, released.clone()));
                }
            }
        }
    }

    /// A strong write adds its own release to the sequence, or that of the last release fence.
    pub fn write_to(&mut self, lane: usize, semantics: Semantics, sequence: &mut ReleaseSequence) {
        let present = semantics.releases.then(|| self.release_lane(self.common(), lane));
        sequence.releaser = self.number(lane);
        for scope in self.within(semantics.scope) {
            let fenced = self.warp.lanes.get(lane).map(|it| &it.fence_release[scope as usize]);
            let Some(released) = present.as_ref().or(fenced).filter(|it| !it.is_empty()) else {
                continue;
            };
            match scope {
                Scope::Device => sequence.for_device.join(released),
                Scope::Block | Scope::Cluster => {
                    sequence.for_groups.entry(self.group(scope)).or_default().join(released)
                }
            }
        }
    }

    /// A store ends a release sequence, unless its own thread released last.
    pub fn continues(&self, lane: usize, sequence: &ReleaseSequence) -> bool {
        sequence.releaser == self.number(lane)
    }
}
