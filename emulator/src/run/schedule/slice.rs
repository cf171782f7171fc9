//! Running a warp for a while.
//!
//! The lanes at the lowest instruction usually go first, so lanes that parted at a branch meet
//! again after it. Now and then a slice takes a detour: some lanes run ahead on their own.

use rand::RngExt;
use rand::seq::IteratorRandom;

use crate::error::Result;
use crate::instruction::Pc;
use crate::lanes::Mask;
use crate::run::execute::dispatch::run_path;
use crate::run::execute::step::Step;
use crate::run::state::warp::State;

/// A slice has up to 2 to this power instructions.
const SLICE_BITS: u32 = 9;
/// One slice in this many starts with a detour.
const DETOUR_ODDS: u32 = 8;
/// One slice in this many is drawn from a shorter range.
const SHORT_ODDS: u32 = 4;

/// Returns whether some lanes seemed to spin. Those give up the rest of the slice.
pub fn run(step: &mut Step<'_, '_>) -> Result<bool> {
    let random = &mut step.machine.device.random;
    let longest = if random.random_ratio(1, SHORT_ODDS) {
        1 << random.random_range(0..SLICE_BITS)
    } else {
        1 << SLICE_BITS
    };
    let mut budget = random.random_range(1..=longest);
    if random.random_ratio(1, DETOUR_ODDS) && step.machine.has_detours {
        budget = take_detour(step, budget)?;
    }
    while budget > 0 {
        let awake = step
            .warp
            .paths
            .iter()
            .filter(|path| path.state == State::Ready && path.lanes & !step.spinning != 0);
        let Some(lowest) = awake.clone().min_by_key(|path| path.pc) else { break };
        let rejoin = awake.map(|path| path.pc).filter(|&pc| pc > lowest.pc).min();
        let (start, lanes) = (lowest.pc, lowest.lanes & !step.spinning);
        budget = run_path(step, start, lanes, rejoin.unwrap_or(Pc::MAX), budget)?;
    }
    Ok(step.spinning != 0)
}

/// Returns what is left of `budget`.
fn take_detour(step: &mut Step<'_, '_>, budget: u32) -> Result<u32> {
    let random = &mut step.machine.device.random;
    let ready = step.warp.paths.iter().filter(|path| path.state == State::Ready);
    let Some(&path) = ready.choose(random) else { return Ok(budget) };
    let some = path.lanes & if random.random() { random.random() } else { Mask::MAX };
    run_path(step, path.pc, if some == 0 { path.lanes } else { some }, Pc::MAX, budget)
}
