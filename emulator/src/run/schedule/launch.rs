//! A launch from its start to its verdict.

use super::grid;
use crate::config::Event;
use crate::error::{Error, Result};
use crate::finding::Finding;
use crate::footprint::Footprint;
use crate::kernel::Kernel;
use crate::launch::Launch;
use crate::memory::journal::Journal;
use crate::run::check::checker::Checker;
use crate::run::execute::context::Context;
use crate::run::report::harm::Causes;
use crate::run::state::device::Device;
use crate::run::state::machine::Machine;

/// A size, and the count of the grid's barrier.
const GRID_WORKSPACE_BYTES: usize = 8;

/// What has come of a launch.
pub struct Outcome {
    /// Those that fail it.
    pub findings: Vec<Finding>,
    /// Those that do not.
    pub warnings: Vec<Finding>,
    /// An error if it was cut short: by a limit, or else by one of its findings.
    pub ending: Result<()>,
    /// Empty unless the emulator is hosted and the launch is checked.
    pub footprint: Footprint,
    /// Of a checked launch that was cut short.
    pub(crate) journal: Option<Journal>,
}

/// A write may race with a read whose value has since been used. To learn whether it has, the
/// launch runs again under the same schedule, and the checker follows that value from its load.
pub fn run(
    device: &mut Device,
    kernel: &Kernel,
    launch: Launch,
    arguments: &[&[u8]],
) -> Result<Outcome> {
    device.memory.recycle();
    if launch.is_cooperative {
        clear_grid_workspace(device)?;
    }
    let random = device.random.clone();
    let machine = Machine::new(device, kernel, launch, arguments)?;
    let checker = machine.device.config.checks.then(|| Checker::new(&machine));
    let mut context = Context::new(machine, checker);
    let outcome = grid::run(&mut context);
    let Context { mut machine, mut reports, mut checker } = context;
    let thread_instructions = machine.thread_instructions;
    let footprint = checker.as_mut().map(|it| it.take_footprint(&machine)).unwrap_or_default();

    if outcome.is_err() || machine.journal.is_none() {
        reports.blame(Causes::ALL);
    } else if let Some(checker) = checker.and_then(|it| it.for_replay(&machine, reports.suspects()))
    {
        let after = std::mem::replace(&mut machine.device.random, random);
        let mut replay = Context::new(machine.rewind()?, Some(checker));
        let has_ended = grid::run(&mut replay).is_ok();
        reports.blame(if has_ended { replay.reports.blamed() } else { Causes::ALL });
        machine = replay.machine;
        machine.device.random = after;
    }

    let journal = machine.journal.filter(|_| outcome.is_err());
    let Device { config, listener, .. } = machine.device;
    let (findings, warnings) = reports.conclude(config.harmless);
    warnings.iter().for_each(|warning| listener(Event::Warning(warning)));
    let limit = outcome.as_ref().err().filter(|error| !matches!(error, Error::Findings(_)));
    listener(Event::Ended { thread_instructions, limit });
    Ok(Outcome { findings, warnings, ending: outcome, footprint, journal })
}

fn clear_grid_workspace(device: &mut Device) -> Result<()> {
    let address = match device.grid_workspace {
        Some(address) => address,
        None => *device.grid_workspace.insert(device.memory.allocate(GRID_WORKSPACE_BYTES)?),
    };
    let (allocation, range) = device.memory.range(address, GRID_WORKSPACE_BYTES)?;
    device.memory[allocation].name = Some("the grid's barrier".to_owned());
    device.memory[allocation].write(range).fill(0);
    Ok(())
}
