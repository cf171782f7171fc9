//! Noting what lanes do that may be spinning.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::step::Step;
use crate::lanes::{self, Mask, WARP};
use crate::memory::address::{Object, Region};
use crate::run::state::watch::Watch;

/// The warp's record of this period of watching, if there is such a period.
#[inline]
pub fn watch<'s>(step: &'s mut Step<'_, '_>) -> Option<&'s mut Watch> {
    let period = Some(step.machine.watch_period).filter(|&period| period != 0)?;
    let watch = step.warp.watch.get_or_insert_default();
    if watch.period != period {
        **watch = Watch::new(period);
    }
    Some(watch)
}

/// Notes lanes that read memory in a way that would see another thread's write.
#[inline]
pub fn poll(step: &mut Step<'_, '_>, object: &Object, offsets: &[usize; WARP], lanes: Mask) {
    if object.region == Region::Local {
        return;
    }
    step.warp.polled |= lanes;
    if step.machine.watch_period == 0 {
        return;
    }
    step.machine.clock += u64::from(lanes.count_ones());
    for lane in lanes::each(lanes) {
        let point = step.warp.point(step.pc, lane);
        let Some(watch) = watch(step) else { return };
        watch.add_poll(lane, object.address_of(offsets[lane]), point);
    }
}

/// Notes lanes that take a backward branch.
#[inline]
pub fn loop_back(step: &mut Step<'_, '_>, lanes: Mask) {
    step.spinning |= lanes & step.warp.polled;
    step.warp.polled &= !lanes;
    let undecided = watch(step).map_or(0, |watch| lanes & watch.undecided());
    for lane in lanes::each(undecided) {
        let state = hash_state(step, lane);
        let Some(watch) = watch(step) else { return };
        watch.add_sample(lane, state);
    }
}

fn hash_state(Step { warp, pc, .. }: &Step<'_, '_>, lane: usize) -> u64 {
    let mut hasher = FxHasher::default();
    warp.point(*pc, lane).hash(&mut hasher);
    warp.registers.iter().for_each(|row| row[lane].hash(&mut hasher));
    warp.threads.get(lane).map(|thread| (&thread.stack, thread.calls.len())).hash(&mut hasher);
    hasher.finish()
}
