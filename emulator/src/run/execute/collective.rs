//! Shuffles, votes, matches, reductions and warp barriers.

use super::step::Step;
use crate::error::Result;
use crate::finding::FindingKind;
use crate::instruction::{Collective, Instruction};
use crate::lanes::{self, Mask, WARP};
use crate::run::check::event::WarpEvent;
use crate::run::report::draft::Draft;
use crate::run::state::warp::{Path, Rendezvous, State, UNDEFINED, lanes_of};

/// Returns whether all members were there at once, and go on.
pub fn arrive(
    step: &mut Step<'_, '_>,
    instruction: &Instruction,
    collective: Collective,
    active: Mask,
) -> Result<bool> {
    let masks = step.row(instruction.inputs[0]);
    let mask = masks[lanes::first(active)] as Mask;
    if mask & step.warp.live == active
        && lanes::each(active).all(|lane| masks[lane] as Mask == mask)
    {
        let path = Path { pc: step.pc, lanes: active, state: State::AtCollective };
        complete(step, collective, &[path])?;
        return Ok(true);
    }
    let outsiders = active & lanes::such_that(|lane| masks[lane] >> lane & 1 == 0);
    for lane in lanes::each(outsiders) {
        let mask = step.row(instruction.inputs[0])[lane] as Mask;
        let (thread, point) = (step.warp.thread_id(lane), step.warp.point(step.pc, lane));
        step.reports.report(step.machine, FindingKind::WarpMask, &[point], || {
            Draft::new(format!("lane {lane} runs a warp operation whose mask, {mask:#010x}, leaves it out"))
                .site(thread, point, "is not in its own mask")
                .help("name every lane that runs the operation in the mask, or keep the others out with a branch")
        })?;
    }
    step.warp.park(step.pc + 1, outsiders, State::Ready);
    step.warp.park(step.pc, active & !outsiders, State::AtCollective);
    complete_ready(step)?;
    Ok(false)
}

/// Runs each collective whose live lanes have all come.
pub fn complete_ready(step: &mut Step<'_, '_>) -> Result<()> {
    let mut waiting = step.warp.lanes_in(State::AtCollective);
    while waiting != 0 {
        let Rendezvous { collective, mask, arrived } =
            step.warp.rendezvous(step.program, lanes::first(waiting));
        if arrived == mask & step.warp.live {
            let paths = step.warp.paths_of(arrived);
            complete(step, collective, &paths)?;
            step.warp.resume(arrived);
        }
        waiting &= !arrived;
    }
    Ok(())
}

fn complete(step: &mut Step<'_, '_>, collective: Collective, paths: &[Path]) -> Result<()> {
    let members = lanes_of(paths);
    let gather = |operand: usize| {
        let mut row = [0; WARP];
        for path in paths {
            let slot = step.program.code[path.pc as usize].inputs[operand];
            lanes::blend(&mut row, step.row(slot), path.lanes);
        }
        row
    };
    let event = |sources| WarpEvent::Collective { collective, paths, sources };
    let results = match collective {
        Collective::Sync => return step.notify(event(&[])),
        Collective::Shuffle(shuffle) => {
            let (values, lanes, bounds) = (gather(1), gather(2), gather(3));
            let sources: [_; WARP] =
                std::array::from_fn(|lane| shuffle.source_lane(lane, lanes[lane], bounds[lane]));
            let read: [_; WARP] = std::array::from_fn(|lane| sources[lane].unwrap_or(lane));
            step.notify(event(&read))?;
            let take =
                |source: usize| if members >> source & 1 != 0 { values[source] } else { UNDEFINED };
            [read.map(take), sources.map(|source| source.is_some().into())]
        }
        Collective::Aggregate(aggregate) => {
            let values = gather(1);
            step.notify(event(&[]))?;
            aggregate.apply(&values, members)
        }
    };
    for path in paths {
        for (&output, values) in step.program.code[path.pc as usize].outputs.iter().zip(&results) {
            step.write(output, values, path.lanes);
        }
    }
    Ok(())
}
